//===- Topology.h - Cards, tiles and the mask -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_TOPOLOGY_H
#define ZEP_CORE_TOPOLOGY_H

#include "Device.h"

namespace zep {

/// The devices of the profile, after ZE_FLAT_DEVICE_HIERARCHY has arranged them
/// and ZE_AFFINITY_MASK has filtered them.
struct Topology {
  static Expected<Topology> arrange(const backend::DeviceList &Hardware);

  /// The devices that zeDeviceGet lists, followed by their roots and
  /// sub-devices.
  std::vector<Ref<Device>> Devices;
  size_t Listed = 0; ///< How many devices zeDeviceGet lists.
};

} // namespace zep

#endif
