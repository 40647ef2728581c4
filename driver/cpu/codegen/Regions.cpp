//===- Regions.cpp - Makes regions that vectorise well --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM vectorises only innermost loops, and does best on loops without
// branches. A barrier may be added wherever the whole group passes together.
// The control flow around that barrier then runs once for the group, outside
// the item loops.
//
//===----------------------------------------------------------------------===//

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "Divergence.h"
#include "LoopAnalyses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Whether the items should run each iteration of \p L together. They should
/// not if each item walks through consecutive memory of its own, or if the loop
/// has an instruction that cannot be vectorised.
bool suitsLockstep(Loop &L, const Divergence &Items,
                   ScalarEvolution &Evolution) {
  constexpr uint64_t CacheLine = 64;
  bool Varies = false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (I.isAtomic() || I.isVolatile() || I.getType()->isVectorTy() ||
          (isa<CallInst>(I) && !isa<IntrinsicInst>(I)))
        return false;
      Varies |= Items.varies(&I);
      Value *Address = getLoadStorePointerOperand(&I);
      if (!Address || !Items.varies(Address))
        continue;
      if (isa<AllocaInst>(Address->stripInBoundsOffsets()))
        return false;
      // An index of 32 bits often hides its step behind an extension.
      SmallVector<const SCEVPredicate *> Assumed;
      if (const SCEVAddRecExpr *Walk =
              Evolution.convertSCEVToAddRecWithPredicates(
                  Evolution.getSCEV(Address), &L, Assumed))
        if (auto *Step =
                dyn_cast<SCEVConstant>(Walk->getStepRecurrence(Evolution)))
          if (Walk->getLoop() == &L && Step->getAPInt().abs().ult(CacheLine) &&
              dependsOn(Address, *Block->getParent(), LocalIdParam))
            return false;
    }
  return Varies;
}

/// Rewrites a counter with a varying start and a uniform step as that start
/// plus a uniform counter. Addresses that come from the counter can then be
/// computed again after a barrier, and LLVM sees that they are consecutive.
void splitCounter(PHINode &Phi, Loop &L, const Divergence &Items) {
  Value *Step = stepOf(Phi, L.getLoopLatch());
  if (!Step || Items.varies(Step) || Phi.getType()->isVectorTy())
    return;
  Value *Start = Phi.getIncomingValueForBlock(L.getLoopPreheader());
  auto *Next =
      cast<Instruction>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  auto *Address = dyn_cast<GetElementPtrInst>(Next);
  if (Items.isDivergent(Next->getParent()) ||
      (Address && !Step->getType()->isIntegerTy(64)))
    return;

  IRBuilder<> B(&Phi);
  PHINode *Counter = B.CreatePHI(Step->getType(), 2);
  Counter->addIncoming(Constant::getNullValue(Step->getType()),
                       L.getLoopPreheader());
  B.SetInsertPoint(Next);
  Counter->addIncoming(B.CreateAdd(Counter, Step), L.getLoopLatch());
  B.SetInsertPoint(L.getHeader()->getFirstNonPHIIt());
  Phi.replaceAllUsesWith(
      Address ? B.CreateGEP(Address->getSourceElementType(), Start, Counter)
              : B.CreateAdd(Start, Counter));
  Phi.eraseFromParent();
}

/// Ends a region at each branch that decides which barrier comes next.
void cutAfterBranches(Function &Item, bool TrustLoads) {
  Divergence Items(Item, TrustLoads);
  PostDominatorTree PostDoms(Item);
  SmallPtrSet<BasicBlock *, 16> WithBarrier;
  for (CallInst *Call : findCalls(Item, Primitive::Barrier))
    WithBarrier.insert(Call->getParent());
  SmallVector<BasicBlock *> Branches;
  for (BasicBlock &Block : Item)
    if (succ_size(&Block) > 1 && !Items.varies(Block.getTerminator()) &&
        any_of(BranchExtent(&Block, PostDoms).Blocks,
               [&](BasicBlock *Each) { return WithBarrier.contains(Each); }))
      Branches.push_back(&Block);
  for (BasicBlock *Branch : Branches)
    for (BasicBlock *Next :
         SmallSetVector<BasicBlock *, 2>(from_range, successors(Branch)))
      addBarrier(SplitBlockPredecessors(Next, Branch, ""));
}

