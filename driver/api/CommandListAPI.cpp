//===- CommandListAPI.cpp - Entry points for lists and their ordering -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

ze_result_t zeCommandListCreate(ze_context_handle_t Owner,
                                ze_device_handle_t Dev,
                                const ze_command_list_desc_t *Desc,
                                ze_command_list_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    uint32_t Known = ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING |
                     ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT |
                     ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY;
    if (offersAPI(7))
      Known |= ZE_COMMAND_LIST_FLAG_IN_ORDER;
    if (Error Err = checkFlags(Desc->flags, Known))
      return Err;
    if (Error Err = unwrap(Owner).checkMember(unwrap(Dev)))
      return Err;
    auto Group = Device::findGroup(Desc->commandQueueGroupOrdinal);
    if (!Group)
      return Group.takeError();
    return (new CommandList(unwrap(Owner), unwrap(Dev), *Group,
                            Desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER))
        ->publish(Out);
  });
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t Owner,
                                         ze_device_handle_t Dev,
                                         const ze_command_queue_desc_t *Desc,
                                         ze_command_list_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    auto Group = Submitter::checkQueue(unwrap(Owner), unwrap(Dev), *Desc);
    if (!Group)
      return Group.takeError();
    Ref<CommandList> New(
        new CommandList(unwrap(Owner), unwrap(Dev), *Group,
                        Desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
                        Desc->flags & ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT));
    if (Error Err = New->start(*Desc))
      return Err;
    return New->publish(Out);
  });
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeCommandListClose(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&] {
    unwrap(Handle).Closed = !unwrap(Handle).isImmediate();
    return Error::success();
  });
}

ze_result_t zeCommandListReset(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).reset(); });
}

ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t Handle,
                                     ze_bool_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    *Out = unwrap(Handle).isImmediate();
    return requireAPI(9);
  });
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t Handle,
                                         uint64_t Timeout) {
  return enter(__func__, {Handle}, [&]() -> Expected<bool> {
    if (Error Err = requireAPI(6))
      return Err;
    if (!unwrap(Handle).isImmediate())
      return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the list is not an immediate one");
    CommandList &List = unwrap(Handle);
    Deadline Limit(Timeout);
    if (Hooks *Active = hooks())
      return Active->waitForList(List, Limit);
    return List.engine().wait(Limit);
  });
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t Handle,
                                       ze_event_handle_t Signal, uint32_t Count,
                                       ze_event_handle_t *Waits) {
  return enter(__func__, {Handle}, [&] {
    // A barrier that names events waits only for those events.
    if (Count)
      return unwrap(Handle).append(op::Nothing(), {Signal, Count, Waits});
    return unwrap(Handle).append(op::Barrier(), {Signal});
  });
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(
    ze_command_list_handle_t Handle, uint32_t, const size_t *Sizes,
    const void **Ranges, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Sizes, Ranges}, [&] {
    return unwrap(Handle).append(op::Barrier(), {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t Handle,
                                           ze_event_handle_t Signal) {
  return enter(__func__, {Handle, Signal},
               [&] { return unwrap(Handle).append(op::Nothing(), {Signal}); });
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t Handle,
                                            uint32_t Count,
                                            ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Waits}, [&] {
    return unwrap(Handle).append(op::Nothing(), {nullptr, Count, Waits});
  });
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t Handle,
                                          ze_event_handle_t Subject) {
  return enter(__func__, {Handle, Subject}, [&] {
    return unwrap(Handle).append(op::Reset{&unwrap(Subject)}, {});
  });
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(
    ze_command_list_handle_t Handle, uint64_t *To, ze_event_handle_t Signal,
    uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To}, [&] {
    return unwrap(Handle).append(op::WriteTime{To}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendQueryKernelTimestamps(
    ze_command_list_handle_t Handle, uint32_t SubjectCount,
    ze_event_handle_t *Subjects, void *To, const size_t *Offsets,
    ze_event_handle_t Signal, uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Subjects, To}, [&] {
    CommandList &List = unwrap(Handle);
    if (Error Err = checkHandles(SubjectCount, Subjects))
      return Err;
    for (ze_event_handle_t Subject : ArrayRef(Subjects, SubjectCount))
      if (!unwrap(Subject).Timed)
        return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                         "an event's pool lacks the timestamp flag");
    if (Error Err = List.append(op::Nothing(), {nullptr, Count, Waits}))
      return Err;
    for (uint32_t I = 0; I < SubjectCount; ++I) {
      size_t Offset =
          Offsets ? Offsets[I] : I * sizeof(ze_kernel_timestamp_result_t);
      op::WriteTime Write{static_cast<uint8_t *>(To) + Offset,
                          &unwrap(Subjects[I])};
      if (Error Err = List.append(Write, {}))
        return Err;
    }
    return List.append(op::Barrier(), {Signal});
  });
}
