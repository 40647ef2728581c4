//===- IRUtils.h - Small helpers for finding and editing IR -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_IRUTILS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_IRUTILS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace offload::link {

inline bool isKernel(const llvm::Function &F) {
  return F.getCallingConv() == llvm::CallingConv::SPIR_KERNEL &&
         !F.isDeclaration();
}

/// Lists the instructions of class \p T, so that the caller may change the
/// module while it goes through them.
template <typename T> llvm::SmallVector<T *> collect(llvm::Module &M) {
  llvm::SmallVector<T *> All;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : llvm::instructions(F))
      if (auto *Wanted = llvm::dyn_cast<T>(&I))
        All.push_back(Wanted);
  return All;
}

/// Erases \p Old, whose uses get \p New. That may be null if there are none.
inline void replace(llvm::Instruction &Old, llvm::Value *New) {
  assert((New || Old.use_empty()) && "a used value needs a replacement");
  if (!Old.use_empty())
    Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// The callee if \p V is a direct call, or else null.
inline llvm::Function *calleeOf(const llvm::Value *V) {
  const auto *Call = llvm::dyn_cast<llvm::CallInst>(V);
  return Call ? Call->getCalledFunction() : nullptr;
}

inline bool isCallTo(const llvm::Value *V, llvm::StringRef Name) {
  return calleeOf(V) && calleeOf(V)->getName() == Name;
}

/// The direct calls of the function \p Name, which need not exist.
llvm::SmallVector<llvm::CallInst *> callsOf(llvm::Module &M,
                                            llvm::StringRef Name);

/// The calls in \p F of functions whose names start with \p Prefix.
llvm::SmallVector<llvm::CallInst *> callsIn(llvm::Function &F,
                                            llvm::StringRef Prefix);

/// Whether \p I is an atomic access with at least acquire ordering.
bool isAcquire(const llvm::Instruction &I);

/// Adds an alloca of \p Size bytes, aligned to 16, to the function of \p B.
llvm::AllocaInst *allocateBytes(llvm::IRBuilderBase &B, uint64_t Size);

/// The allocas of a fixed size in the entry block of \p F.
llvm::SmallVector<llvm::AllocaInst *> variablesOf(llvm::Function &F);

/// Moves the variables of \p F to the start of its entry block. Inlining a call
/// splits its block, so an alloca after a call would leave that block.
void gatherVariables(llvm::Function &F);

/// Turns the allocas of \p F into SSA values where it can, as mem2reg does.
void promoteLocals(llvm::Function &F);

void inlineCall(llvm::CallInst &Call);

/// Inlines each call in \p Caller whose callee is \p Wanted, and then each such
/// call in the inlined code. No wanted function may be recursive.
void inlineInto(llvm::Function &Caller,
                llvm::function_ref<bool(llvm::Function *)> Wanted);

} // namespace offload::link

#endif
