//===- Event.cpp - The end of a command -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Event.h"

namespace adapter {

Event::~Event() {
  if (!Offload)
    Source->forget(*this);
  OwnedEvent Last(Offload);
}

Error Event::wait() {
  if (hasSucceeded())
    return Error::success();
  if (Error Err = record())
    return Err;
  if (Error Err = check(olSyncEvent(Offload)))
    return Err;
  if (Sub)
    Sub->markSucceeded(Number);
  return Error::success();
}

Expected<bool> Event::isComplete() {
  if (hasSucceeded())
    return true;
  if (Error Err = record())
    return Err;
  bool IsComplete = false;
  if (Error Err = query(IsComplete, olGetEventInfo, Offload.load(),
                        OL_EVENT_INFO_IS_COMPLETE))
    return Err;
  if (IsComplete && Sub)
    Sub->markSucceeded(Number);
  return IsComplete;
}

namespace {

Error queryEvent(Event &Self, ur_event_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_EVENT_INFO_COMMAND_QUEUE:
    return Answer(Self.Source.get());
  case UR_EVENT_INFO_CONTEXT:
    return Answer(&Self.getContext());
  case UR_EVENT_INFO_COMMAND_TYPE:
    return Answer(Self.Kind);
  case UR_EVENT_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS: {
    Expected<bool> IsComplete = Self.isComplete();
    if (!IsComplete)
      return IsComplete.takeError();
    return Answer(*IsComplete ? UR_EVENT_STATUS_COMPLETE
                              : UR_EVENT_STATUS_SUBMITTED);
  }
  default:
    return makeUnknownKeyError(Key);
  }
}

Error queryTimes(Event &Self, ur_profiling_info_t Key, Reply Answer) {
  if (!Self.IsTimed)
    return makeError(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                     "the event is not from a queue with profiling");
  assert(Self.Offload && "a timed event is recorded when it is made");
  olx_event_times_t Times{sizeof(Times)};
  if (Error Err = check(olxGetEventTimes(Self.Offload, &Times)))
    return Err;
  switch (Key) {
  case UR_PROFILING_INFO_COMMAND_QUEUED:
  case UR_PROFILING_INFO_COMMAND_SUBMIT:
    return Answer(Times.Submit);
  case UR_PROFILING_INFO_COMMAND_START:
    return Answer(Times.Start);
  case UR_PROFILING_INFO_COMMAND_END:
  case UR_PROFILING_INFO_COMMAND_COMPLETE:
    return Answer(Times.End);
  default:
    return makeUnknownKeyError(Key);
  }
}

Error waitForEvents(ArrayRef<Event *> Events) {
  for (Event *Each : Events)
    if (Error Err = Each->wait())
      return Err;
  return Error::success();
}

/// A driver does not report when a command starts, so a callback for RUNNING is
/// called when the command ends.
Error setCallback(Event &Self, ur_execution_info_t Status,
                  std::remove_pointer_t<ur_event_callback_t> &Callback,
                  void *Data) {
  struct Call {
    void operator()() const {
      Function(reinterpret_cast<ur_event_handle_t>(Subject.get()), Status,
               Data);
    }
    Ref<Event> Subject;
    ur_execution_info_t Status;
    ur_event_callback_t Function;
    void *Data;
  };
  std::unique_ptr<Call> Pending(new Call{&Self, Status, Callback, Data});
  if (Status == UR_EXECUTION_INFO_SUBMITTED) {
    (*Pending)();
    return Error::success();
  }
  if (Status != UR_EXECUTION_INFO_COMPLETE &&
      Status != UR_EXECUTION_INFO_RUNNING)
    return makeError(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                     "there are callbacks for SUBMITTED, RUNNING and COMPLETE");
  if (Error Err = Self.record())
    return Err;
  auto Run = [](ol_result_t, void *Raw) {
    (*std::unique_ptr<Call>(static_cast<Call *>(Raw)))();
  };
  Call *Raw = Pending.release();
  ol_result_t Result = olxSetEventCallback(Self.Offload, Run, Raw);
  if (Result)
    Pending.reset(Raw);
  return check(Result);
}

Error getNativeEvent(Event &Self, ur_native_handle_t &Out) {
  if (Error Err = Self.record())
    return Err;
  return getNative(Out, olxGetNativeEvent, Self.Offload.load());
}

Error importEvent(ur_native_handle_t Native, Context &Owner,
                  const ur_event_native_properties_t *Properties, Event *&Out) {
  ol_device_handle_t On = Owner.getAllDevices()[0].Offload;
  OwnedEvent Imported;
  // The SYCL runtime passes null when it needs a handle for sycl::event().
  if (!Native) {
    OwnedQueue Empty;
    if (Error Err = check(create(Empty, olCreateQueue, On)))
      return Err;
    if (Error Err = check(create(Imported, olCreateEvent, Empty.get())))
      return Err;
  } else if (Error Err =
                 check(create(Imported, olxImportEvent, On, (void *)Native,
                              getOwnership(Properties)))) {
    return Err;
  }
  return publish<Event>(new Event(Owner, std::move(Imported)), Out);
}

} // namespace

UR_ENTRY(urEventGetInfo, queryEvent)
UR_ENTRY(urEventGetProfilingInfo, queryTimes)
UR_ENTRY(urEventWait, waitForEvents)
UR_ENTRY(urEventRetain, retain<Event>)
UR_ENTRY(urEventRelease, release<Event>)
UR_ENTRY(urEventSetCallback, setCallback)
UR_ENTRY(urEventGetNativeHandle, getNativeEvent)
UR_ENTRY(urEventCreateWithNativeHandle, importEvent)

} // namespace adapter
