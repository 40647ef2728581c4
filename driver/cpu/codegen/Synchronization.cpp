//===- Synchronization.cpp - Chooses between loops and fibers -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CallGraph.h"
#include "Divergence.h"
#include "Stages.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace zep::cpu {
namespace {

using compiler::findPrimitive;
using FunctionSet = CallGraph::FunctionSet;

/// Past this many inlined instructions, fibers save more in compile time than
/// loops are likely to in run time.
constexpr unsigned InlineBudget = 20000;

/// The functions in which an item may wait for another.
FunctionSet findWaiting(Module &M, const CallGraph &Calls) {
  return Calls.reaching({findPrimitive(M, Primitive::Barrier),
                         findPrimitive(M, Primitive::SubgroupActive),
                         findPrimitive(M, Primitive::SubgroupBarrier),
                         findPrimitive(M, Primitive::SubgroupShuffle),
                         findPrimitive(M, Primitive::SubgroupBallot),
                         findService(M, Service::Yield)});
}

SmallVector<CallInst *> callsOf(Function &F, const FunctionSet &Callees) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Callees.contains(Call->getCalledFunction()))
        Calls.push_back(Call);
  return Calls;
}

/// Whether \p I gives the same answer in each turn of \p L, until another item
/// writes.
bool polls(Instruction &I, const Loop &L) {
  if (!(I.isAtomic() || I.isVolatile()) || !L.hasLoopInvariantOperands(&I))
    return false;
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return !Update || match(Update->getValOperand(), PatternMatch::m_Zero()) ||
         is_contained(
             {AtomicRMWInst::Xchg, AtomicRMWInst::Or, AtomicRMWInst::And},
             Update->getOperation());
}

