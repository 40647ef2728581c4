//===- NativeAPI.cpp - Entry points for native handles --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

namespace {

Error getDevice(Live<DeviceObject> &Object,
                NonNull<olx_native_device_t *> Out) {
  if (Error Err = checkNative(Object->Device))
    return Err;
  Expected<olx_native_device_t> Native = Object->Device.getNativeHandles();
  return Native ? writeStruct(Out.Value, *Native) : Native.takeError();
}

Error getNativeQueue(Live<QueueObject> &Object, NonNull<void **> Out) {
  if (Error Err = checkNative(Object->Queue->getDevice()))
    return Err;
  return Object->Queue->share().moveInto(*Out);
}

Error importQueue(Live<DeviceObject> &Object, NonNull<void *> Native,
                  olx_ownership_t Ownership, NonNull<ol_queue_handle_t *> Out) {
  GenericDeviceTy &Device = Object->Device;
  Expected<bool> Own = checkImport(Device, Ownership);
  if (!Own)
    return Own.takeError();
  Expected<std::unique_ptr<StreamTy>> Stream =
      Device.importStream(Native, *Own);
  if (!Stream)
    return Stream.takeError();
  auto Queue =
      std::make_shared<GenericQueueTy>(Device, Device.getMemory().getTracker(),
                                       std::move(*Stream), /*Shared=*/true);
  *Out = Handles<QueueObject>.emplace(std::move(Queue), Object.Handle);
  return Error::success();
}

Error getNativeEvent(Live<EventObject> &Object, NonNull<void **> Out) {
  const GenericEventTy &Event = Object->Event;
  std::shared_ptr<SignalTy> Signal =
      Event.Outside ? Event.Outside : Object->Native.load();
  if (!Signal) {
    if (Error Err = checkNative(Event.Queue->getDevice()))
      return Err;
    std::shared_ptr<SignalTy> New;
    if (Error Err = Event.Queue->getSignal(Event.Number).moveInto(New))
      return Err;
    if (Object->Native.compare_exchange_strong(Signal, New))
      Signal = New;
  }
  if (!Signal->getNative())
    return makeError(OL_ERRC_UNSUPPORTED, "a user event has no native handle");
  *Out = Signal->getNative();
  return Error::success();
}

Error importEvent(Live<DeviceObject> &Object, NonNull<void *> Native,
                  olx_ownership_t Ownership, NonNull<ol_event_handle_t *> Out) {
  Expected<bool> Own = checkImport(Object->Device, Ownership);
  if (!Own)
    return Own.takeError();
  Expected<std::shared_ptr<SignalTy>> Signal =
      Object->Device.importSignal(Native, *Own);
  if (Signal)
    *Out = Handles<EventObject>.emplace(
        GenericEventTy{.Outside = std::move(*Signal)});
  return Signal.takeError();
}

Error getFunction(Live<DeviceObject> &Object, NonNull<const char *> Name,
                  NonNull<void **> Out) {
  if (Error Err = checkNative(Object->Device))
    return Err;
  void *Function = Object->Device.findNativeFunction(Name);
  if (!Function)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the device's library has no function '" +
                         Twine(Name.Value) + "'");
  *Out = Function;
  return Error::success();
}

} // namespace

OFFLOAD_EXTENSION(olxGetNativeDevice, getDevice,
                  (ol_device_handle_t Device, olx_native_device_t *Native),
                  Device, Native)
OFFLOAD_EXTENSION(olxGetNativeQueue, getNativeQueue,
                  (ol_queue_handle_t Queue, void **Native), Queue, Native)
OFFLOAD_EXTENSION(olxGetNativeFunction, getFunction,
                  (ol_device_handle_t Device, const char *Name,
                   void **Function),
                  Device, Name, Function)
OFFLOAD_EXTENSION(olxImportQueue, importQueue,
                  (ol_device_handle_t Device, void *Native,
                   olx_ownership_t Ownership, ol_queue_handle_t *Queue),
                  Device, Native, Ownership, Queue)
OFFLOAD_EXTENSION(olxGetNativeEvent, getNativeEvent,
                  (ol_event_handle_t Event, void **Native), Event, Native)
OFFLOAD_EXTENSION(olxImportEvent, importEvent,
                  (ol_device_handle_t Device, void *Native,
                   olx_ownership_t Ownership, ol_event_handle_t *Event),
                  Device, Native, Ownership, Event)
