//===- DeviceMask.h - Sets of devices ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEMASK_H
#define OFFLOAD_DEVICEMASK_H

#include <cstdint>

namespace offload {

/// A set of devices, with one bit for each. Beyond 64 devices the bits are used
/// again, so a set may name devices that were never added to it.
using DeviceMask = uint64_t;
constexpr DeviceMask AllDevices = ~DeviceMask(0);

/// Returns the bit for a new device.
DeviceMask makeDeviceMask();

} // namespace offload

#endif
