//===- QueueAPI.cpp - Entry points for queues and events ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Info.h"

using namespace offload;

namespace {

Error createQueue(Live<DeviceObject> &Object,
                  NonNull<ol_queue_handle_t *> Out) {
  Expected<std::shared_ptr<GenericQueueTy>> Queue =
      Object->Device.acquireQueue();
  if (Queue)
    *Out = Handles<QueueObject>.emplace(std::move(*Queue), Object.Handle);
  return Queue.takeError();
}

/// A wait is when what the user has let go of is likely to be unused.
Error tidyAfter(Error Waited) {
  MemoryManager &Memory = Runtime::get()->getMemory();
  Memory.getTracker().sweep();
  Memory.reclaim();
  return Waited;
}

Error syncEvent(Live<EventObject> &Object) {
  return tidyAfter(Object->Event.Queue->synchronize(Object->Event.Number));
}

Error syncQueue(Live<QueueObject> &Object) {
  return tidyAfter(Object->Queue->synchronize());
}

Expected<InfoValue> toInfo(Expected<bool> Answer) {
  if (!Answer)
    return Answer.takeError();
  return InfoValue::of(*Answer);
}

Expected<InfoValue> queryQueue(Live<QueueObject> &Object, ol_queue_info_t Key) {
  switch (Key) {
  case OL_QUEUE_INFO_DEVICE:
    return InfoValue::of(Object->Device);
  case OL_QUEUE_INFO_EMPTY:
    return toInfo(Object->Queue->isEmpty());
  default:
    return makeUnknownKeyError(Key);
  }
}

Expected<InfoValue> queryEvent(Live<EventObject> &Object, ol_event_info_t Key) {
  switch (Key) {
  case OL_EVENT_INFO_QUEUE:
    return InfoValue::of(Object->Queue);
  case OL_EVENT_INFO_IS_COMPLETE:
    return toInfo(Object->Event.Queue->isComplete(Object->Event.Number));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error createEvent(Live<QueueObject> &Object, NonNull<ol_event_handle_t *> Out) {
  Expected<GenericEventTy> Event = Object->Queue->createEvent();
  if (Event)
    *Out = Handles<EventObject>.emplace(std::move(*Event), Object.Handle);
  return Event.takeError();
}

Error waitEvents(Live<QueueObject> &Object, NonNull<ol_event_handle_t *> List,
                 size_t Count) {
  // All are checked first, so that a bad list leaves the queue as it was.
  SmallVector<Live<EventObject>, 4> Events;
  for (size_t I = 0; I < Count; ++I)
    if (Error Err = resolve(Events.emplace_back(), List.Value[I], [&] {
          return "Events[" + std::to_string(I) + "]";
        }))
      return Err;
  for (Live<EventObject> &Event : Events)
    if (Error Err = Object->Queue->waitEvent(Event->Event))
      return Err;
  return Error::success();
}

Error launchHostFunction(Live<QueueObject> &Object,
                         NonNull<ol_host_function_cb_t> Callback,
                         void *UserData) {
  return Object->Queue->launchHostFunction(Callback, UserData);
}

Error beginRecording(Live<QueueObject> &Object) {
  return Object->Queue->beginRecording();
}

Error endRecording(Live<QueueObject> &Object,
                   NonNull<olx_recording_handle_t *> Out) {
  Expected<std::shared_ptr<Recording>> Recorded = Object->Queue->endRecording();
  if (Recorded)
    *Out = Handles<RecordingObject>.emplace(std::move(*Recorded));
  return Recorded.takeError();
}

Error replay(Live<QueueObject> &Object, Live<RecordingObject> &What) {
  return Object->Queue->replay(What->Recorded);
}

} // namespace

OFFLOAD_ENTRY(olCreateQueue, createQueue,
              (ol_device_handle_t Device, ol_queue_handle_t *Queue), Device,
              Queue)
OFFLOAD_ENTRY(olDestroyQueue, retire<QueueObject>, (ol_queue_handle_t Queue),
              Queue)
OFFLOAD_ENTRY(olSyncQueue, syncQueue, (ol_queue_handle_t Queue), Queue)
OFFLOAD_INFO_ENTRIES(olGetQueueInfo, queryQueue, ol_queue_handle_t, Queue,
                     ol_queue_info_t)
OFFLOAD_ENTRY(olWaitEvents, waitEvents,
              (ol_queue_handle_t Queue, ol_event_handle_t *Events,
               size_t NumEvents),
              Queue, Events, NumEvents)
OFFLOAD_ENTRY(olLaunchHostFunction, launchHostFunction,
              (ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
               void *UserData),
              Queue, Callback, UserData)
OFFLOAD_ENTRY(olCreateEvent, createEvent,
              (ol_queue_handle_t Queue, ol_event_handle_t *Event), Queue, Event)
OFFLOAD_ENTRY(olDestroyEvent, retire<EventObject>, (ol_event_handle_t Event),
              Event)
OFFLOAD_ENTRY(olSyncEvent, syncEvent, (ol_event_handle_t Event), Event)
OFFLOAD_INFO_ENTRIES(olGetEventInfo, queryEvent, ol_event_handle_t, Event,
                     ol_event_info_t)
OFFLOAD_EXTENSION(olxBeginRecording, beginRecording, (ol_queue_handle_t Queue),
                  Queue)
OFFLOAD_EXTENSION(olxEndRecording, endRecording,
                  (ol_queue_handle_t Queue, olx_recording_handle_t *Recording),
                  Queue, Recording)
OFFLOAD_EXTENSION(olxReplay, replay,
                  (ol_queue_handle_t Queue, olx_recording_handle_t Recording),
                  Queue, Recording)
OFFLOAD_EXTENSION(olxDestroyRecording, retire<RecordingObject>,
                  (olx_recording_handle_t Recording), Recording)
