//===- EventAPI.cpp - API functions for events ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Info.h"
#include "StampPatience.h"

using namespace offload;

Error offload::olSyncEventImpl(Live<EventObject> &Object) {
  Error Waited = Object->Event.poll(/*Block=*/true).takeError();
  Runtime::get()->getMemory().tidy();
  return Waited;
}

static Expected<InfoValue> queryEvent(Live<EventObject> &Object,
                                      ol_event_info_t Key) {
  switch (Key) {
  case OL_EVENT_INFO_QUEUE:
    return InfoValue::of(Object->Queue);
  case OL_EVENT_INFO_IS_COMPLETE:
    return InfoValue::from(Object->Event.poll(/*Block=*/false));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error offload::olGetEventInfoImpl(Live<EventObject> &Object,
                                  ol_event_info_t Key, size_t Size,
                                  void *Value) {
  return writeInfo(queryEvent(Object, Key), Size, Value);
}

Error offload::olGetEventInfoSizeImpl(Live<EventObject> &Object,
                                      ol_event_info_t Key, size_t *Size) {
  return writeInfoSize(queryEvent(Object, Key), Size);
}

Error offload::olCreateEventImpl(Live<QueueObject> &Object,
                                 ol_event_handle_t *Out) {
  TimedRange Times;
  Expected<GenericEventTy> Event = Object->Queue->createEvent(&Times);
  if (!Event)
    return Event.takeError();
  return publish<EventObject>(Out, std::move(*Event), Object.Handle,
                              std::move(Times));
}

Error offload::olxEnqueueBarrierImpl(Live<QueueObject> &Object,
                                     const ol_event_handle_t *List,
                                     size_t Count, ol_event_handle_t *Done) {

  // All handles are checked first, so that a bad one leaves the queue
  // unchanged.
  SmallVector<Live<EventObject>, 4> Events;
  for (size_t I = 0; I < Count; ++I)
    if (Error Err =
            resolve(Events.emplace_back(), List[I], "Events[" + Twine(I) + "]"))
      return Err;
  for (Live<EventObject> &Event : Events)
    if (Error Err = Object->Queue->waitEvent(Event->Event))
      return Err;
  return Done ? olCreateEventImpl(Object, Done) : Error::success();
}

Error offload::olWaitEventsImpl(Live<QueueObject> &Object,
                                ol_event_handle_t *List, size_t Count) {
  return olxEnqueueBarrierImpl(Object, List, Count, nullptr);
}

Error offload::olxGetEventTimesImpl(Live<EventObject> &Object,
                                    olx_event_times_t *Out) {
  const TimedRange &Range = Object->Times;
  if (!Range.Last)
    return makeError(OL_ERRC_INVALID_EVENT,
                     "the event has no times; call olxSetQueueTiming before "
                     "the commands");
  if (Error Err = olSyncEventImpl(Object))
    return Err;
  std::optional<Interval> First, Last;
  for (StampPatience Patience;;) {
    if (Error Err = Range.First->read().moveInto(First))
      return Err;
    if (Error Err = Range.Last->read().moveInto(Last))
      return Err;
    if ((First && Last) || !Patience.pause())
      break;
  }
  if (!First || !Last)
    return makeError(OL_ERRC_BACKEND_FAILURE,
                     "the driver has no times for a finished command");
  // Submit is converted from the host's clock, so it can seem to follow Start.
  uint64_t Submit = Range.First->getSubmitted() + First->Lead;
  return writeStruct(Out,
                     {sizeof(olx_event_times_t), std::min(Submit, First->Start),
                      First->Start, std::max(First->Start, Last->End)});
}

Error offload::olxSetEventCallbackImpl(Live<EventObject> &Object,
                                       olx_event_cb_t Callback,
                                       void *UserData) {
  Runtime::get()->getServices().Callbacks.add(
      Object->Event, [Callback, UserData](Error Outcome) {
        Callback(Outcome ? makeResult("olxSetEventCallback", std::move(Outcome))
                         : OL_SUCCESS,
                 UserData);
      });
  return Error::success();
}

Error offload::olxCreateUserEventImpl(ol_event_handle_t *Out) {
  return publish<EventObject>(
      Out,
      GenericEventTy{.Outside = Runtime::get()->getServices().Events.create()});
}

static UserSignal *findUserSignal(Live<EventObject> &Object) {
  return dynamic_cast<UserSignal *>(Object->Event.Outside.get());
}

Error offload::olxCompleteUserEventImpl(Live<EventObject> &Object) {
  UserSignal *Signal = findUserSignal(Object);
  if (!Signal)
    return makeError(OL_ERRC_INVALID_EVENT,
                     "the event is not one of olxCreateUserEvent");
  if (!Signal->complete())
    return makeError(OL_ERRC_INVALID_EVENT, "the event is complete already");
  return Error::success();
}

Error offload::olDestroyEventImpl(Live<EventObject> &Object) {
  if (UserSignal *Signal = findUserSignal(Object))
    Signal->cancel();
  return retire(Object);
}
