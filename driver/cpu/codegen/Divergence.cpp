//===- Divergence.cpp - What differs between work items -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Divergence.h"

#include "Kernel.h"

#include "llvm/Analysis/PostDominators.h"

using namespace llvm;

namespace zep::cpu {

BranchExtent::BranchExtent(BasicBlock *Branch, const PostDominatorTree &Tree)
    : Join(Tree.getNode(Branch)->getIDom()->getBlock()) {
  auto AddSuccessors = [&](BasicBlock *Block) {
    for (BasicBlock *Next : successors(Block))
      if (Next != Join)
        Blocks.insert(Next);
  };
  AddSuccessors(Branch);
  for (size_t I = 0; I < Blocks.size(); ++I)
    AddSuccessors(Blocks[I]);
}

/// Whether \p I may differ between items even if its operands do not.
static bool isSource(const Instruction &I, bool TrustLoads) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return !isGroupConstant(I) && !(TrustLoads && Load->isSimple());
  return isa<AllocaInst>(I) || I.mayReadOrWriteMemory();
}

Divergence::Divergence(Function &Item, bool TrustLoads,
                       const Divergence *Branches) {
  assert(Item.arg_size() == LinearIdParam + 1 && "this is an item function");
  SmallVector<Value *> Work;
  auto Mark = [&](Value *V) {
    if (Varying.insert(V).second)
      Work.push_back(V);
  };
  for (unsigned Dim = 0; Dim < 3; ++Dim)
    Mark(Item.getArg(LocalIdParam + Dim));
  Mark(Item.getArg(LinearIdParam));
  for (Instruction &I : instructions(Item))
    if (isSource(I, TrustLoads))
      Mark(&I);

  PostDominatorTree PostDoms(Item);
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    for (User *U : V->users())
      Mark(U);
    auto *Branch = dyn_cast<Instruction>(V);
    if (!Branch || !Branch->isTerminator() || Branch->getNumSuccessors() < 2 ||
        (Branches && !Branches->varies(Branch)))
      continue;

    // The items diverge at this branch, and meet again at the join. Every value
    // in between counts as varying, since only some items compute it.
    BranchExtent Extent(Branch->getParent(), PostDoms);
    if (Extent.Join)
      for (PHINode &Phi : Extent.Join->phis())
        if (!Phi.hasConstantValue())
          Mark(&Phi);
    for (BasicBlock *Block : Extent.Blocks)
      if (DivergentBlocks.insert(Block).second)
        for (Instruction &I : *Block)
          Mark(&I);
  }
}

} // namespace zep::cpu
