//===- Divergence.h - What differs between work items -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_DIVERGENCE_H
#define ZEP_CPU_CODEGEN_DIVERGENCE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class BasicBlock;
class Function;
class PostDominatorTree;
class Value;
} // namespace llvm

namespace zep::cpu {

/// The blocks between a branch and its immediate post-dominator.
struct BranchExtent {
  BranchExtent(llvm::BasicBlock *Branch, const llvm::PostDominatorTree &Tree);

  /// The post-dominator, or null if the paths from the branch never meet.
  llvm::BasicBlock *Join;
  llvm::SmallSetVector<llvm::BasicBlock *, 16> Blocks;
};

/// Finds the values of an item function that may differ between the items of a
/// group, and the blocks that only some items may run. Changes to the function
/// make the answers stale.
class Divergence {
public:
  /// With \p TrustLoads, a plain load from a uniform address counts as uniform,
  /// which it is in a kernel without data races. Branches that \p Branches has
  /// found uniform count as uniform here too.
  Divergence(llvm::Function &Item, bool TrustLoads,
             const Divergence *Branches = nullptr);

  bool varies(const llvm::Value *V) const { return Varying.contains(V); }

  /// Whether some items may run \p Block more often than others.
  bool isDivergent(const llvm::BasicBlock *Block) const {
    return DivergentBlocks.contains(Block);
  }

private:
  llvm::SmallPtrSet<const llvm::Value *, 32> Varying;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> DivergentBlocks;
};

} // namespace zep::cpu

#endif
