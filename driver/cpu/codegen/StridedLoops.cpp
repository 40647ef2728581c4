//===- StridedLoops.cpp - Takes a grid-stride loop turn by turn -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An item that ran such a loop to its end would use a little of each cache line
// that it touches. A group that takes each turn together walks memory in order.
//
//===----------------------------------------------------------------------===//

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "Divergence.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Whether \p I steps an item's index, in each turn of \p L, by an amount that
/// comes from the grid's shape. The index may change width on its way round.
bool isGridStride(Instruction &I, Loop &L) {
  // The step's arithmetic may not have been hoisted yet.
  auto IsInvariant = [&](Value *V) {
    return none_of(inputsOf(V), [&](Value *Input) {
      return isa<PHINode, LoadInst>(Input) && !L.isLoopInvariant(Input);
    });
  };
  if (I.getOpcode() != Instruction::Add)
    return false;
  Function &Item = *I.getFunction();
  Value *Index = I.getOperand(0), *Step = I.getOperand(1);
  if (IsInvariant(Index))
    std::swap(Index, Step);
  if (!IsInvariant(Step) || IsInvariant(Index))
    return false;
  return dependsOn(Step, Item, GroupParam) &&
         !dependsOn(Step, Item, LocalIdParam) &&
         dependsOn(Index, Item, LocalIdParam) && inputsOf(Index).contains(&I);
}

