//===- ResumableKernel.h - A kernel that can stop and resume ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_RESUMABLEKERNEL_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_RESUMABLEKERNEL_H

#include "llvm/IR/IRBuilder.h"

namespace offload::link {

/// Cuts a kernel's body at given calls, its *stops*, so that the owner can add
/// blocks that run between a stop and the code after it. A variable holds the
/// *place* at which a thread resumes: 0 for the start, and N after the Nth
/// stop.
///
/// While this object lives, values that outlive their block are kept on the
/// stack, so the owner may add any edges. The destructor restores SSA form.
class ResumableKernel {
public:
  /// Leaves each of \p Stops last in a block that lacks its terminator.
  ResumableKernel(llvm::Function &Kernel,
                  llvm::ArrayRef<llvm::CallInst *> Stops);
  ResumableKernel(const ResumableKernel &) = delete;
  ResumableKernel &operator=(const ResumableKernel &) = delete;
  /// The owner must have given every block a terminator by now.
  ~ResumableKernel();

  llvm::BasicBlock *addBlock(const llvm::Twine &Name) const {
    return llvm::BasicBlock::Create(Kernel.getContext(), Name, &Kernel);
  }

  void setPlace(llvm::IRBuilderBase &B, unsigned Number) const {
    assert(Number < Targets.size() && "there is no such stop");
    B.CreateStore(B.getInt32(Number), Place);
  }
  llvm::Value *getPlace(llvm::IRBuilderBase &B) const {
    return B.CreateLoad(B.getInt32Ty(), Place);
  }

  /// Ends the block of \p B with a jump to the current place.
  void resume(llvm::IRBuilderBase &B) const;

  /// The entry block, and the blocks that returned. All lack their terminators.
  llvm::BasicBlock *Entry;
  llvm::SmallVector<llvm::BasicBlock *> Ends;

private:
  void demoteValues();

  llvm::Function &Kernel;
  /// The block at which each place resumes.
  llvm::SmallVector<llvm::BasicBlock *> Targets;
  llvm::AllocaInst *Place;
};

} // namespace offload::link

#endif
