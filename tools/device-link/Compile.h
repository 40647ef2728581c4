//===- Compile.h - From device objects to SPIR-V modules --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_DEVICE_LINK_COMPILE_H
#define OFFLOAD_TOOLS_DEVICE_LINK_COMPILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offload::link {

struct Compiled {
  /// Variants of the program in SPIR-V, the best first. The plugin loads the
  /// first variant that its driver accepts.
  std::vector<std::string> Modules;
  /// How many of the variants have all kernels. The later ones are for devices
  /// without double.
  size_t NumComplete = 0;
  /// The target regions that those later variants lack, as messages name them.
  std::vector<std::string> NeedDouble;
  /// Whether all of the program's own arithmetic is fast-math.
  bool FastMath = false;
};

/// Links the bitcode files \p Objects with the device runtime, and lowers them
/// with the passes \p Pipeline.
llvm::Expected<Compiled> compile(llvm::ArrayRef<std::string> Objects,
                                 llvm::StringRef Pipeline);

/// Prints a warning of the link step.
void warn(const llvm::Twine &Message);

} // namespace offload::link

#endif
