//===- Driver.h - The one driver --------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_DRIVER_H
#define ZEP_CORE_DRIVER_H

#include "Topology.h"

namespace zep {

/// Made by the first zeInit and never destroyed, so that calls work until the
/// process is gone. Immutable.
class Driver : public Object {
public:
  /// Opens the back end on the first call.
  static Expected<Driver &> start();

  /// With the roots and sub-devices that zeDeviceGet does not list.
  llvm::ArrayRef<Ref<Device>> devices() const { return Shown.Devices; }
  llvm::ArrayRef<Ref<Device>> listedDevices() const {
    return devices().take_front(Shown.Listed);
  }

private:
  Driver();

  backend::DeviceList Hardware;
  Topology Shown;
  std::string Problem; ///< Why there are no devices.
};

} // namespace zep

#endif
