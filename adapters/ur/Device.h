//===- Device.h - Devices and sub-devices -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_DEVICE_H
#define OFFLOAD_ADAPTERS_UR_DEVICE_H

#include "Object.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <array>
#include <mutex>
#include <vector>

namespace adapter {

using Extent = std::array<size_t, 3>;
inline Extent widen(ol_dimensions_t Sizes) {
  return {Sizes.x, Sizes.y, Sizes.z};
}

bool supports(ol_device_handle_t Device, olx_feature_t Feature);
/// For liboffload's walks. \p List is a SmallVector of handles.
bool collectDevice(ol_device_handle_t Device, void *List);

/// A device of liboffload. It lasts as long as its platform, whatever the
/// client retains and releases. Thread-safe.
class Device : public Handle {
public:
  /// With its sub-devices.
  static Expected<std::unique_ptr<Device>> create(ol_device_handle_t Handle);

  Platform &getPlatform() const {
    return Parent ? Parent->getPlatform() : *Home;
  }
  bool supports(olx_feature_t Feature) const {
    return adapter::supports(Offload, Feature);
  }
  bool isIntelGPU() const {
    return Type == UR_DEVICE_TYPE_GPU && VendorID == 0x8086;
  }
  Expected<olx_native_device_t> getNative() const;
  /// Adds this device and all below it, unless \p List has them.
  void addFamily(llvm::SmallVectorImpl<Device *> &List);

  /// Returns whether that changed anything.
  bool setPeerEnabled(const Device &Peer, bool Enabled);

  ol_device_handle_t Offload = nullptr;
  /// Null for a sub-device, which has a parent instead.
  Platform *Home = nullptr;
  Device *Parent = nullptr;
  std::vector<std::unique_ptr<Device>> Children;
  ur_device_type_t Type = UR_DEVICE_TYPE_GPU;
  uint32_t VendorID = 0;
  std::string Name, Vendor, DriverVersion;
  ol_dimensions_t MaxGroupSize = {};
  olx_device_properties_t Properties = {sizeof(olx_device_properties_t)};

private:
  std::mutex Mutex;
  llvm::SmallPtrSet<const Device *, 2> Peers;
};

} // namespace adapter

#endif
