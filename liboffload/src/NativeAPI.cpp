//===- NativeAPI.cpp - API functions for native handles -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

Error offload::olxGetNativeDeviceImpl(Live<DeviceObject> &Object,
                                      olx_native_device_t *Out) {
  Expected<NativeAccessTy &> Access = Object->Device.getNativeAccess();
  if (!Access)
    return Access.takeError();
  Expected<olx_native_device_t> Native = Access->getDeviceHandles();
  return Native ? writeStruct(Out, *Native) : Native.takeError();
}

Error offload::olxGetNativeQueueImpl(Live<QueueObject> &Object, void **Out) {
  Expected<NativeAccessTy &> Access =
      Object->Queue->getDevice().getNativeAccess();
  if (!Access)
    return Access.takeError();
  return Object->Queue->share(*Access).moveInto(*Out);
}

Error offload::olxImportQueueImpl(Live<DeviceObject> &Object, void *Native,
                                  olx_ownership_t Ownership,
                                  ol_queue_handle_t *Out) {
  GenericDeviceTy &Device = Object->Device;
  Expected<NativeImport> Import = checkImport(Device, Ownership);
  if (!Import)
    return Import.takeError();
  Expected<std::unique_ptr<StreamTy>> Stream =
      Import->Access.importStream(Native, Import->Own);
  if (!Stream)
    return Stream.takeError();
  auto Queue = Device.getQueues().wrapShared(std::move(*Stream));
  return publish<QueueObject>(Out, std::move(Queue), Object.Handle);
}

Error offload::olxGetNativeEventImpl(Live<EventObject> &Object, void **Out) {
  const GenericEventTy &Event = Object->Event;
  std::shared_ptr<SignalTy> Signal =
      Event.Outside ? Event.Outside : Object->Native.load();
  if (!Signal) {
    Expected<NativeAccessTy &> Access =
        Event.Queue->getDevice().getNativeAccess();
    if (!Access)
      return Access.takeError();
    std::shared_ptr<SignalTy> New;
    if (Error Err = Event.Queue->getSignal(*Access, Event.Number).moveInto(New))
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
  Expected<NativeImport> Import = checkImport(Object->Device, Ownership);
  if (!Import)
    return Import.takeError();
  Expected<std::shared_ptr<SignalTy>> Signal =
      Import->Access.importSignal(Native, Import->Own);
  if (!Signal)
    return Signal.takeError();
  return publish<EventObject>(Out,
                              GenericEventTy{.Outside = std::move(*Signal)});
}

Error offload::olxGetNativeFunctionImpl(Live<DeviceObject> &Object,
                                        const char *Name, void **Out) {
  Expected<NativeAccessTy &> Access = Object->Device.getNativeAccess();
  if (!Access)
    return Access.takeError();
  void *Function = Access->findFunction(Name);
  if (!Function)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the device's library has no function '" + Twine(Name) +
                         "'");
  *Out = Function;
  return Error::success();
}
