//===- SharingAPI.cpp - API functions for foreign contexts and memory -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

Error offload::olxImportDeviceImpl(const olx_native_device_t *Native,
                                   olx_ownership_t Ownership,
                                   ol_device_handle_t *Out) {
  if (Native->StructSize <
      offsetof(olx_native_device_t, Context) + sizeof(void *))
    return makeError(OL_ERRC_INVALID_SIZE, "Native->StructSize is too small");
  if (!Native->Device)
    return makeError(OL_ERRC_INVALID_NULL_HANDLE, "Native->Device is null");
  Expected<bool> Owned = isTransfer(Ownership);
  if (!Owned)
    return Owned.takeError();
  return Runtime::get()->importDevice(*Native, *Owned).moveInto(*Out);
}

Error offload::olxReleaseDeviceImpl(Live<DeviceObject> &Object) {
  return Runtime::get()->releaseDevice(Object->Device);
}

Error offload::olxImportMemoryImpl(Live<DeviceObject> &Object, void *Ptr,
                                   olx_ownership_t Ownership) {
  Expected<NativeImport> Import = checkImport(Object->Device, Ownership);
  if (!Import)
    return Import.takeError();
  if (Error Err = Object->Device.checkAlive())
    return Err;
  return Import->Access.importMemory(Ptr, Import->Own);
}

Error offload::olxGetIpcHandleImpl(const void *Ptr, olx_ipc_handle_t *Out) {
  return Runtime::get()->getIpc().share(Ptr).moveInto(*Out);
}

Error offload::olxOpenIpcHandleImpl(Live<DeviceObject> &Object,
                                    const olx_ipc_handle_t *Handle,
                                    void **Out) {
  return Runtime::get()->getIpc().open(Object->Device, *Handle).moveInto(*Out);
}

Error offload::olxCloseIpcHandleImpl(void *Ptr) {
  return Runtime::get()->getIpc().close(Ptr);
}
