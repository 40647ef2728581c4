//===- EventAPI.cpp - Entry points for events and their pools -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "Event.h"

using namespace llvm;
using namespace zep;

ze_result_t zeEventPoolCreate(ze_context_handle_t Owner,
                              const ze_event_pool_desc_t *Desc, uint32_t Count,
                              ze_device_handle_t *Devices,
                              ze_event_pool_handle_t *Out) {
  return enter(__func__, {Owner, Desc, Out}, [&] {
    if (Error Err = checkHandles(Count, Devices))
      return Err;
    if (Desc->flags & ZE_EVENT_POOL_FLAG_IPC)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "events cannot be shared between processes");
    if (Error Err =
            checkFlags(Desc->flags, ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                        ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP))
      return Err;
    if (!Desc->count)
      return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "the pool has no slots");
    auto *Counter = findExtension<ze_event_pool_counter_based_exp_desc_t>(
        Desc->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
    if (Counter) {
      if (Error Err = requireAPI(8))
        return Err;
      // The two flags say which kinds of list will use the pool. Both can.
      if (Error Err = checkFlags(Counter->flags, 0x3))
        return Err;
      unwrap(Owner).HasCounterEvents = true;
    }
    return (new EventPool(unwrap(Owner), *Desc, Counter))->publish(Out);
  });
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeEventCreate(ze_event_pool_handle_t Pool,
                          const ze_event_desc_t *Desc, ze_event_handle_t *Out) {
  return enter(__func__, {Pool, Desc, Out}, [&] {
    if (Error Err = checkFlags(Desc->signal | Desc->wait,
                               ZE_EVENT_SCOPE_FLAG_SUBDEVICE |
                                   ZE_EVENT_SCOPE_FLAG_DEVICE |
                                   ZE_EVENT_SCOPE_FLAG_HOST))
      return Err;
    Expected<Ref<Event>> New = Event::create(unwrap(Pool), *Desc);
    return New ? (*New)->publish(Out) : New.takeError();
  });
}

ze_result_t zeEventDestroy(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeEventHostSignal(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).hostSignal(); });
}

ze_result_t zeEventHostReset(ze_event_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).hostReset(); });
}

static Expected<bool> waitForEvent(Event &Subject, uint64_t Timeout) {
  if (Hooks *Active = hooks())
    if (Error Err = Active->checkHostWait(Subject))
      return Err;
  return Subject.hostWait(Deadline(Timeout));
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t Handle, uint64_t Timeout) {
  return enter(__func__, {Handle},
               [&] { return waitForEvent(unwrap(Handle), Timeout); });
}

ze_result_t zeEventQueryStatus(ze_event_handle_t Handle) {
  return enter(__func__, {Handle},
               [&] { return waitForEvent(unwrap(Handle), 0); });
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t Handle,
                                        ze_kernel_timestamp_result_t *Out) {
  return enter(__func__, {Handle, Out}, [&]() -> Expected<bool> {
    Event &Subject = unwrap(Handle);
    if (!Subject.Timed)
      return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                       "the event's pool lacks the timestamp flag");
    return Subject.pollTimes(*Out);
  });
}
