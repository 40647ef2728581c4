//===- Submitter.cpp - What lists and queues share ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Submitter.h"

#include "Arguments.h"
#include "EagerEngine.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;

Expected<const QueueGroup &>
Submitter::checkQueue(const Context &Owner, const Device &Dev,
                      const ze_command_queue_desc_t &Desc) {
  uint32_t Known = ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY;
  if (offersAPI(7))
    Known |= ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
  if (offersAPI(14))
    Known |= ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT;
  if (Error Err = checkFlags(Desc.flags, Known))
    return Err;
  if (Desc.mode > ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS ||
      Desc.priority > ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH)
    return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                     "unknown mode or priority");
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  return Device::findGroup(Desc.ordinal, Desc.index);
}

Error Submitter::start(const ze_command_queue_desc_t &Desc) {
  assert(!hasEngine() && "a queue or list is started once");
  Synchronous = Desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  std::unique_ptr<backend::Stream> Stream;
  if (Error Err = Dev.Hardware.createStream().moveInto(Stream))
    return Err;
  OwnEngine = hooks() ? hooks()->makeEngine({&Dev, Desc.ordinal, Desc.index},
                                            std::move(Stream))
                      : makeEagerEngine(Dev, std::move(Stream));
  Owner.addEngine(OwnEngine);
  return Error::success();
}

Error Submitter::submitWithCounters(Command Next) {
  if (Error Err = Next.checkCounterEvents())
    return Err;
  SmallVector<Ref<Event>> KeptAlive;
  auto Resolve = [&](Event &Subject) {
    return Subject.CounterBased ? KeptAlive.emplace_back(Subject.latest()).get()
                                : &Subject;
  };
  SmallVector<ze_event_handle_t> Waits;
  for (ze_event_handle_t Wait : Next.Waits)
    Waits.push_back(Resolve(unwrap(Wait))->handle());
  Next.Waits = Waits;
  if (auto *Write = std::get_if<op::WriteTime>(&Next.Op);
      Write && Write->Subject)
    Write->Subject = Resolve(*Write->Subject);
  if (!Next.Signal || !Next.Signal->CounterBased)
    return engine().submit(Next);

  Ref<Event> Fresh = Next.Signal->makeNext();
  Event *Counter = std::exchange(Next.Signal, Fresh.get());
  if (Error Err = engine().submit(Next))
    return Err;
  Counter->setLatest(std::move(Fresh));
  return Error::success();
}

void Submitter::close() {
  if (OwnEngine)
    Owner.removeEngine(*std::exchange(OwnEngine, nullptr));
}
