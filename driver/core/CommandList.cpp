//===- CommandList.cpp - Command lists ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"

#include "Arguments.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;

Error CommandList::append(const Command::Operation &Op, Events Edges,
                          ArrayRef<uint8_t> Bytes,
                          ArrayRef<Ref<Object>> Resources) {
  if (Error Err = checkOptional(Edges.Signal))
    return Err;
  if (Error Err = checkHandles(Edges.WaitCount, Edges.Waits))
    return Err;
  if (Closed)
    return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list is closed; reset it first");
  Command Next{Op,
               Bytes,
               {Edges.Waits, Edges.WaitCount},
               Edges.Signal ? &unwrap(Edges.Signal) : nullptr,
               InOrder,
               nullptr,
               Resources};
  Hooks *Active = hooks();
  if (Active)
    if (Error Err = Active->checkCommand(*this, Next))
      return Err;
  if (!isImmediate()) {
    if (Error Err = Next.checkCounterEvents())
      return Err;
    Recorded.emplace_back(Next);
    return Error::success();
  }
  if (Active)
    if (Error Err = Active->beforeSubmit(*this, Next))
      return Err;
  if (Error Err = submit(Next))
    return Err;
  return waitIfSynchronous();
}

Error CommandList::appendHostFunction(void (*Function)(void *), void *Data,
                                      Events Edges) {
  assert(isImmediate() && "a regular list cannot hold a host function");
  if (Error Err = checkOptional(Edges.Signal))
    return Err;
  if (Error Err =
          append(op::Nothing(), {nullptr, Edges.WaitCount, Edges.Waits}))
    return Err;
  // The list signals one event when it reaches the function, and then waits for
  // the host to signal another.
  HostFunctionThread::Call New{Function, Data, new Event(Owner),
                               new Event(Owner)};
  if (Error Err = submit({.Op = op::Barrier(), .Signal = New.Ready.get()}))
    return Err;
  if (!HostFunctions)
    HostFunctions = std::make_shared<HostFunctionThread>();
  if (Error Err = HostFunctions->add(New))
    return Err;
  ze_event_handle_t Done = New.Done->handle();
  if (Error Err = submit({.Waits = Done}))
    return Err;
  return append(op::Barrier(), {Edges.Signal});
}

Error CommandList::reset() {
  if (Hooks *Active = hooks())
    if (Error Err = Active->checkReset(*this))
      return Err;
  Recorded.clear();
  Batches.clear();
  Closed = false;
  return Error::success();
}
