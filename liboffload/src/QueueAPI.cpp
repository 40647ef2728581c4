//===- QueueAPI.cpp - Entry points for queues -----------------------------===//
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

Error syncQueue(Live<QueueObject> &Object) {
  Error Waited = Object->Queue->synchronize();
  Runtime::get()->getMemory().tidy();
  return Waited;
}

Expected<InfoValue> queryQueue(Live<QueueObject> &Object, ol_queue_info_t Key) {
  switch (Key) {
  case OL_QUEUE_INFO_DEVICE:
    return InfoValue::of(Object->Device);
  case OL_QUEUE_INFO_EMPTY:
    return InfoValue::from(Object->Queue->isEmpty());
  default:
    return makeUnknownKeyError(Key);
  }
}

Error setQueueTiming(Live<QueueObject> &Object, bool On) {
  return Object->Queue->setTiming(On);
}

Error getDeviceTime(Live<DeviceObject> &Object, NonNull<uint64_t *> OnDevice,
                    NonNull<uint64_t *> OnHost) {
  Expected<ClockTy::Moment> Now = Object->Device.getClock().read();
  if (Now) {
    *OnDevice = Now->Device;
    *OnHost = Now->Host;
  }
  return Now.takeError();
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
OFFLOAD_ENTRY(olLaunchHostFunction, launchHostFunction,
              (ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
               void *UserData),
              Queue, Callback, UserData)
OFFLOAD_EXTENSION(olxSetQueueTiming, setQueueTiming,
                  (ol_queue_handle_t Queue, bool On), Queue, On)
OFFLOAD_EXTENSION(olxGetDeviceTime, getDeviceTime,
                  (ol_device_handle_t Device, uint64_t *DeviceTime,
                   uint64_t *HostTime),
                  Device, DeviceTime, HostTime)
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
