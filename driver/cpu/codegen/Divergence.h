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

/// The blocks between a branch and the first that all its ways lead to.
struct BranchExtent {
  BranchExtent(llvm::BasicBlock *Branch, const llvm::PostDominatorTree &Tree);

  llvm::BasicBlock *Join; ///< Null if the ways never meet.
  llvm::SmallSetVector<llvm::BasicBlock *, 16> Blocks;
};

/// Proves values and blocks of an item function the same for a whole group. It
/// knows the function as it was when constructed.
class Divergence {
public:
  /// With \p TrustLoads, plain loads from one address count as equal, as they
  /// are in a kernel without data races. So do the branches that \p Branches
  /// has proved uniform.
  Divergence(llvm::Function &Item, bool TrustLoads,
             const Divergence *Branches = nullptr);

  bool varies(const llvm::Value *V) const { return Varying.contains(V); }

  /// Whether some items may run \p Block more often than others.
  bool isPartial(const llvm::BasicBlock *Block) const {
    return Partial.contains(Block);
  }

private:
  llvm::SmallPtrSet<const llvm::Value *, 32> Varying;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Partial;
};

} // namespace zep::cpu

#endif
