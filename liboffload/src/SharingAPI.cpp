//===- SharingAPI.cpp - Entry points for others' contexts and memory ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

namespace {

Error importDevice(NonNull<const olx_native_device_t *> Native,
                   olx_ownership_t Ownership,
                   NonNull<ol_device_handle_t *> Out) {
  if (Native.Value->StructSize <
      offsetof(olx_native_device_t, Context) + sizeof(void *))
    return makeError(OL_ERRC_INVALID_SIZE, "Native->StructSize is too small");
  if (!Native.Value->Device)
    return makeNullError(OL_ERRC_INVALID_NULL_HANDLE, "Native->Device");
  Expected<bool> Owned = isTransfer(Ownership);
  if (!Owned)
    return Owned.takeError();
  return Runtime::get()->importDevice(*Native, *Owned).moveInto(*Out);
}

Error releaseDevice(Live<DeviceObject> &Object) {
  return Runtime::get()->releaseDevice(Object->Device);
}

Error importMemory(Live<DeviceObject> &Object, NonNull<void *> Ptr,
                   olx_ownership_t Ownership) {
  Expected<bool> Owned = checkImport(Object->Device, Ownership);
  if (!Owned)
    return Owned.takeError();
  if (Error Err = Object->Device.checkAlive())
    return Err;
  return Object->Device.importMemory(Ptr, *Owned);
}

Error getIpcHandle(NonNull<const void *> Ptr, NonNull<olx_ipc_handle_t *> Out) {
  return Runtime::get()->getIpc().share(Ptr).moveInto(*Out);
}

Error openIpcHandle(Live<DeviceObject> &Object,
                    NonNull<const olx_ipc_handle_t *> Handle,
                    NonNull<void **> Out) {
  return Runtime::get()->getIpc().open(Object->Device, *Handle).moveInto(*Out);
}

Error closeIpcHandle(NonNull<void *> Ptr) {
  return Runtime::get()->getIpc().close(Ptr);
}

} // namespace

OFFLOAD_EXTENSION(olxImportDevice, importDevice,
                  (const olx_native_device_t *Native, olx_ownership_t Ownership,
                   ol_device_handle_t *Device),
                  Native, Ownership, Device)
OFFLOAD_EXTENSION(olxReleaseDevice, releaseDevice, (ol_device_handle_t Device),
                  Device)
OFFLOAD_EXTENSION(olxImportMemory, importMemory,
                  (ol_device_handle_t Device, void *Ptr,
                   olx_ownership_t Ownership),
                  Device, Ptr, Ownership)
OFFLOAD_EXTENSION(olxGetIpcHandle, getIpcHandle,
                  (const void *Ptr, olx_ipc_handle_t *Handle), Ptr, Handle)
OFFLOAD_EXTENSION(olxOpenIpcHandle, openIpcHandle,
                  (ol_device_handle_t Device, const olx_ipc_handle_t *Handle,
                   void **Ptr),
                  Device, Handle, Ptr)
OFFLOAD_EXTENSION(olxCloseIpcHandle, closeIpcHandle, (void *Ptr), Ptr)
