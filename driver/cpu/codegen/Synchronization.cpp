//===- Synchronization.cpp - Chooses how each kernel runs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"
#include "Divergence.h"
#include "Kernel.h"
#include "LoopAnalyses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace zep::cpu {
namespace {

using FunctionSet = CallGraph::FunctionSet;

/// Inlining into one entry stops after this many instructions. Beyond that,
/// fibers save more compile time than loops are likely to save run time.
constexpr unsigned InlineBudget = 20000;

/// Returns the functions in which an item may wait for another item.
FunctionSet findWaiting(Module &M, const CallGraph &Calls) {
  return Calls.reaching({findPrimitive(M, Primitive::Barrier),
                         findPrimitive(M, Primitive::SubgroupActive),
                         findPrimitive(M, Primitive::SubgroupBarrier),
                         findPrimitive(M, Primitive::SubgroupShuffle),
                         findPrimitive(M, Primitive::SubgroupBallot),
                         findService(M, Service::Yield)});
}

/// Whether \p I gives the same result in each iteration of \p L until another
/// item writes to memory.
bool polls(Instruction &I, const Loop &L) {
  if (!(I.isAtomic() || I.isVolatile()) || !L.hasLoopInvariantOperands(&I))
    return false;
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return !Update || match(Update->getValOperand(), PatternMatch::m_Zero()) ||
         is_contained(
             {AtomicRMWInst::Xchg, AtomicRMWInst::Or, AtomicRMWInst::And},
             Update->getOperation());
}

/// Whether the control flow of \p L depends on a value that the loop polls.
bool isSpinLoop(const Loop &L, const Function *Barrier) {
  SmallSetVector<Instruction *, 16> Deciding;
  for (BasicBlock *Block : L.blocks()) {
    for (Instruction &I : *Block) {
      // A lock-free update retries with a new value, and so makes progress
      // alone. A loop with a barrier already lets other items run.
      auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
      if ((Swap && !L.isLoopInvariant(Swap->getCompareOperand())) ||
          isCallTo(I, Barrier))
        return false;
    }
    Deciding.insert(Block->getTerminator());
  }
  for (size_t I = 0; I < Deciding.size(); ++I) {
    if (polls(*Deciding[I], L))
      return true;
    for (Value *Operand : Deciding[I]->operands())
      if (!L.isLoopInvariant(Operand))
        Deciding.insert(cast<Instruction>(Operand));
  }
  return false;
}

Schedule chooseSchedule(Function &Item, const FunctionSet &Waiting) {
  // An item array cannot hold a variable whose size is unknown.
  for (Instruction &I : instructions(Item))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      if (!Alloca->isStaticAlloca())
        return Schedule::Fibers;
  if (!Waiting.contains(&Item))
    return Schedule::Loops;

  Module &M = *Item.getParent();
  Divergence Items(Item, /*TrustLoads=*/true);
  bool Divergent = false, Subgroups = false;
  for (CallInst *Call : callsOf(Item, Waiting)) {
    Function *Callee = Call->getCalledFunction();
    if (!Callee || !Callee->isDeclaration() ||
        Callee == findService(M, Service::Yield))
      return Schedule::Fibers;
    Divergent |= Items.isDivergent(Call->getParent());
    Subgroups |= Callee != findPrimitive(M, Primitive::Barrier);
  }
  if (!Divergent)
    return Schedule::Loops;
  return Subgroups ? Schedule::Fibers : Schedule::Steps;
}

} // namespace

void dropRestrict(Module &M) {
  for (Function *F : findWaiting(M, CallGraph(M)))
    if (F)
      for (Argument &Param : F->args())
        Param.removeAttr(Attribute::NoAlias);
}

void inlineSynchronization(Module &M) {
  CallGraph Calls(M);
  FunctionSet Waiting = findWaiting(M, Calls);
  for (Function *Entry : findEntries(M)) {
    if (any_of(Calls.reachedFrom(Entry), [&](Function *F) {
          return Waiting.contains(F) && (!F || Calls.isRecursive(F));
        }))
      continue;
    SmallVector<CallInst *> Work = callsOf(*Entry, Waiting);
    for (unsigned Spent = 0; !Work.empty() && Spent < InlineBudget;) {
      CallInst *Call = Work.pop_back_val();
      Spent += Call->getCalledFunction()->getInstructionCount();
      InlineFunctionInfo Inlined;
      if (InlineFunction(*Call, Inlined).isSuccess())
        for (CallBase *Inner : Inlined.InlinedCallSites)
          if (Inner->getCalledFunction() &&
              Waiting.contains(Inner->getCalledFunction()))
            Work.push_back(cast<CallInst>(Inner));
    }
  }
}

void yieldInSpinLoops(Function &F) {
  if (none_of(instructions(F),
              [](Instruction &I) { return I.isAtomic() || I.isVolatile(); }))
    return;
  LoopAnalyses Analyses(F);
  for (Loop *L : Analyses.Loops.getLoopsInPreorder()) {
    // A counted loop waits for nothing, even if it takes a lock in an inner
    // one.
    if (!isSpinLoop(*L, findPrimitive(*F.getParent(), Primitive::Barrier)) ||
        Analyses.Evolution.hasLoopInvariantBackedgeTakenCount(L))
      continue;
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    for (BasicBlock *Latch : Latches) {
      IRBuilder<> B(Latch->getTerminator());
      callService(B, Service::Yield);
    }
  }
}

void rejoinAfterTraps(Function &Item) {
  if (!isEntry(Item))
    return;
  for (BasicBlock *Trap : to_vector(make_pointer_range(Item))) {
    if (!isa<UnreachableInst>(Trap->getTerminator()) ||
        !isCallTo(Trap->front(), findService(*Item.getParent(), Service::Fail)))
      continue;
    for (BasicBlock *Before :
         SmallSetVector<BasicBlock *, 4>(from_range, predecessors(Trap))) {
      BasicBlock *Other = nullptr;
      for (BasicBlock *Next : successors(Before))
        if (Next != Trap)
          Other = Next;
      if (!Other)
        continue;
      IRBuilder<> B(BasicBlock::Create(Item.getContext(), "trap", &Item));
      B.Insert(Trap->front().clone());
      B.CreateBr(Other);
      for (PHINode &Phi : Other->phis())
        Phi.addIncoming(Phi.getIncomingValueForBlock(Before),
                        B.GetInsertBlock());
      Before->getTerminator()->replaceSuccessorWith(Trap, B.GetInsertBlock());
    }
  }
  EliminateUnreachableBlocks(Item);
}

void chooseSchedules(Module &M) {
  FunctionSet Waiting = findWaiting(M, CallGraph(M));
  Function *Active = findPrimitive(M, Primitive::SubgroupActive);
  for (Function *Entry : findEntries(M)) {
    setSchedule(*Entry, chooseSchedule(*Entry, Waiting));
    if (any_of(callsOf(*Entry, Waiting),
               [&](CallInst *Call) { return !isCallTo(*Call, Active); }))
      Entry->addFnAttr(SynchronizesAttribute);
  }
}

} // namespace zep::cpu