/// The last block before \p L that the whole group passes, if \p L has the
/// plain form that shareTurns needs: one test at its end, and at most one
/// before it.
BasicBlock *findGate(Loop &L, const Divergence &Items) {
  if (L.getExitingBlock() != L.getLoopLatch() ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    return nullptr;
  BasicBlock *Preheader = L.getLoopPreheader();
  if (!Items.isPartial(Preheader))
    return Preheader;
  BasicBlock *Gate = Preheader->getSinglePredecessor();
  bool Fits = Gate && !Items.isPartial(Gate) &&
              isa<BranchInst>(Gate->getTerminator()) &&
              all_of(drop_end(*Preheader), [](Instruction &I) {
                return isSafeToSpeculativelyExecute(&I);
              });
  return Fits ? Gate : nullptr;
}

/// The grid-stride loops whose number of turns differs between items.
struct StridedLoops {
  StridedLoops(Function &Item, bool TrustLoads)
      : Dominators(Item), Loops(Dominators) {
    Divergence Items(Item, TrustLoads);
    for (BasicBlock &Block : Item)
      if (Loop *L = Loops.getLoopFor(&Block);
          L && L->isLoopSimplifyForm() && Items.isPartial(L->getHeader()) &&
          any_of(Block, [&](Instruction &I) { return isGridStride(I, *L); }))
        Gates[L] = findGate(*L, Items);
  }

  DominatorTree Dominators;
  LoopInfo Loops;
  MapVector<Loop *, BasicBlock *> Gates;
};

/// Whether \p From goes on to \p To.
Value *leadsTo(BasicBlock *From, BasicBlock *To) {
  auto *Branch = cast<BranchInst>(From->getTerminator());
  if (Branch->isUnconditional())
    return ConstantInt::getTrue(From->getContext());
  return Branch->getSuccessor(0) == To
             ? Branch->getCondition()
             : IRBuilder<>(Branch).CreateNot(Branch->getCondition());
}

/// SYCL's loop over a rounded range resets its index as it ends. A next turn
/// never sees that, so the index is a plain counter.
void dropResets(Loop &L) {
  auto *Back = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  bool RepeatsIfTrue = Back->getSuccessor(0) == L.getHeader();
  for (PHINode &Phi : L.getHeader()->phis())
    if (auto *Choice = dyn_cast<SelectInst>(
            Phi.getIncomingValueForBlock(Back->getParent()));
        Choice && Choice->getCondition() == Back->getCondition())
      Phi.setIncomingValueForBlock(Back->getParent(),
                                   RepeatsIfTrue ? Choice->getTrueValue()
                                                 : Choice->getFalseValue());
}

/// Makes \p L, which is in LCSSA form, a loop of the whole group:
///
///   do { if (Active) Active = turn(); } while (any item is Active);
void shareTurns(Loop &L, BasicBlock *Gate) {
  BasicBlock *Preheader = L.getLoopPreheader(), *Header = L.getHeader();
  BasicBlock *Latch = L.getLoopLatch(), *Exit = L.getExitBlock();
  Function &Item = *Gate->getParent();
  dropResets(L);
  if (Gate != Preheader)
    for (Instruction &I : make_early_inc_range(drop_end(*Preheader))) {
      I.dropUBImplyingAttrsAndMetadata();
      I.moveBefore(Gate->getTerminator()->getIterator());
    }
  Value *Enters = leadsTo(Gate, Preheader), *Repeats = leadsTo(Latch, Header);

  // The branches that led into the loop now follow it, and lead to its exit.
  BasicBlock *After = Gate->splitBasicBlock(Gate->getTerminator());
  if (Gate == Preheader)
    Preheader = After;
  Preheader->getTerminator()->setSuccessor(0, Exit);
  Exit->replacePhiUsesWith(Latch, Preheader);

  BasicBlock *Turn = BasicBlock::Create(Item.getContext(), "turn", &Item);
  BasicBlock *Meet = BasicBlock::Create(Item.getContext(), "turn.end", &Item);
  Gate->getTerminator()->setSuccessor(0, Turn);
  ReplaceInstWithInst(Latch->getTerminator(), BranchInst::Create(Meet));
  IRBuilder<> Start(Turn), End(Meet);
  auto Merge = [&](Value *Skipped, Value *Taken) {
    PHINode *Merged = End.CreatePHI(Taken->getType(), 2);
    Merged->addIncoming(Skipped, Turn);
    Merged->addIncoming(Taken, Latch);
    return Merged;
  };
  auto Carry = [&](Value *First, Value *Next) {
    PHINode *Phi = Start.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Gate);
    Phi->addIncoming(Merge(Phi, Next), Meet);
    return Phi;
  };

  // An item that is done keeps its values, but for counters: those stay simple,
  // so that addresses are seen to be consecutive.
  SmallVector<Instruction *> Counters;
  SmallDenseMap<Value *, PHINode *> Keepers;
  for (PHINode &Phi : make_early_inc_range(Header->phis())) {
    Value *Next = Phi.getIncomingValueForBlock(Latch);
    Value *Step = stepOf(Phi, Latch);
    if (Step && L.isLoopInvariant(Step)) {
      Next = Counters.emplace_back(cast<Instruction>(Next)->clone());
    } else {
      Keepers[Next] = &Phi;
      Next = Merge(&Phi, Next);
    }
    Phi.setIncomingValueForBlock(Latch, Next);
    Phi.replaceIncomingBlockWith(Latch, Meet);
    Phi.replaceIncomingBlockWith(Preheader, Gate);
  }
  Turn->splice(Turn->end(), Header, Header->begin(),
               Header->getFirstNonPHIIt());
  for (PHINode &Phi : Exit->phis()) {
    Value *Result = Phi.getIncomingValue(0);
    PHINode *&Keeper = Keepers[Result];
    if (!Keeper)
      Keeper = Carry(PoisonValue::get(Result->getType()), Result);
    Phi.setIncomingValue(0, Keeper->getIncomingValueForBlock(Meet));
  }
  PHINode *Active = Carry(Enters, Repeats);
  Start.CreateCondBr(Active, Header, Meet);

  Module &M = *Item.getParent();
  End.CreateCall(
      M.getOrInsertFunction(VoteName, End.getVoidTy(), End.getInt1Ty()),
      Active->getIncomingValueForBlock(Meet));
  End.CreateCall(barrierOf(Item));
  for (Instruction *Counter : Counters)
    End.Insert(Counter)->dropPoisonGeneratingFlags();
  CallInst *Any =
      End.CreateCall(M.getOrInsertFunction(TallyName, End.getInt1Ty()));
  // So that it counts as the same for all items.
  Any->setDoesNotAccessMemory();
  End.CreateCondBr(Any, Turn, After);
}

} // namespace

bool interleaveStridedLoops(Function &Item) {
  if (!hasCycle(Item))
    return false;
  StridedLoops Strided(Item, /*TrustLoads=*/false);
  if (!is_contained(make_second_range(Strided.Gates), nullptr))
    return false;
  // On the way back, so that a loop of one turn pays nothing.
  for (Loop *L : make_first_range(Strided.Gates))
    addBarrier(SplitBlockPredecessors(L->getHeader(), L->getLoopLatch(), ""));
  return true;
}

void shareStridedLoops(Function &Item, bool TrustLoads) {
  StridedLoops Strided(Item, TrustLoads);
  Strided.Gates.remove_if([](auto &Entry) { return !Entry.second; });
  for (Loop *L : make_first_range(Strided.Gates))
    formLCSSARecursively(*L, Strided.Dominators, &Strided.Loops, nullptr);
  for (auto [L, Gate] : Strided.Gates)
    shareTurns(*L, Gate);
}

} // namespace zep::cpu