bool isSpinLoop(const Loop &L, const Function *Barrier) {
  SmallSetVector<Instruction *, 16> Deciding;
  for (BasicBlock *Block : L.blocks()) {
    for (Instruction &I : *Block) {
      // A lock-free update retries with a new value, and needs nobody's help.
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

/// Gives each branch to a trap an edge, never taken, to where the other items
/// go. Otherwise all that follows an assertion would seem to be divergent.
void rejoinAfterTraps(Function &Item) {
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

Schedule chooseSchedule(Function &Item, const FunctionSet &Waiting) {
  for (Instruction &I : instructions(Item))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      if (!Alloca->isStaticAlloca())
        return Schedule::Fibers;
  if (!Waiting.contains(&Item))
    return interleaveStridedLoops(Item) ? Schedule::Steps : Schedule::Loops;

  Module &M = *Item.getParent();
  Divergence Items(Item, /*TrustLoads=*/true);
  bool Partial = false, Subgroups = false;
  for (CallInst *Call : callsOf(Item, Waiting)) {
    Function *Callee = Call->getCalledFunction();
    if (!Callee || !Callee->isDeclaration() ||
        Callee == findService(M, Service::Yield))
      return Schedule::Fibers;
    Partial |= Items.isPartial(Call->getParent());
    Subgroups |= Callee != findPrimitive(M, Primitive::Barrier);
  }
  if (!Partial)
    return Schedule::Loops;
  return Subgroups ? Schedule::Fibers : Schedule::Steps;
}

/// Appends in post-order, with a loop's exits ahead of all of the loop.
void orderBlocks(BasicBlock *Entry, const LoopInfo &Loops,
                 SmallVectorImpl<BasicBlock *> &Order) {
  SmallPtrSet<BasicBlock *, 32> Seen;
  SmallVector<std::pair<BasicBlock *, bool>> Stack{{Entry, false}};
  while (!Stack.empty()) {
    auto [Block, Finished] = Stack.pop_back_val();
    if (Finished)
      Order.push_back(Block);
    if (!Seen.insert(Block).second)
      continue;
    Stack.emplace_back(Block, true);
    SmallVector<BasicBlock *> Next(successors(Block));
    if (Loops.isLoopHeader(Block))
      Loops.getLoopFor(Block)->getExitBlocks(Next);
    for (BasicBlock *Each : Next)
      Stack.emplace_back(Each, false);
  }
}

/// In code that may spin, lets lanes keep in lock step wherever one of them may
/// signal to another.
void markSteps(Module &M) {
  for (Function *F : CallGraph(M).reaching(findService(M, Service::Yield))) {
    if (!F)
      continue;
    for (Instruction *I : to_vector(make_pointer_range(instructions(*F)))) {
      auto *Call = dyn_cast<CallInst>(I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (I->isAtomic() || I->isVolatile() ||
          (Call && !(Callee && Callee->isDeclaration()) &&
           Call->mayWriteToMemory())) {
        IRBuilder<> B(I);
        callService(B, Service::Step, B.getInt32(0));
      }
    }
  }
}

/// Numbers the places where lanes ask who is with them, or keep in step. A loop
/// with one gets another at its end, so that no lane starts the next turn
/// early.
/// \p Asking are those of \p Converging that converge in any mode.
void numberSites(Function &F, const FunctionSet &Converging,
                 const FunctionSet &Asking, uint32_t &Site) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<BasicBlock *> Order;
  orderBlocks(&F.getEntryBlock(), Loops, Order);
  /// With whether lanes ask in it.
  SmallDenseMap<Loop *, bool> Held;
  for (CallInst *Call : callsOf(F, Converging))
    for (Loop *L = Loops.getLoopFor(Call->getParent()); L;
         L = L->getParentLoop())
      Held[L] |= Asking.contains(Call->getCalledFunction());

  for (BasicBlock *Block : reverse(Order)) {
    for (Instruction *I : to_vector(make_pointer_range(*Block))) {
      auto *Call = dyn_cast<CallInst>(I);
      if (!Call || !Converging.contains(Call->getCalledFunction()))
        continue;
      IRBuilder<> B(Call);
      Value *Number = B.getInt32(Site++);
      if (isCallTo(*Call, findService(*F.getParent(), Service::Step))) {
        Call->setArgOperand(0, Number);
        continue;
      }
      if (isCallTo(*Call,
                   findPrimitive(*F.getParent(), Primitive::SubgroupActive))) {
        replaceCall(Call, [&](IRBuilderBase &At) {
          return callService(At, Service::Converge, Number);
        });
        continue;
      }
      callService(B, Service::Enter, Number);
      B.SetInsertPoint(Call->getNextNode());
      callService(B, Service::Leave);
    }
    bool EndsTurn = false, Asks = false;
    for (auto [L, AsksInside] : Held)
      if (L->contains(Block) && L->isLoopLatch(Block)) {
        EndsTurn = true;
        Asks |= AsksInside;
      }
    if (EndsTurn) {
      IRBuilder<> B(Block->getTerminator());
      callService(B, Asks ? Service::Converge : Service::Step,
                  B.getInt32(Site++));
    }
  }
}

} // namespace

void prepareSynchronization(Module &M) {
  for (Function *F : findWaiting(M, CallGraph(M)))
    if (F)
      for (Argument &Param : F->args())
        Param.removeAttr(Attribute::NoAlias);
}

void inlineSynchronization(Module &M, ArrayRef<Kernel> Kernels) {
  CallGraph Calls(M);
  FunctionSet Waiting = findWaiting(M, Calls);
  for (const Kernel &K : Kernels) {
    if (any_of(Calls.reachedFrom(K.Entry), [&](Function *F) {
          return Waiting.contains(F) && (!F || Calls.isRecursive(F));
        }))
      continue;
    SmallVector<CallInst *> Work = callsOf(*K.Entry, Waiting);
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

void yieldInSpinLoops(Module &M) {
  for (Function &F : M) {
    if (none_of(instructions(F),
                [](Instruction &I) { return I.isAtomic() || I.isVolatile(); }))
      continue;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (Loop *L : Loops.getLoopsInPreorder()) {
      if (!isSpinLoop(*L, findPrimitive(M, Primitive::Barrier)))
        continue;
      SmallVector<BasicBlock *> Latches;
      L->getLoopLatches(Latches);
      for (BasicBlock *Latch : Latches) {
        IRBuilder<> B(Latch->getTerminator());
        callService(B, Service::Yield);
      }
    }
  }
}

void chooseSchedules(Module &M, MutableArrayRef<Kernel> Kernels) {
  FunctionSet Waiting = findWaiting(M, CallGraph(M));
  for (Kernel &K : Kernels) {
    rejoinAfterTraps(*K.Entry);
    K.Waits = Waiting.contains(K.Entry);
    K.Plan.Kind = chooseSchedule(*K.Entry, Waiting);
  }
}

void lowerForFibers(Module &M) {
  uint32_t Site = 0;
  markSteps(M);
  CallGraph Calls(M);
  Function *Active = findPrimitive(M, Primitive::SubgroupActive);
  FunctionSet Asking = Calls.reaching(Active);
  FunctionSet Converging =
      Calls.reaching({Active, findService(M, Service::Step)});
  for (Function *F : Converging)
    if (F && !F->isDeclaration()) {
      EliminateUnreachableBlocks(*F);
      numberSites(*F, Converging, Asking, Site);
    }

  for (CallInst *Call : findCalls(M, Primitive::Barrier))
    replaceCall(Call, [&](IRBuilderBase &B) {
      return callService(B, Service::Barrier, B.getInt32(Site++));
    });
  for (CallInst *Call : findCalls(M, Primitive::SubgroupShuffle))
    replaceCall(Call, [&](IRBuilderBase &B) {
      return callService(B, Service::Shuffle,
                         to_vector_of<Value *>(Call->args()));
    });
  for (Primitive P : {Primitive::SubgroupBallot, Primitive::SubgroupBarrier})
    for (CallInst *Call : findCalls(M, P))
      replaceCall(Call, [&](IRBuilderBase &B) {
        Value *Vote = P == Primitive::SubgroupBallot ? Call->getArgOperand(1)
                                                     : B.getFalse();
        return callService(
            B, Service::Ballot,
            {Call->getArgOperand(0), B.CreateZExt(Vote, B.getInt32Ty())});
      });
}

} // namespace zep::cpu
