//===- L0Module.h - Building and linking ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MODULE_H
#define OFFLOAD_L0MODULE_H

#include "Binary.h"
#include "L0Confinement.h"
#include "L0SplitModule.h"
#include "SPIRVInterface.h"

namespace offload {

/// The code and the options that a module is built from.
struct L0Recipe {
  struct Source {
    StringRef SPIRV;
    /// These options follow those of the recipe and of the program.
    std::string Options;
    ArrayRef<olx_constant_t> Constants;
  };

  L0Recipe() = default;
  L0Recipe(const Binary &Image, const Binary::Part &Part);
  /// Returns the interface of all sources together, or nothing without sources.
  Expected<std::optional<SPIRVInterface>> inspect(L0Context &Context) const;

  /// More than one source needs the driver's module-program extension.
  SmallVector<Source, 1> Sources;
  /// The sources' native code, if there is any. The sources are then compiled
  /// only if constants or kernel options change them.
  StringRef Native;
  /// The options that the binary brings.
  std::string Options;
  bool IsLibrary = false;
  bool NeedsAllKernels = false;
};

/// A module of the driver, and what the plugin knows about it.
struct L0Module {
  static Expected<L0Module> build(L0DeviceCore &Core, const L0Recipe &Recipe,
                                  const ProgramOptions &Options);
  /// Wraps an application's module without owning it.
  static Expected<L0Module> borrow(L0Context &Context, ze_module_handle_t Raw);
  /// Resolves the imports of \p Modules among them. The driver's messages are
  /// appended to \p Log, unless that is null.
  static Error link(L0Context &Context,
                    llvm::MutableArrayRef<ze_module_handle_t> Modules,
                    std::string *Log);

  /// These two build the kernels if the module is split.
  Expected<ze_module_handle_t> getHandleWith(StringRef Kernel) const;
  Expected<ze_module_handle_t> getHandleWithAllKernels() const;
  Expected<std::string> getBinary(L0Context &Context) const;
  /// Whether other modules may import \p Name from this one.
  bool exports(StringRef Name) const;

  /// If the module is split, this has only the variables.
  ModuleHandle Handle;
  /// Null if the module was built whole.
  std::unique_ptr<L0SplitModule> Split;
  /// Null unless the device migrates whole allocations of managed memory.
  std::unique_ptr<L0ConfinedKernels> Confined;
  /// Absent for native code without SPIR-V.
  std::optional<SPIRVInterface> Interface;
  /// The SPIR-V of a module with several sources, as made by
  /// makeSourceTrailer().
  /// Intel's driver leaves it out of the native binary.
  std::string SourceTrailer;
  llvm::StringSet<> Kernels;
  /// A library's functions are exported, which costs it optimisations.
  bool IsLibrary = false;
  /// Whether the driver reports unresolved imports. It may resolve some of the
  /// SPIR-V's imports by itself.
  bool HasImports = false;
};

} // namespace offload

#endif
