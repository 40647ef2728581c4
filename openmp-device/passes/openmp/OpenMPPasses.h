//===- OpenMPPasses.h - Passes that lower OpenMP ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These passes do the part of an OpenMP runtime's work that needs the whole
// program in view. Passes.def has their names and order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_OPENMPPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_OPENMPPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offload::link {

// Hooks.cpp
void removeUnusedCode(llvm::Module &M);
void prepareHooks(llvm::Module &M);
void removeHooks(llvm::Module &M);

// Reductions.cpp
void mendReductions(llvm::Module &M);
void specializeReductions(llvm::Module &M);

// Subgroups.cpp
void addSubgroupSums(llvm::Module &M);
void allowSubgroups(llvm::Module &M);

// Cancellation.cpp
void cancelAtBarriers(llvm::Module &M);

// Regions.cpp
void expandParallelRegions(llvm::Module &M);
void expandCopyprivate(llvm::Module &M);

// Tasks.cpp
void expandTasks(llvm::Module &M);

// SharedLocals.cpp
void stackSharedLocals(llvm::Module &M);
void chooseExecutionModes(llvm::Module &M);
void placeKernelLocals(llvm::Module &M);
void heapSharedLocals(llvm::Function &F);

// DynamicLocals.cpp
void lowerDynamicLocals(llvm::Function &F);

// Loops.cpp
void flattenChunkLoops(llvm::Module &M);
void distributeLoops(llvm::Module &M);
void limitSimdHints(llvm::Module &M);
void reorderSimdSums(llvm::Function &F);

// Nests.cpp
void stepNests(llvm::Module &M);

// Indices.cpp
void shareIndices(llvm::Function &F);

// Restrict.cpp
void applyRestrict(llvm::Module &M);
void exportRestrict(llvm::Module &M);

// SerialTeams.cpp
void markSerialTeams(llvm::Module &M);
void foldSerialTeams(llvm::Function &F);

// Kernels.cpp
void exposeRegions(llvm::Module &M);
void inferTraits(llvm::Module &M);

// TeamSizes.cpp
void sizeTeams(llvm::Module &M);
void addWideKernels(llvm::Module &M);

// SerialCode.cpp
void guardSerialCode(llvm::Module &M);

// Workers.cpp
void lowerRegions(llvm::Module &M);

// ThreadState.cpp
void passThreadState(llvm::Module &M);

// Divisions.cpp
void hoistDivisions(llvm::Function &F);

// SpinLoops.cpp
void yieldInSpinLoops(llvm::Module &M);

// Recursion.cpp
void removeRecursion(llvm::Module &M);

// TrimBarriers.cpp
void trimBarriers(llvm::Module &M);

// LightParameters.cpp
void markReductionResults(llvm::Module &M);
void noteLightParameters(llvm::Module &M);

// MergeBarriers.cpp
void mergeBarriers(llvm::Module &M);

} // namespace offload::link

#endif
