//===- Fibers.cpp - Turns waits into calls of the scheduler ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

using compiler::findPrimitive;
using FunctionSet = CallGraph::FunctionSet;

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
/// early. \p Asking are those of \p Converging that converge in any mode.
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
