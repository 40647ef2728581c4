//===- QueueAPI.cpp - API functions for queues and recordings -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Info.h"

using namespace offload;

Error offload::olCreateQueueImpl(Live<DeviceObject> &Object,
                                 ol_queue_handle_t *Out) {
  Expected<std::shared_ptr<GenericQueueTy>> Queue =
      Object->Device.getQueues().acquire();
  if (!Queue)
    return Queue.takeError();
  return publish<QueueObject>(Out, std::move(*Queue), Object.Handle);
}

[[gnu::always_inline]] Error
offload::olSyncQueueImpl(Live<QueueObject> &Object) {
  Error Waited = Object->Queue->synchronize();
  Runtime::get()->getMemory().tidy();
  return Waited;
}

static Expected<InfoValue> queryQueue(Live<QueueObject> &Object,
                                      ol_queue_info_t Key) {
  switch (Key) {
  case OL_QUEUE_INFO_DEVICE:
    return InfoValue::of(Object->Device);
  case OL_QUEUE_INFO_EMPTY:
    return InfoValue::from(Object->Queue->isEmpty());
  default:
    return makeUnknownKeyError(Key);
  }
}

Error offload::olGetQueueInfoImpl(Live<QueueObject> &Object,
                                  ol_queue_info_t Key, size_t Size,
                                  void *Value) {
  return writeInfo(queryQueue(Object, Key), Size, Value);
}

Error offload::olGetQueueInfoSizeImpl(Live<QueueObject> &Object,
                                      ol_queue_info_t Key, size_t *Size) {
  return writeInfoSize(queryQueue(Object, Key), Size);
}

Error offload::olxSetQueueTimingImpl(Live<QueueObject> &Object, bool On) {
  return Object->Queue->setTiming(On);
}

Error offload::olxGetDeviceTimeImpl(Live<DeviceObject> &Object,
                                    uint64_t *OnDevice, uint64_t *OnHost) {
  Expected<ClockTy::Moment> Now = Object->Device.getClock().read();
  if (Now) {
    *OnDevice = Now->Device;
    *OnHost = Now->Host;
  }
  return Now.takeError();
}

Error offload::olLaunchHostFunctionImpl(Live<QueueObject> &Object,
                                        ol_host_function_cb_t Callback,
                                        void *UserData) {
  return Object->Queue->launchHostFunction(Callback, UserData);
}

Error offload::olxBeginRecordingImpl(Live<QueueObject> &Object) {
  return Object->Queue->beginRecording();
}

Error offload::olxEndRecordingImpl(Live<QueueObject> &Object,
                                   olx_recording_handle_t *Out) {
  Expected<std::shared_ptr<Recording>> Recorded = Object->Queue->endRecording();
  if (!Recorded)
    return Recorded.takeError();
  return publish<RecordingObject>(Out, std::move(*Recorded));
}

Error offload::olxReplayImpl(Live<QueueObject> &Object,
                             Live<RecordingObject> &What) {
  return Object->Queue->replay(What->Recorded);
}

Error offload::olDestroyQueueImpl(Live<QueueObject> &Object) {
  return retire(Object);
}

Error offload::olxDestroyRecordingImpl(Live<RecordingObject> &Object) {
  return retire(Object);
}
