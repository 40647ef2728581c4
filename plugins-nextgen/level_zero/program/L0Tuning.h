//===- L0Tuning.h - Options that go into the SPIR-V -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Level Zero has no call that sets a kernel's sub-group size or register file.
// Drivers read those from the SPIR-V, so they are written into a copy of the
// module. Specialization constants are written there too, because Intel's
// driver applies the constants of all linked modules to each one, and refuses
// any constant that a module lacks.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0TUNING_H
#define OFFLOAD_L0TUNING_H

#include "Binary.h"

namespace offload {

struct TunedModule {
  /// Empty if the options change nothing.
  std::vector<uint32_t> Words;
  /// Whether the module says that it was compiled for fast mathematics.
  bool AsksForFastMath = false;
};

/// Applies options and constants to \p SPIRV, which SPIRVInterface::parse has
/// accepted. Later options and constants override earlier ones. A kernel whose
/// source asks for a sub-group size keeps it.
Expected<TunedModule> tuneModule(StringRef SPIRV,
                                 ArrayRef<KernelOptions> Kernels,
                                 ArrayRef<olx_constant_t> Constants,
                                 ArrayRef<uint32_t> SubGroupSizes);

/// Fails unless the pattern of \p Options matches at least one of \p Kernels.
Error checkMatch(const KernelOptions &Options, ArrayRef<StringRef> Kernels);

} // namespace offload

#endif
