//===- DeviceRelease.h - Readying a device for its end ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICERELEASE_H
#define OFFLOAD_DEVICERELEASE_H

#include "GenericDevice.h"

namespace offload {

/// Fails if the user still has an object or memory of
/// \p Device or its sub-devices. Otherwise waits for their work, and frees all
/// that the runtime keeps for them, so that they can be destroyed.
Error vacateDevice(GenericDeviceTy &Device);

} // namespace offload

#endif
