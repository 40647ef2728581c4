//===- CommandQueueAPI.cpp - Entry points for queues and fences -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "CommandQueue.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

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
    if (Error Err = checkOptional(Done))
      return Err;
    if (Done && &unwrap(Done).Queue != &unwrap(Handle))
      return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                       "the fence is of another queue");
    return executeLists(unwrap(Handle), {Lists, Count}, {},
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
    if (Error Err = checkOptional(Signal))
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
    if (Hooks *Active = hooks()) {
      for (const Command &Edge : {First, Last})
        if (Error Err = Active->checkCommand(Immediate, Edge))
          return Err;
      if (Error Err = Active->beforeSubmit(Immediate, Last))
        return Err;
    }
    return executeLists(Immediate, {Lists, Count}, First, Last);
  });
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t Handle,
                                      uint64_t Timeout) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).engine().wait(Deadline(Timeout)); });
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
