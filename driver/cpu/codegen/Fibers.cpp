//===- Fibers.cpp - Synchronizes through the fiber scheduler --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"
#include "Kernel.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

using FunctionSet = CallGraph::FunctionSet;

/// Appends the blocks to \p Order in post-order, with a loop's exit blocks
/// before all blocks of the loop.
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

/// In functions that may spin, calls Service::Step before each instruction
/// through which one lane may signal to another. Strict mode uses these calls
/// to run the lanes in lockstep, as a GPU may.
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

/// Numbers the *sites* of \p F in program order: the calls at which the lanes
/// of a sub-group converge. A loop that has a site gets another at its latch,
/// so that no lane starts the next iteration early. \p Converging holds the
/// functions that reach a site. \p Querying holds those among them that ask for
/// the active lanes, and so converge outside strict mode too.
void numberSites(Function &F, const FunctionSet &Converging,
                 const FunctionSet &Querying, uint32_t &Site) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<BasicBlock *> Order;
  orderBlocks(&F.getEntryBlock(), Loops, Order);
  // The loops that have a site, each with whether one of its sites queries the
  // active lanes.
  SmallDenseMap<Loop *, bool> HasQuery;
  for (CallInst *Call : callsOf(F, Converging))
    for (Loop *L = Loops.getLoopFor(Call->getParent()); L;
         L = L->getParentLoop())
      HasQuery[L] |= Querying.contains(Call->getCalledFunction());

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
    bool IsLatch = false, Queries = false;
    for (auto [L, QueriesInside] : HasQuery)
      if (L->contains(Block) && L->isLoopLatch(Block)) {
        IsLatch = true;
        Queries |= QueriesInside;
      }
    if (IsLatch) {
      IRBuilder<> B(Block->getTerminator());
      callService(B, Queries ? Service::Converge : Service::Step,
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
  FunctionSet Querying = Calls.reaching(Active);
  FunctionSet Converging =
      Calls.reaching({Active, findService(M, Service::Step)});
  for (Function *F : Converging)
    if (F && !F->isDeclaration()) {
      EliminateUnreachableBlocks(*F);
      numberSites(*F, Converging, Querying, Site);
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

void dropItemAttributes(Function &F) {
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::Convergent})
    F.removeFnAttr(Kind);
}

} // namespace zep::cpu
