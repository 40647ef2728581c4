//===- DeviceChoice.h - LIBOFFLOAD_DEVICES ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICECHOICE_H
#define OFFLOAD_DEVICECHOICE_H

#include "OffloadError.h"

#include <vector>

namespace offload {

/// Returns the devices and tiles that LIBOFFLOAD_DEVICES names, in its order,
/// or \p All if it is unset. The host device is the last of \p All, and always
/// the last of the result.
Expected<std::vector<ol_device_handle_t>>
chooseDevices(ArrayRef<ol_device_handle_t> All);

} // namespace offload

#endif
