//===- Lowering.h - The device runtime's share of the link step -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Some of the runtime's work can only be done with the whole program in view.
// The link step goes through these stages:
//
//   1. Links the program, which no pass has touched, with all of the runtime,
//      after markRuntime. Merges address spaces and conventions, and adds any
//      kernels of its own. Internalizes all but kernels and the variables that
//      the host looks up.
//   2. expandDirectives.
//   3. Turns every call through a pointer into direct calls.
//   4. lowerKernels. Until then, the functions `__omp_rt_*` must stay.
//   5. Optimises, calls hoistDivisions, and copies `byval` arguments.
//   6. yieldInSpinLoops, removeRecursion, mergeBarriers and addWideKernels.
//   7. Runs nothing that could copy or move a barrier, and emits SPIR-V.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace omplower {

/// An attribute of the runtime's symbols, and metadata of its atomics.
constexpr llvm::StringLiteral RuntimeMark = "omp.runtime";

/// An attribute of a kernel: the most threads that a team of it may have.
constexpr llvm::StringLiteral MaxThreadsAttribute = "omp-max-threads";

/// Lets the later stages tell the code of \p Runtime from the program's.
void markRuntime(llvm::Module &Runtime);

/// Calls parallel regions, tasks and the helpers of reductions directly, so
/// that their addresses are no longer taken. Removes unused functions.
void expandDirectives(llvm::Module &M);

/// Gives generic kernels their workers, moves the locals of __kmpc_alloc_shared
/// to the stack or to group memory, and passes each thread's state to the
/// functions that use it. May change kernel environments, and give a kernel a
/// last parameter in address space 3. Removes unused functions.
void lowerKernels(llvm::Module &M);

/// Has loops multiply by a reciprocal, where they divide 64-bit values that
/// turn out to be small by one that they do not change.
void hoistDivisions(llvm::Module &M);

/// Has each loop that may wait for another thread's store let that thread run.
void yieldInSpinLoops(llvm::Module &M);

/// Leaves no function that may call itself.
void removeRecursion(llvm::Module &M);

/// Leaves one barrier instruction in each kernel whose threads may wait in
/// different places. Removes unused functions, and the runtime's unused
/// variables.
void mergeBarriers(llvm::Module &M);

/// Has the kernels whose team size is only known at the launch, or else twins
/// of theirs, take the largest teams.
void addWideKernels(llvm::Module &M);

} // namespace omplower

#endif
