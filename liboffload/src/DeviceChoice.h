//===- DeviceChoice.h - LIBOFFLOAD_DEVICES ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICECHOICE_H
#define OFFLOAD_DEVICECHOICE_H

#include "OffloadError.h"

#include <vector>

namespace offload {

/// Those of \p All and of their tiles that the setting names, in its order. The
/// last of \p All is the host, which stays.
Expected<std::vector<ol_device_handle_t>>
chooseDevices(ArrayRef<ol_device_handle_t> All);

} // namespace offload

#endif
