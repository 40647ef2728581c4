//===- Callers.h - Questions about the call graph ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These follow direct calls only. After omp-direct-calls there are no others.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_CALLERS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_CALLERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace offload::link {

using FunctionSet = llvm::SmallSetVector<llvm::Function *, 16>;

/// The functions of \p Found, and all that call them, directly or indirectly.
FunctionSet withCallers(FunctionSet Found);

/// As withCallers, for those functions of \p Names that exist.
FunctionSet callersOf(llvm::Module &M, llvm::ArrayRef<llvm::StringRef> Names);

/// The groups of mutually recursive functions, callees first.
std::vector<llvm::SmallVector<llvm::Function *>>
findCallCycles(llvm::Module &M);

/// Removes the internal functions and variables that cannot be reached from an
/// exported symbol, or from a function for which \p Keep returns true.
void removeUnusedFunctions(llvm::Module &M,
                           llvm::function_ref<bool(llvm::Function &)> Keep);

} // namespace offload::link

#endif
