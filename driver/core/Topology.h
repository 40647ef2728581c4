//===- Topology.h - Cards, tiles and the mask -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_TOPOLOGY_H
#define ZEP_CORE_TOPOLOGY_H

#include "Device.h"

namespace zep {

/// The devices of the profile, as ZE_FLAT_DEVICE_HIERARCHY arranges them and
/// ZE_AFFINITY_MASK leaves them.
struct Topology {
  static Expected<Topology> arrange(const backend::DeviceList &Hardware);

  /// What zeDeviceGet lists, followed by the roots and sub-devices of those.
  std::vector<Ref<Device>> Devices;
  size_t Listed = 0;
};

} // namespace zep

#endif
