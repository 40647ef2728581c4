//===- L0Module.h - Building and linking ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MODULE_H
#define OFFLOAD_L0MODULE_H

#include "Binary.h"
#include "L0DeviceInfo.h"
#include "SPIRVInterface.h"

namespace offload {

/// What a module is made of.
struct L0Recipe {
  struct Source {
    StringRef SPIRV;
    /// Beyond those of the recipe and the program.
    std::string Options;
    ArrayRef<olx_constant_t> Constants;
  };

  L0Recipe() = default;
  L0Recipe(const Binary &Image, const Binary::Part &Part);
  /// That of all sources together. Absent if there are none.
  Expected<std::optional<SPIRVInterface>> inspect() const;

  /// Several need the driver's program extension.
  SmallVector<Source, 1> Sources;
  /// If not empty, the sources' code. They are built only to change them.
  StringRef Native;
  /// The image's.
  std::string Options;
  bool IsLibrary = false;
  bool NeedsAllKernels = false;
};

/// A driver's module, and what is known of it.
struct L0Module {
  static Expected<L0Module> build(L0Context &Context,
                                  const L0DeviceInfo &Device,
                                  const L0Recipe &Recipe,
                                  const ProgramOptions &Options);
  /// The result does not own \p Raw.
  static Expected<L0Module> borrow(L0Context &Context, ze_module_handle_t Raw);
  /// Appends to \p Log, if that is not null.
  static Error link(L0Context &Context,
                    llvm::MutableArrayRef<ze_module_handle_t> Modules,
                    std::string *Log);

  Expected<std::string> getBinary(L0Context &Context) const;
  /// Whether other modules may import \p Name from this one.
  bool exports(StringRef Name) const;

  L0Handle<ze_module_handle_t> Handle;
  /// Absent for native code without SPIR-V.
  std::optional<SPIRVInterface> Interface;
  /// The SPIR-V of several inputs, which Intel's driver leaves out of the
  /// binary.
  std::string SourceTrailer;
  llvm::StringSet<> Kernels;
  /// A library's functions are exported, which costs it optimisations.
  bool IsLibrary = false;
  /// By the driver's account: it resolves some imports itself.
  bool HasImports = false;
};

} // namespace offload

#endif
