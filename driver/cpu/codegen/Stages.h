//===- Stages.h - The steps from item functions to entries ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In the order in which Generate.cpp takes them.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_CODEGEN_STAGES_H
#define ZEP_CPU_CODEGEN_STAGES_H

#include "ItemCode.h"

namespace zep::cpu {

/// Drops `restrict` from functions that synchronize: other items use the
/// memory.
void prepareSynchronization(llvm::Module &M);

/// Inlines all that synchronizes into each item function that allows it.
void inlineSynchronization(llvm::Module &M, llvm::ArrayRef<Kernel> Kernels);

/// Asks for short loops to be unrolled, which leaves item loops innermost.
void markShortLoops(Kernel &K);

/// Makes loops that wait for another item give way to it.
void yieldInSpinLoops(llvm::Module &M);

/// Sets each Plan.Kind.
void chooseSchedules(llvm::Module &M, llvm::MutableArrayRef<Kernel> Kernels);

/// For an item function that does not synchronize: makes the items take each
/// turn of a grid-stride loop together, so that they walk memory in order.
/// Returns whether there was one; it then needs Schedule::Steps.
bool interleaveStridedLoops(llvm::Function &Item);

/// Adds the barriers that make item loops simple enough to vectorise, for
/// Schedule::Loops. \p TrustLoads is as for Divergence.
void shapeRegions(Kernel &K, bool TrustLoads);

/// Replaces the item function by a GroupFunction, for Loops and Steps.
void createGroupFunction(Kernel &K);

/// Hands the synchronization that is left to the fiber scheduler.
void lowerForFibers(llvm::Module &M);

/// Turns what would end the process into a Fault, and sizes each kernel's
/// stack. For optimised code.
void addGuards(llvm::Module &M, llvm::MutableArrayRef<Kernel> Kernels);

} // namespace zep::cpu

#endif
