//===- Arguments.h - Checks that several API functions share ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ARGUMENTS_H
#define OFFLOAD_ARGUMENTS_H

#include "Implementation.h"

namespace offload {

/// Checks the parameter \p Name, and converts it to \p End and \p Device.
inline Error readRect(const olx_rect_t &Given, StringRef Name,
                      RectCopy::End &End, Live<DeviceObject> &Device) {
  if (Given.StructSize < offsetof(olx_rect_t, SlicePitch) + sizeof(size_t))
    return makeError(OL_ERRC_INVALID_SIZE, Name + "->StructSize is too small");
  if (!Given.Ptr)
    return makeNullPointerError(Name + "->Ptr");
  End = {static_cast<char *>(Given.Ptr), Given.RowPitch, Given.SlicePitch};
  return resolve(Device, Given.Device, Name + "->Device");
}

/// Whether the runtime is to destroy an imported handle.
inline Expected<bool> isTransfer(olx_ownership_t Ownership) {
  if (unsigned(Ownership) > OLX_OWNERSHIP_TRANSFER)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Ownership is neither BORROW nor TRANSFER");
  return Ownership == OLX_OWNERSHIP_TRANSFER;
}

/// What a call needs to import a native handle.
struct NativeImport {
  NativeAccessTy &Access;
  /// Whether the runtime is to destroy the handle.
  bool Own;
};

inline Expected<NativeImport> checkImport(const GenericDeviceTy &Device,
                                          olx_ownership_t Ownership) {
  Expected<NativeAccessTy &> Access = Device.getNativeAccess();
  if (!Access)
    return Access.takeError();
  Expected<bool> Own = isTransfer(Ownership);
  if (!Own)
    return Own.takeError();
  return NativeImport{*Access, *Own};
}

/// Looks up argument \p Index of olxLaunchKernel, a texture or a sampler, and
/// puts it into \p List.
Error setObjectArgument(ArgumentList &List, const GenericDeviceTy &Device,
                        size_t Index, olx_argument_kind_t Kind,
                        const void *Value, size_t Size);

} // namespace offload

#endif
