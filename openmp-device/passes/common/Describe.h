//===- Describe.h - Names symbols in the user's terms -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DESCRIBE_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DESCRIBE_H

#include "llvm/IR/GlobalValue.h"

namespace offload::link {

/// How a message names the function, target region or variable \p Symbol.
std::string describe(llvm::StringRef Symbol);

inline std::string describe(const llvm::GlobalValue &Symbol) {
  return describe(Symbol.getName());
}

} // namespace offload::link

#endif
