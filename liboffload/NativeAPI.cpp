//===- NativeAPI.cpp - Entry points for native handles --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

using namespace offload;

namespace {

Error checkNative(GenericDeviceTy &Device) {
  if (Device.supports(OLX_FEATURE_NATIVE_HANDLES))
    return Error::success();
  return makeError(OL_ERRC_UNSUPPORTED,
                   "'" + Device.getName() + "' has no native handles");
}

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
