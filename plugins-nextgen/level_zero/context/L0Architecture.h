//===- L0Architecture.h - Names of devices ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0ARCHITECTURE_H
#define OFFLOAD_L0ARCHITECTURE_H

#include "L0Api.h"

namespace offload {

/// What is known of a device's family.
struct L0Architecture {
  /// The product name that LLVM's plugin reports. Programs compare it, so ours
  /// is the same even where it is inexact.
  std::string ProductName;
  /// What the vendor calls the architecture.
  std::string TrueName;
  /// Whether a debugger takes half of the hardware threads.
  bool DebuggingHalvesThreads = false;

  /// \p IPVersion is 0 if the driver does not tell it.
  static L0Architecture identify(const ze_device_properties_t &Device,
                                 uint32_t IPVersion);
};

constexpr uint32_t IntelVendorId = 0x8086;

std::string getDeviceName(const ze_device_properties_t &Device);
std::string getVendorName(uint32_t VendorId);
/// Returns a text such as "20.1.0".
std::string formatIPVersion(uint32_t IPVersion);

} // namespace offload

#endif
