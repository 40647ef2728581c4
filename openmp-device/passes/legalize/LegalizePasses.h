//===- LegalizePasses.h - Passes that fit the IR to SPIR-V ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These passes replace what SPIR-V cannot express, or what Intel's compiler
// gets wrong. Passes.def has their names and order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_LEGALIZE_LEGALIZEPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_LEGALIZE_LEGALIZEPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace offload::link {

// Traps.cpp
void reportTraps(llvm::Module &M);
void lowerTraps(llvm::Function &F);

// Memory.cpp
void lowerMemory(llvm::Module &M);

// Atomics.cpp
void lowerAtomics(llvm::Module &M);
void lowerFloatAtomics(llvm::Module &M);

// Intrinsics.cpp
void dropEmptyAssembly(llvm::Module &M);
void lowerIntrinsics(llvm::Module &M);
void omitClock(llvm::Module &M);

// LongDoubles.cpp
void foldLongDoubles(llvm::Function &F,
                     llvm::FunctionAnalysisManager &Analyses);

// ControlFlow.cpp
void lowerComputedGotos(llvm::Function &F);
void makeReducible(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
void separateCasesFromPhis(llvm::Function &F);
void widenLoopBooleans(llvm::Function &F);

// Shapes.cpp
void passInMemory(llvm::Module &M);
void expandVectorCasts(llvm::Module &M);

// WideIntegers.cpp
void expandWideOperations(llvm::Module &M);

// Integers.cpp
llvm::Error legalizeIntegers(llvm::Function &F);

// Doubles.cpp
void omitKernelsWithDouble(llvm::Module &M);

} // namespace offload::link

#endif
