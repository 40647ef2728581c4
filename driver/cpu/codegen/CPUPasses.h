//===- CPUPasses.h - The steps from item functions to entries ---*- C++ -*-===//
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

/// For an item function that does not synchronize, and has a grid-stride loop
/// that shareStridedLoops cannot take: makes the items take each turn together.
/// Returns whether it did; the function then needs Schedule::Steps.
bool interleaveStridedLoops(llvm::Function &Item);

/// For shapeRegions: makes each grid-stride loop of a plain form one of the
/// whole group, in which the items that are done sit out the turns.
void shareStridedLoops(llvm::Function &Item, bool TrustLoads);

/// What such a loop calls: void (i1) before its barrier, and after that i1 (),
/// which tells whether any item passed true.
constexpr llvm::StringLiteral VoteName = "zep.cpu.vote",
                              TallyName = "zep.cpu.tally";

/// Adds the barriers that make item loops simple enough to vectorise, for
/// Schedule::Loops. \p TrustLoads is as for Divergence.
void shapeRegions(Kernel &K, bool TrustLoads);

/// Replaces the item function by a GroupFunction, for Loops and Steps.
void createGroupFunction(Kernel &K);

/// Hands the synchronization that is left to the fiber scheduler.
void lowerForFibers(llvm::Module &M);

/// Keeps the vectoriser from reordering the accesses of one item.
void keepItemOrder(llvm::PassBuilder &Builder);

/// Turns what would end the process into a Fault, and sizes each kernel's
/// stack. For optimised code.
void addGuards(llvm::Module &M, llvm::MutableArrayRef<Kernel> Kernels);

} // namespace zep::cpu

#endif
