//===- Divergence.cpp - What differs between work items -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Divergence.h"

#include "ItemCode.h"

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

static bool isSource(const Instruction &I, bool TrustLoads) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return !isGroupConstant(I) && !(TrustLoads && Load->isSimple());
  return isa<AllocaInst>(I) || I.mayReadOrWriteMemory();
}

Divergence::Divergence(Function &Item, bool TrustLoads,
                       const Divergence *Branches) {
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

    // Items part at this branch and meet again at the join. What they compute
    // on the way varies, if only by who computes it.
    BranchExtent Extent(Branch->getParent(), PostDoms);
    if (Extent.Join)
      for (PHINode &Phi : Extent.Join->phis())
        if (!Phi.hasConstantValue())
          Mark(&Phi);
    for (BasicBlock *Block : Extent.Blocks)
      if (Partial.insert(Block).second)
        for (Instruction &I : *Block)
          Mark(&I);
  }
}

} // namespace zep::cpu
