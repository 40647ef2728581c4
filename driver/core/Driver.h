//===- Driver.h - The one driver --------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_DRIVER_H
#define ZEP_CORE_DRIVER_H

#include "Topology.h"

namespace zep {

/// Owns the devices. The first zeInit makes it, and it is never destroyed, so
/// that calls work until the process is gone. Immutable.
class Driver : public Object {
public:
  /// \p Opened holds the devices of a back end, or says why there are none.
  explicit Driver(Expected<backend::DeviceList> Opened);

  /// If the driver has no device, returns an error that says why.
  Error checkHasDevices() const;

  /// Returns all devices, with the roots and sub-devices that zeDeviceGet does
  /// not list.
  llvm::ArrayRef<Ref<Device>> devices() const { return Shown.Devices; }
  llvm::ArrayRef<Ref<Device>> listedDevices() const {
    return devices().take_front(Shown.Listed);
  }

private:
  backend::DeviceList Hardware;
  Topology Shown;
  std::string Problem; ///< Why there are no devices.
};

} // namespace zep

#endif
