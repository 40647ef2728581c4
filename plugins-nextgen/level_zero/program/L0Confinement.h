//===- L0Confinement.h - The managed memory that a launch uses --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A driver that moves managed allocations as a whole must move them all for a
// kernel with the indirect-access flag for shared memory. Without the flag, it
// moves only those that the kernel's pointer arguments point into. This file
// tells when that is enough.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0CONFINEMENT_H
#define OFFLOAD_L0CONFINEMENT_H

#include "L0DeviceCore.h"
#include "SPIRVInterface.h"

#include <mutex>

namespace offload {

/// The kernels of a module that are confined, in the sense of
/// SPIRVConfinement.h. They are found at the first question, which a program
/// without managed memory never asks. Thread-safe.
class L0ConfinedKernels {
public:
  /// Keeps a copy of one of the module's sources. Not thread-safe.
  void addSource(StringRef SPIRV) { Sources.emplace_back(SPIRV); }
  bool contains(StringRef Kernel);

private:
  std::vector<std::string> Sources;
  std::once_flag Analyzed;
  llvm::StringSet<> Names;
};

/// Whether the arguments of \p What may lead a confined kernel to managed
/// memory that the driver does not see among its pointer arguments.
bool mayHideManagedMemory(L0DeviceCore &Device, const KernelLayout &Layout,
                          const Launch &What);

} // namespace offload

#endif