/// Starts a new region wherever two regions meet, so that no code is in both.
void cutAtJoins(Function &Item, bool TrustLoads) {
  Divergence Items(Item, TrustLoads);
  ReversePostOrderTraversal<Function *> Order(&Item);
  SmallPtrSet<BasicBlock *, 16> Cut;
  for (size_t Known = ~size_t(0); Known != Cut.size();) {
    Known = Cut.size();
    // For each block, the block that starts the region in which it ends.
    DenseMap<BasicBlock *, BasicBlock *> Owner;
    auto CutIfShared = [&](BasicBlock *Block) {
      BasicBlock *Found = nullptr;
      for (BasicBlock *Before : predecessors(Block))
        if (BasicBlock *Other = Owner.lookup(Before)) {
          if (Found && Found != Other && !Items.isDivergent(Block) &&
              Cut.insert(Block).second)
            addBarrier(Block);
          Found = Other;
        }
      return Found;
    };
    for (BasicBlock *Block : Order) {
      BasicBlock *Inherited = CutIfShared(Block);
      Owner[Block] = Inherited && !hasBarrier(Block) ? Inherited : Block;
    }
    // The first sweep could not see back edges, whose sources now have an
    // owner.
    for (BasicBlock *Block : Order)
      CutIfShared(Block);
  }
}

} // namespace

void markShortLoops(Function &F) {
  constexpr unsigned MaxTripCount = 32, MaxInstructions = 1024;
  if (!isEntry(F) || !hasCycle(F))
    return;
  LoopAnalyses Analyses(F);
  LLVMContext &Context = F.getContext();
  for (Loop *L : Analyses.Loops.getLoopsInPreorder()) {
    unsigned TripCount = Analyses.Evolution.getSmallConstantTripCount(L),
             Size = 0;
    for (BasicBlock *Block : L->blocks())
      Size += hasBarrier(Block) ? MaxInstructions : Block->size();
    if (L->isInnermost() && TripCount && TripCount <= MaxTripCount &&
        TripCount * Size <= MaxInstructions)
      L->setLoopID(makePostTransformationMetadata(
          Context, nullptr, {},
          MDNode::get(Context,
                      MDString::get(Context, "llvm.loop.unroll.full"))));
  }
}

void runLoopsInLockstep(Function &Item) {
  if (getSchedule(Item) != Schedule::Loops || isForOneItem(Item) ||
      !hasCycle(Item))
    return;
  bool TrustLoads = synchronizes(Item);
  LoopAnalyses Analyses(Item);
  Divergence Items(Item, TrustLoads);
  SmallVector<Loop *> Loops = Analyses.Loops.getLoopsInPreorder();
  erase_if(Loops, [&](Loop *L) {
    return Items.isDivergent(L->getHeader()) || !L->isLoopSimplifyForm();
  });
  for (Loop *L : Loops)
    if (L->isInnermost() && suitsLockstep(*L, Items, Analyses.Evolution))
      addBarrier(L->getHeader());
  for (Loop *L : Loops) {
    if (none_of(L->blocks(), hasBarrier))
      continue;
    Divergence Current(Item, TrustLoads);
    SmallVector<PHINode *> Counters;
    for (PHINode &Phi : L->getHeader()->phis())
      if (Current.varies(&Phi))
        Counters.push_back(&Phi);
    for (PHINode *Phi : Counters)
      splitCounter(*Phi, *L, Current);
  }
}

void cutRegions(Function &Item) {
  if (getSchedule(Item) != Schedule::Loops ||
      findCalls(Item, Primitive::Barrier).empty())
    return;
  cutAfterBranches(Item, /*TrustLoads=*/synchronizes(Item));
  cutAtJoins(Item, /*TrustLoads=*/synchronizes(Item));
}

} // namespace zep::cpu
