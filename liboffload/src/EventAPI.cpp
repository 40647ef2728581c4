//===- EventAPI.cpp - Entry points for events -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Info.h"
#include "StampPatience.h"

using namespace offload;

namespace {

Error syncEvent(Live<EventObject> &Object) {
  Error Waited = Object->Event.poll(/*Block=*/true).takeError();
  Runtime::get()->getMemory().tidy();
  return Waited;
}

Expected<InfoValue> queryEvent(Live<EventObject> &Object, ol_event_info_t Key) {
  switch (Key) {
  case OL_EVENT_INFO_QUEUE:
    return InfoValue::of(Object->Queue);
  case OL_EVENT_INFO_IS_COMPLETE:
    return InfoValue::from(Object->Event.poll(/*Block=*/false));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error createEvent(Live<QueueObject> &Object, NonNull<ol_event_handle_t *> Out) {
  TimedRange Times;
  Expected<GenericEventTy> Event = Object->Queue->createEvent(&Times);
  if (Event)
    *Out = Handles<EventObject>.emplace(std::move(*Event), Object.Handle,
                                        std::move(Times));
  return Event.takeError();
}

Error enqueueBarrier(Live<QueueObject> &Object, const ol_event_handle_t *List,
                     size_t Count, ol_event_handle_t *Done) {
  if (Count && !List)
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER, "Events");
  // All are checked first, so that a bad list leaves the queue as it was.
  SmallVector<Live<EventObject>, 4> Events;
  for (size_t I = 0; I < Count; ++I)
    if (Error Err = resolve(Events.emplace_back(), List[I], [&] {
          return "Events[" + std::to_string(I) + "]";
        }))
      return Err;
  for (Live<EventObject> &Event : Events)
    if (Error Err = Object->Queue->waitEvent(Event->Event))
      return Err;
  return Done ? createEvent(Object, {Done}) : Error::success();
}

Error waitEvents(Live<QueueObject> &Object, NonNull<ol_event_handle_t *> List,
                 size_t Count) {
  return enqueueBarrier(Object, List, Count, nullptr);
}

Error getEventTimes(Live<EventObject> &Object,
                    NonNull<olx_event_times_t *> Out) {
  const TimedRange &Range = Object->Times;
  if (!Range.Last)
    return makeError(OL_ERRC_INVALID_EVENT,
                     "the event has no times; call olxSetQueueTiming before "
                     "the commands");
  if (Error Err = syncEvent(Object))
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
  // Times of the host are estimates on the device's clock.
  uint64_t Submit = Range.First->getSubmitted() + First->Lead;
  return writeStruct(Out.Value,
                     {sizeof(olx_event_times_t), std::min(Submit, First->Start),
                      First->Start, std::max(First->Start, Last->End)});
}

HostEvents &getHostEvents() {
  return Runtime::get()->getMemory().getTracker().getHostEvents();
}

Error setEventCallback(Live<EventObject> &Object,
                       NonNull<olx_event_cb_t> Callback, void *UserData) {
  getHostEvents().await(Object->Event, [Callback, UserData](Error Outcome) {
    Callback.Value(Outcome
                       ? makeResult("olxSetEventCallback", std::move(Outcome))
                       : OL_SUCCESS,
                   UserData);
  });
  return Error::success();
}

Error createUserEvent(NonNull<ol_event_handle_t *> Out) {
  *Out = Handles<EventObject>.emplace(
      GenericEventTy{.Outside = getHostEvents().createSignal()});
  return Error::success();
}

UserSignal *findUserSignal(Live<EventObject> &Object) {
  return dynamic_cast<UserSignal *>(Object->Event.Outside.get());
}

Error completeUserEvent(Live<EventObject> &Object) {
  UserSignal *Signal = findUserSignal(Object);
  if (!Signal)
    return makeError(OL_ERRC_INVALID_EVENT,
                     "the event is not one of olxCreateUserEvent");
  if (!Signal->complete())
    return makeError(OL_ERRC_INVALID_EVENT, "the event is complete already");
  return Error::success();
}

Error destroyEvent(Live<EventObject> &Object) {
  if (UserSignal *Signal = findUserSignal(Object))
    Signal->cancel();
  return retire(Object);
}

} // namespace

OFFLOAD_ENTRY(olWaitEvents, waitEvents,
              (ol_queue_handle_t Queue, ol_event_handle_t *Events,
               size_t NumEvents),
              Queue, Events, NumEvents)
OFFLOAD_ENTRY(olCreateEvent, createEvent,
              (ol_queue_handle_t Queue, ol_event_handle_t *Event), Queue, Event)
OFFLOAD_ENTRY(olDestroyEvent, destroyEvent, (ol_event_handle_t Event), Event)
OFFLOAD_ENTRY(olSyncEvent, syncEvent, (ol_event_handle_t Event), Event)
OFFLOAD_INFO_ENTRIES(olGetEventInfo, queryEvent, ol_event_handle_t, Event,
                     ol_event_info_t)
OFFLOAD_EXTENSION(olxEnqueueBarrier, enqueueBarrier,
                  (ol_queue_handle_t Queue, const ol_event_handle_t *Events,
                   size_t NumEvents, ol_event_handle_t *Done),
                  Queue, Events, NumEvents, Done)
OFFLOAD_EXTENSION(olxGetEventTimes, getEventTimes,
                  (ol_event_handle_t Event, olx_event_times_t *Times), Event,
                  Times)
OFFLOAD_EXTENSION(olxSetEventCallback, setEventCallback,
                  (ol_event_handle_t Event, olx_event_cb_t Callback,
                   void *UserData),
                  Event, Callback, UserData)
OFFLOAD_EXTENSION(olxCreateUserEvent, createUserEvent,
                  (ol_event_handle_t * Event), Event)
OFFLOAD_EXTENSION(olxCompleteUserEvent, completeUserEvent,
                  (ol_event_handle_t Event), Event)
