//===- CommandQueue.cpp - Command queues and fences -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Checks.h"
#include "CommandList.h"
#include "Entry.h"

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
  Synchronous = Desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  return Owner.openEngine({&Dev, Desc.ordinal, Desc.index}).moveInto(Runner);
}

void Submitter::close() {
  if (Runner)
    Owner.closeEngine(*std::exchange(Runner, nullptr));
}

static Error checkExecutable(const Submitter &Queue, const CommandList &List) {
  if (List.isImmediate())
    return makeError(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "an immediate list cannot be executed");
  if (!List.Closed)
    return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list is not closed");
  if (&List.Owner != &Queue.Owner)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list and the queue are of different contexts");
  if (&List.Dev != &Queue.Dev || &List.Group != &Queue.Group)
    return violation("L4", ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "the list is for another device or queue group");
  // What a command uses may have gone since it was recorded.
  if (isStrict())
    for (const StoredCommand &Recorded : List.Recorded)
      if (Error Err = strict::checkCommand(List, Recorded))
        return Err;
  return Error::success();
}

/// Runs \p Lists one after another. \p First precedes them all, and \p Last
/// follows them all.
static Error execute(Submitter &Queue, ArrayRef<ze_command_list_handle_t> Lists,
                     const Command &First, const Command &Last) {
  if (Lists.empty())
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "there are no lists");
  for (ze_command_list_handle_t List : Lists)
    if (Error Err = checkExecutable(Queue, unwrap(List)))
      return Err;
  if (!First.Waits.empty())
    if (Error Err = Queue.submit(First))
      return Err;
  for (ze_command_list_handle_t Handle : Lists) {
    CommandList &List = unwrap(Handle);
    if (List.Recorded.empty())
      continue;
    if (Error Err = Queue.submit({op::Barrier()}))
      return Err;
    for (Command Next : List.Runs.select(List.Dev, List.Recorded)) {
      Next.List = &List;
      if (Error Err = Queue.submit(Next))
        return Err;
    }
  }
  if (Last.Signal || Last.InOrder)
    if (Error Err = Queue.submit(Last))
      return Err;
  return Queue.settle();
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t Owner,
                                 ze_device_handle_t Dev,
                                 const ze_command_queue_desc_t *Desc,
                                 ze_command_queue_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    auto Group = Submitter::checkQueue(unwrap(Owner), unwrap(Dev), *Desc);
    if (!Group)
      return Group.takeError();
    Ref<CommandQueue> New(new CommandQueue(unwrap(Owner), unwrap(Dev), *Group));
    if (Error Err = New->start(*Desc))
      return Err;
    return New->publish(Out);
  });
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t Handle,
                                              uint32_t Count,
                                              ze_command_list_handle_t *Lists,
                                              ze_fence_handle_t Done) {
  return enter(__func__, {Handle, Lists}, [&] {
    if (Error Err = checkHandles(Count, Lists))
      return Err;
    if (Error Err = checkHandles(Done ? 1 : 0, &Done))
      return Err;
    if (Done && &unwrap(Done).Queue != &unwrap(Handle))
      return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                       "the fence is of another queue");
    return execute(unwrap(Handle), {Lists, Count}, {},
                   {.Op = op::Barrier(),
                    .Signal = Done ? unwrap(Done).Signal.get() : nullptr});
  });
}

ze_result_t zeCommandListImmediateAppendCommandListsExp(
    ze_command_list_handle_t Handle, uint32_t Count,
    ze_command_list_handle_t *Lists, ze_event_handle_t Signal,
    uint32_t WaitCount, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Lists}, [&] {
    CommandList &Immediate = unwrap(Handle);
    if (Error Err = requireAPI(9))
      return Err;
    if (Error Err = checkHandles(Count, Lists))
      return Err;
    if (Error Err = checkHandles(Signal ? 1 : 0, &Signal))
      return Err;
    if (Error Err = checkHandles(WaitCount, Waits))
      return Err;
    if (!Immediate.isImmediate())
      return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the list to append to is not an immediate one");
    Command First{.Waits = {Waits, WaitCount}};
    Command Last{.Op = op::Barrier(),
                 .Signal = Signal ? &unwrap(Signal) : nullptr,
                 .InOrder = Immediate.InOrder};
    if (isStrict())
      for (const Command &Edge : {First, Last})
        if (Error Err = strict::checkCommand(Immediate, Edge))
          return Err;
    if (isStrict())
      if (Error Err = Immediate.Habits.beforeAppend(Immediate, Last))
        return Err;
    return execute(Immediate, {Lists, Count}, First, Last);
  });
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t Handle,
                                      uint64_t Timeout) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).Runner->wait(Deadline(Timeout)); });
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t Queue,
                          const ze_fence_desc_t *Desc, ze_fence_handle_t *Out) {
  return enter(__func__, {Queue, Desc, Out}, [&] {
    if (Error Err = checkFlags(Desc->flags, ZE_FENCE_FLAG_SIGNALED))
      return Err;
    Ref<Fence> New(new Fence(unwrap(Queue)));
    if (Desc->flags & ZE_FENCE_FLAG_SIGNALED)
      if (Error Err = New->Signal->hostSignal())
        return Err;
    return New->publish(Out);
  });
}

ze_result_t zeFenceDestroy(ze_fence_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t Handle, uint64_t Timeout) {
  return enter(__func__, {Handle}, [&] {
    return unwrap(Handle).Signal->hostWait(Deadline(Timeout));
  });
}

ze_result_t zeFenceQueryStatus(ze_fence_handle_t Handle) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).Signal->hostWait(Deadline(0)); });
}

ze_result_t zeFenceReset(ze_fence_handle_t Handle) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).Signal->hostReset(); });
}
