//===- MergeBarriers.cpp - Brings a team's threads to the same barrier ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A barrier works only if all threads of a team reach the same instruction. So
// where threads may wait in different places, each barrier becomes a jump to
// one common barrier, and a variable tells the thread where to resume. A thread
// that waits for one other thread *yields* by going to that barrier too. The
// time between two passages of the barrier is a *round*.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "ResumableKernel.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Turns each yield into a barrier. The kernel's own barriers, and its end,
/// become loops that hold a thread for as many rounds as other threads yield.
void waitInRounds(Function &Kernel) {
  auto Code = to_vector(make_pointer_range(instructions(Kernel)));
  IRBuilder<> B(&Kernel.getEntryBlock().front());
  Value *Round = B.CreateAlloca(B.getInt32Ty());
  B.SetInsertPointPastAllocas(&Kernel);
  B.CreateStore(B.getInt32(0), Round);
  for (Instruction *I : Code) {
    bool Yields = isCallTo(I, YieldName) || isCallTo(I, PauseName);
    if (!Yields && !isCallTo(I, BarrierName) && !isa<ReturnInst>(I))
      continue;
    B.SetInsertPoint(I);
    callHook(B, Yields ? "round_yield" : "round_barrier", Round);
    if (!isa<ReturnInst>(I))
      I->eraseFromParent();
  }
  inlineInto(Kernel, [](Function *F) { return isLateHook(*F); });
}

void mergeBarriersOf(Function &Kernel) {
  SmallVector<CallInst *> Barriers;
  for (Instruction &I : instructions(Kernel))
    if (isCallTo(&I, BarrierName))
      Barriers.push_back(cast<CallInst>(&I));
  if (Barriers.empty())
    return;

  ResumableKernel Body(Kernel, Barriers);
  BasicBlock *Resume = Body.addBlock("dispatch"), *Meet = Body.addBlock("meet");
  BasicBlock *Exit = Body.addBlock("exit");
  IRBuilder<> B(Body.Entry);
  B.CreateBr(Resume);
  B.SetInsertPoint(Resume);
  Body.resume(B);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();

  // All threads end in the same round. They leave through the barrier, so that
  // all paths of the kernel join there.
  B.SetInsertPoint(Meet);
  B.Insert(Barriers.front()->clone());
  B.CreateCondBr(B.CreateIsNull(Body.getPlace(B)), Exit, Resume);
  auto Stop = [&](BasicBlock *Block, unsigned Place) {
    B.SetInsertPoint(Block);
    Body.setPlace(B, Place);
    B.CreateBr(Meet);
  };
  for (BasicBlock *End : Body.Ends)
    Stop(End, 0);
  for (auto [I, Barrier] : enumerate(Barriers)) {
    Stop(Barrier->getParent(), I + 1);
    Barrier->eraseFromParent();
  }
}

} // namespace

void mergeBarriers(Module &M) {
  FunctionSet Yielding = callersOf(M, {YieldName});
  FunctionSet Meeting = callersOf(M, {BarrierName});
  FunctionSet Waiting = callersOf(M, {BarrierName, YieldName, PauseName});
  for (Function *Kernel : findKernelsToMerge(M)) {
    bool Yields = Yielding.contains(Kernel);
    inlineInto(*Kernel, [&](Function *F) {
      return (Yields ? Waiting : Meeting).contains(F);
    });
    if (Yields)
      waitInRounds(*Kernel);
    mergeBarriersOf(*Kernel);
  }
  for (CallInst *Pause : callsOf(M, PauseName))
    Pause->eraseFromParent();
}

} // namespace offload::link
