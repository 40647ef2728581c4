//===- L0Tuning.h - Intel's controls for each kernel ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Level Zero has no call for these. Drivers read them from the SPIR-V, so they
// are written into a copy of it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0TUNING_H
#define OFFLOAD_L0TUNING_H

#include "DeviceImage.h"

namespace offload {

struct TunedModule {
  /// Empty if the options change nothing.
  std::vector<uint32_t> Words;
  /// Whether the module says that it was compiled for fast mathematics.
  bool AsksForFastMath = false;
};

/// \p SPIRV has been parsed. Each of \p Required must match a kernel, and wins
/// over \p Wished. A kernel whose source asks for a sub-group size keeps it.
Expected<TunedModule> tuneModule(StringRef SPIRV,
                                 ArrayRef<KernelOptions> Wished,
                                 ArrayRef<KernelOptions> Required,
                                 ArrayRef<uint32_t> SubGroupSizes);

} // namespace offload

#endif
