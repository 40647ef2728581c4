//===- NativeAPI.cpp - API functions for native handles -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

Error offload::olxGetNativeDeviceImpl(Live<DeviceObject> &Object,
                                      olx_native_device_t *Out) {
  if (Error Err = checkNative(Object->Device))
    return Err;
  Expected<olx_native_device_t> Native = Object->Device.getNativeHandles();
  return Native ? writeStruct(Out, *Native) : Native.takeError();
}

Error offload::olxGetNativeQueueImpl(Live<QueueObject> &Object, void **Out) {
  if (Error Err = checkNative(Object->Queue->getDevice()))
    return Err;
  return Object->Queue->share().moveInto(*Out);
}

Error offload::olxImportQueueImpl(Live<DeviceObject> &Object, void *Native,
                                  olx_ownership_t Ownership,
                                  ol_queue_handle_t *Out) {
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
  return publish<QueueObject>(Out, std::move(Queue), Object.Handle);
}

Error offload::olxGetNativeEventImpl(Live<EventObject> &Object, void **Out) {
  const GenericEventTy &Event = Object->Event;
  std::shared_ptr<SignalTy> Signal =
      Event.Outside ? Event.Outside : Object->Native.load();
  if (!Signal) {
    if (Error Err = checkNative(Event.Queue->getDevice()))
      return Err;
    std::shared_ptr<SignalTy> New;
    if (Error Err = Event.Queue->getSignal(Event.Number).moveInto(New))
      return Err;
    // If another thread was faster, both return its signal.
    if (Object->Native.compare_exchange_strong(Signal, New))
      Signal = New;
  }
  if (!Signal->getNative())
    return makeError(OL_ERRC_UNSUPPORTED, "a user event has no native handle");
  *Out = Signal->getNative();
  return Error::success();
}

Error offload::olxImportEventImpl(Live<DeviceObject> &Object, void *Native,
                                  olx_ownership_t Ownership,
                                  ol_event_handle_t *Out) {
  Expected<bool> Own = checkImport(Object->Device, Ownership);
  if (!Own)
    return Own.takeError();
  Expected<std::shared_ptr<SignalTy>> Signal =
      Object->Device.importSignal(Native, *Own);
  if (!Signal)
    return Signal.takeError();
  return publish<EventObject>(Out,
                              GenericEventTy{.Outside = std::move(*Signal)});
}

Error offload::olxGetNativeFunctionImpl(Live<DeviceObject> &Object,
                                        const char *Name, void **Out) {
  if (Error Err = checkNative(Object->Device))
    return Err;
  void *Function = Object->Device.findNativeFunction(Name);
  if (!Function)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the device's library has no function '" + Twine(Name) +
                         "'");
  *Out = Function;
  return Error::success();
}
