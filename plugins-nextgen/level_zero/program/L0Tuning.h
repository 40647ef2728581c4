//===- L0Tuning.h - Options that go into the SPIR-V -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Level Zero has no call for Intel's controls of each kernel. Drivers read them
// from the SPIR-V, so they are written into a copy of it. So are specialization
// constants: Intel's driver pools those of all the modules that it links, and
// refuses any that a module lacks.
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

/// \p SPIRV has been parsed. Later options and constants win. A kernel whose
/// source asks for a sub-group size keeps it.
Expected<TunedModule> tuneModule(StringRef SPIRV,
                                 ArrayRef<KernelOptions> Kernels,
                                 ArrayRef<olx_constant_t> Constants,
                                 ArrayRef<uint32_t> SubGroupSizes);

/// Fails unless \p Options is for at least one of \p Kernels.
Error checkMatch(const KernelOptions &Options, ArrayRef<StringRef> Kernels);

} // namespace offload

#endif
