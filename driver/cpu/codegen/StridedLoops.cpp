//===- StridedLoops.cpp - Runs grid-stride loops in memory order ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *grid-stride loop* starts at an item's own index, and steps by the size of
// the group or the grid. If each item ran such a loop to its end, it would use
// only a little of each cache line that it touches. A group that runs each
// iteration together walks memory in order.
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

/// Whether \p I advances an item's index in each iteration of \p L, by an
/// amount that comes from the shape of the grid. The index may be extended or
/// truncated along the loop.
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

/// Returns the last block before \p L that the whole group passes, or null
/// unless \p L has the plain form that makeLoopUniform needs: one exit test at
/// its end, and at most one test before it.
BasicBlock *findUniformEntry(Loop &L, const Divergence &Items) {
  if (L.getExitingBlock() != L.getLoopLatch() ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    return nullptr;
  BasicBlock *Preheader = L.getLoopPreheader();
  if (!Items.isDivergent(Preheader))
    return Preheader;
  BasicBlock *Before = Preheader->getSinglePredecessor();
  bool Fits = Before && !Items.isDivergent(Before) &&
              isa<BranchInst>(Before->getTerminator()) &&
              all_of(drop_end(*Preheader), [](Instruction &I) {
                return isSafeToSpeculativelyExecute(&I);
              });
  return Fits ? Before : nullptr;
}

/// Finds the grid-stride loops whose trip count differs between items.
struct StridedLoops {
  StridedLoops(Function &Item, bool TrustLoads)
      : Dominators(Item), Loops(Dominators) {
    Divergence Items(Item, TrustLoads);
    for (BasicBlock &Block : Item)
      if (Loop *L = Loops.getLoopFor(&Block);
          L && L->isLoopSimplifyForm() && Items.isDivergent(L->getHeader()) &&
          any_of(Block, [&](Instruction &I) { return isGridStride(I, *L); }))
        UniformEntries[L] = findUniformEntry(*L, Items);
  }

  DominatorTree Dominators;
  LoopInfo Loops;
  /// For each such loop, the result of findUniformEntry.
  MapVector<Loop *, BasicBlock *> UniformEntries;
};

/// Returns the condition under which \p From branches to \p To.
Value *leadsTo(BasicBlock *From, BasicBlock *To) {
  auto *Branch = cast<BranchInst>(From->getTerminator());
  if (Branch->isUnconditional())
    return ConstantInt::getTrue(From->getContext());
  return Branch->getSuccessor(0) == To
             ? Branch->getCondition()
             : IRBuilder<>(Branch).CreateNot(Branch->getCondition());
}

/// SYCL's loop over a rounded range resets its index as it exits. No later
/// iteration sees the reset, so drop it, which leaves a plain counter.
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
///   do { if (Active) Active = body(); } while (any item is Active);
void makeLoopUniform(Loop &L, BasicBlock *Before) {
  BasicBlock *Preheader = L.getLoopPreheader(), *Header = L.getHeader();
  BasicBlock *Latch = L.getLoopLatch(), *Exit = L.getExitBlock();
  assert(Preheader && Latch && Exit && "the loop has a plain form");
  Function &Item = *Before->getParent();
  dropResets(L);
  if (Before != Preheader)
    for (Instruction &I : make_early_inc_range(drop_end(*Preheader))) {
      I.dropUBImplyingAttrsAndMetadata();
      I.moveBefore(Before->getTerminator()->getIterator());
    }
  Value *Enters = leadsTo(Before, Preheader), *Repeats = leadsTo(Latch, Header);

  // The branches that led into the loop now follow it, and lead to its exit.
  BasicBlock *After = Before->splitBasicBlock(Before->getTerminator());
  if (Before == Preheader)
    Preheader = After;
  Preheader->getTerminator()->setSuccessor(0, Exit);
  Exit->replacePhiUsesWith(Latch, Preheader);

  BasicBlock *NewHeader =
      BasicBlock::Create(Item.getContext(), "iteration", &Item);
  BasicBlock *NewLatch =
      BasicBlock::Create(Item.getContext(), "iteration.end", &Item);
  Before->getTerminator()->setSuccessor(0, NewHeader);
  ReplaceInstWithInst(Latch->getTerminator(), BranchInst::Create(NewLatch));
  IRBuilder<> Start(NewHeader), End(NewLatch);
  auto Merge = [&](Value *Skipped, Value *Taken) {
    PHINode *Merged = End.CreatePHI(Taken->getType(), 2);
    Merged->addIncoming(Skipped, NewHeader);
    Merged->addIncoming(Taken, Latch);
    return Merged;
  };
  auto Carry = [&](Value *First, Value *Next) {
    PHINode *Phi = Start.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Before);
    Phi->addIncoming(Merge(Phi, Next), NewLatch);
    return Phi;
  };

  // An item that is done keeps the values of its phis. Counters are the
  // exception: they go on counting, so that LLVM still sees consecutive
  // addresses.
  SmallVector<Instruction *> Counters;
  SmallDenseMap<Value *, PHINode *> CarriedBy;
  for (PHINode &Phi : make_early_inc_range(Header->phis())) {
    Value *Next = Phi.getIncomingValueForBlock(Latch);
    Value *Step = stepOf(Phi, Latch);
    if (Step && L.isLoopInvariant(Step)) {
      Next = Counters.emplace_back(cast<Instruction>(Next)->clone());
    } else {
      CarriedBy[Next] = &Phi;
      Next = Merge(&Phi, Next);
    }
    Phi.setIncomingValueForBlock(Latch, Next);
    Phi.replaceIncomingBlockWith(Latch, NewLatch);
    Phi.replaceIncomingBlockWith(Preheader, Before);
  }
  NewHeader->splice(NewHeader->end(), Header, Header->begin(),
                    Header->getFirstNonPHIIt());
  for (PHINode &Phi : Exit->phis()) {
    Value *Result = Phi.getIncomingValue(0);
    PHINode *&Carrier = CarriedBy[Result];
    if (!Carrier)
      Carrier = Carry(PoisonValue::get(Result->getType()), Result);
    Phi.setIncomingValue(0, Carrier->getIncomingValueForBlock(NewLatch));
  }
  PHINode *Active = Carry(Enters, Repeats);
  Start.CreateCondBr(Active, Header, NewLatch);

  Module &M = *Item.getParent();
  End.CreateCall(
      M.getOrInsertFunction(VoteName, End.getVoidTy(), End.getInt1Ty()),
      Active->getIncomingValueForBlock(NewLatch));
  End.CreateCall(barrierOf(Item));
  for (Instruction *Counter : Counters)
    End.Insert(Counter)->dropPoisonGeneratingFlags();
  CallInst *Any =
      End.CreateCall(M.getOrInsertFunction(TallyName, End.getInt1Ty()));
  // Divergence takes a call without effects or operands to be uniform.
  Any->setDoesNotAccessMemory();
  End.CreateCondBr(Any, NewHeader, After);
}

} // namespace

