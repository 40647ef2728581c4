//===- SPIRVInterface.h - A module from outside -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SPIRVINTERFACE_H
#define OFFLOAD_SPIRVINTERFACE_H

#include "ArgumentSlot.h"
#include "OffloadError.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <vector>

namespace offload {

/// Where a kernel's parameters lie in the C struct that olLaunchKernel gets.
struct KernelLayout {
  /// A pointer to local memory takes no room in the struct.
  std::vector<ArgumentSlot> Parameters;
  /// The struct's size without, and with, its tail padding.
  uint32_t Size = 0;
  uint32_t PaddedSize = 0;
  unsigned LocalParameters = 0;
  /// Whether a parameter is an image or a sampler, which no struct can hold.
  bool TakesObjects = false;
  /// Such as "float, ptr, int".
  std::string Signature;
  /// If not empty, why no struct can describe the parameters.
  std::string Obstacle;
};

/// What a SPIR-V module offers and needs.
struct SPIRVInterface {
  /// Refuses a module that is broken, but does not validate it: clang's output
  /// is not always valid, and drivers take it all the same.
  static Expected<SPIRVInterface> parse(StringRef Bytes);
  /// Makes this the interface of both modules, linked.
  void merge(SPIRVInterface Other);

  llvm::StringMap<KernelLayout> Kernels;
  /// The kernels that run at load and at unload, in the module's order.
  std::vector<std::string> Constructors, Destructors;
  llvm::StringSet<> ExportedFunctions, ExportedVariables, Imports;
  /// Other names by which the host, and only it, may ask for variables.
  llvm::StringSet<> HostNames;
  bool UsesDouble = false;
};

/// The string literal that \p Words begin with.
StringRef readLiteral(ArrayRef<uint32_t> Words);

} // namespace offload

#endif
