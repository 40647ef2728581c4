//===- L0Module.h - Building and linking ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MODULE_H
#define OFFLOAD_L0MODULE_H

#include "DeviceImage.h"
#include "L0DeviceInfo.h"
#include "SPIRVInterface.h"

namespace offload {

/// One part of an image, built for a device.
struct L0Module {
  /// Parses the SPIR-V of \p Part, if it has any.
  static Expected<std::optional<SPIRVInterface>>
  inspect(const DeviceImage::Part &Part);
  static Expected<L0Module> build(L0Context &Context,
                                  const L0DeviceInfo &Device,
                                  const DeviceImage &Image,
                                  const DeviceImage::Part &Part,
                                  const ProgramOptions &Options);
  static Error link(L0Context &Context,
                    llvm::MutableArrayRef<ze_module_handle_t> Modules);

  /// Whether other modules may import \p Name from this one.
  bool exports(StringRef Name) const;

  L0Handle<ze_module_handle_t> Handle;
  /// Absent for native code without SPIR-V.
  std::optional<SPIRVInterface> Interface;
  llvm::StringSet<> Kernels;
  /// A library's functions are exported, which costs it optimisations.
  bool IsLibrary = false;
  /// By the driver's account: it resolves some imports itself.
  bool HasImports = false;
};

} // namespace offload

#endif