void interleaveStridedLoops(Function &Item) {
  if (getSchedule(Item) != Schedule::Loops || synchronizes(Item) ||
      !findCalls(Item, Primitive::SubgroupActive).empty() || !hasCycle(Item))
    return;
  StridedLoops Strided(Item, /*TrustLoads=*/false);
  if (!is_contained(make_second_range(Strided.UniformEntries), nullptr))
    return;
  // The barrier is on the back edge, so a loop that runs once pays nothing.
  for (Loop *L : make_first_range(Strided.UniformEntries))
    addBarrier(SplitBlockPredecessors(L->getHeader(), L->getLoopLatch(), ""));
  setSchedule(Item, Schedule::Steps);
}

void shareStridedLoops(Function &Item) {
  if (getSchedule(Item) != Schedule::Loops || !hasCycle(Item))
    return;
  StridedLoops Strided(Item, /*TrustLoads=*/synchronizes(Item));
  Strided.UniformEntries.remove_if([](auto &Entry) { return !Entry.second; });
  for (Loop *L : make_first_range(Strided.UniformEntries))
    formLCSSARecursively(*L, Strided.Dominators, &Strided.Loops, nullptr);
  for (auto [L, Before] : Strided.UniformEntries)
    makeLoopUniform(*L, Before);
}

} // namespace zep::cpu
