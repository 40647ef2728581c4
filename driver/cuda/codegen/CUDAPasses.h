//===- CUDAPasses.h - The steps from the neutral IR to NVPTX's --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_CODEGEN_LOWERING_H
#define OFFLOAD_DRIVER_CUDA_CODEGEN_LOWERING_H

#include "NeutralIR.h"
#include "cuda/PTXImage.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class GlobalValue;
class GlobalVariable;
} // namespace llvm

namespace zep::cuda {

/// A PTX entry, with the functions and variables that it can reach.
struct Entry {
  llvm::Function *Kernel;
  llvm::SmallPtrSet<const llvm::GlobalValue *, 16> Reaches;
};

// Before optimisation.

/// Makes a kernel a PTX entry with the parameters that PTXImage.h describes.
void lowerKernel(llvm::Module &M, const compiler::KernelInfo &Info);

/// Traps before a call of null, which on a GPU may be some code's address.
void guardIndirectCalls(llvm::Module &M);

/// Replaces all Primitives but those that read the LaunchState.
void lowerPrimitives(llvm::Module &M);

// After optimisation, when inlining has shown what is left to do.

std::vector<Entry> findEntries(llvm::Module &M,
                               llvm::ArrayRef<compiler::KernelInfo> Kernels);

/// Replaces the remaining Primitives.
void lowerLaunchState(llvm::Module &M, llvm::MutableArrayRef<Entry> Entries);

/// Moves local variables to dynamic shared memory where PTX would not allow so
/// many static ones. Returns PTXImage::DynamicVariableBytes.
std::vector<uint64_t> placeLocalVariables(llvm::Module &M,
                                          llvm::ArrayRef<Entry> Entries);

/// LLVM 22 prints a 3-vector in an initialiser without its padding, which
/// shifts all that follows it.
void padInitializers(llvm::Module &M);

/// Supplies what NVPTX leaves out of atomic read-modify-write instructions.
void lowerAtomics(llvm::Module &M);

/// The start of dynamic shared memory.
llvm::GlobalVariable *getDynamicShared(llvm::Module &M);

} // namespace zep::cuda

#endif
