//===- Device.h - Devices and sub-devices -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_DEVICE_H
#define OFFLOAD_ADAPTERS_UR_DEVICE_H

#include "Object.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <array>
#include <vector>

namespace adapter {

using Extent = std::array<size_t, 3>;
inline Extent widen(ol_dimensions_t Sizes) {
  return {Sizes.x, Sizes.y, Sizes.z};
}

bool supports(ol_device_handle_t Device, olx_feature_t Feature);
/// A callback for olIterateDevices and olxIterateSubDevices. It appends to \p
/// List, a SmallVector<ol_device_handle_t>.
bool collectDevice(ol_device_handle_t Device, void *List);

/// A device of liboffload. It lasts as long as its platform, whatever the
/// client retains and releases. Thread-safe.
class Device : public Handle {
public:
  /// Creates the device and its sub-devices.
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
  /// Appends this device and all its sub-devices to \p List, without
  /// duplicates.
  void addFamily(llvm::SmallVectorImpl<Device *> &List);

  /// Notes the client's choice of peer access. Returns whether that is a
  /// change.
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
  BlockingMutex Mutex;
  llvm::SmallPtrSet<const Device *, 2> Peers GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
