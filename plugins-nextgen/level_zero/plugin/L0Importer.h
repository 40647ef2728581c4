//===- L0Importer.h - Devices from native handles ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0IMPORTER_H
#define OFFLOAD_L0IMPORTER_H

#include "GenericPlugin.h"
#include "L0Device.h"

namespace offload {

/// Finds or makes the device that an application's handles stand for. Devices
/// of one context share its L0Context. Not thread-safe.
class L0Importer final : public DeviceImporterTy {
public:
  /// \p Listed is the plugin's own list, which may be filled later.
  explicit L0Importer(const GenericDeviceTy::DeviceList &Listed)
      : Listed(Listed) {}

  Expected<ImportedDevice> import(const olx_native_device_t &Native,
                                  bool OwnsContext) override;

private:
  Expected<std::shared_ptr<L0Device>> findOrMake(L0Device &Relative,
                                                 ze_context_handle_t Foreign,
                                                 ze_device_handle_t Wanted);

  const GenericDeviceTy::DeviceList &Listed;
  /// The devices that were created for imports.
  std::vector<std::weak_ptr<L0Device>> Made;
};

} // namespace offload

#endif
