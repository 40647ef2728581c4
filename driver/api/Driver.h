//===- Driver.h - The one driver --------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_API_DRIVER_H
#define ZEP_API_DRIVER_H

#include "api/Device.h"

namespace zep {

/// Made by the first zeInit and never destroyed, so that calls work until the
/// process is gone. Immutable.
class Driver : public Object {
public:
  /// Opens the back end on the first call.
  static Expected<Driver &> start();

  llvm::ArrayRef<Ref<Device>> devices() const { return Devices; }

private:
  Driver();

  backend::DeviceList Hardware;
  std::vector<Ref<Device>> Devices;
  std::string Problem; ///< Why there are no devices.
};

} // namespace zep

#endif
