//===- OffloadEntries.h - clang's table of offload entries ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_OFFLOADENTRIES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_OFFLOADENTRIES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace offload::link {

/// The named metadata that lists a module's kernels and `declare target`
/// symbols.
constexpr llvm::StringLiteral OffloadEntriesName = "omp_offload.info";

/// The symbols that the host looks up as variables, with their flags.
llvm::StringMap<uint64_t> getVariableEntries(const llvm::Module &M);

/// Whether a function is `declare target indirect`. The host may then pass its
/// own address of that function to a kernel.
bool hasIndirectFunctions(const llvm::Module &M);

} // namespace offload::link

#endif
