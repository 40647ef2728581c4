//===- Workers.cpp - Runs a kernel's parallel regions on its team ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In an SPMD or guarded kernel all threads run the body, and so reach each
// region. In any other kernel only the main thread does. The other threads, its
// workers, must wait at the same barrier instruction as the main thread, so the
// kernel becomes a loop:
//
//   head:    if (is_main()) resume the body, up to a region or the end;
//   meet:    switch (next_region()) {   // The barrier.
//   region:    case N: run region N; goto head;
//   exit:      default: return; }
//
//===----------------------------------------------------------------------===//

#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "ResumableKernel.h"
#include "TargetKernel.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The number of threads that the region call \p Region gets.
Value *teamSize(IRBuilderBase &B, CallInst *Region) {
  return callHook(B, "team_size",
                  {Region->getArgOperand(IfParam),
                   Region->getArgOperand(NumThreadsParam),
                   Region->getArgOperand(StrictParam)});
}

/// Emits the code with which each thread enters \p Region, runs the body if it
/// is among the first \p Size threads, and leaves.
void emitTeam(IRBuilderBase &B, Function &Region, Value *Size,
              ArrayRef<Value *> Captured) {
  Value *Saved = allocateBytes(B, omphooks::RegionSize);
  Value *Active = B.CreateIsNotNull(callHook(B, "enter_team", {Saved, Size}));
  CallInst *Leave = callHook(B, "leave_team", Saved);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(Active, Leave, false));
  callOutlined(B, Region, Captured);
}

/// Lowers the \p Regions of an SPMD or guarded kernel.
void runTogether(ArrayRef<CallInst *> Regions) {
  for (CallInst *Region : Regions) {
    IRBuilder<> B(Region);
    emitTeam(B, *Region->getCalledFunction(), teamSize(B, Region),
             to_vector_of<Value *>(drop_begin(Region->args(), FirstCaptured)));
    Region->eraseFromParent();
  }
}

/// Lowers a generic kernel. Its \p Regions are numbered from 1, and 0 tells the
/// workers to end.
void runWithWorkers(Function &Kernel, ArrayRef<CallInst *> Regions) {
  ResumableKernel Body(Kernel, Regions);
  BasicBlock *Head = Body.addBlock("head"), *Resume = Body.addBlock("main");
  BasicBlock *Meet = Body.addBlock("meet"), *Exit = Body.addBlock("exit");
  IRBuilder<> B(Body.Entry);
  B.CreateBr(Head);
  B.SetInsertPoint(Head);
  B.CreateCondBr(B.CreateIsNotNull(callHook(B, "is_main")), Resume, Meet);
  B.SetInsertPoint(Resume);
  Body.resume(B);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();

  for (BasicBlock *End : Body.Ends) {
    B.SetInsertPoint(End);
    if (!Regions.empty())
      callHook(B, "fork", {B.getInt32(0), B.getInt32(0)});
    B.CreateBr(Meet);
  }
  B.SetInsertPoint(Meet);
  if (Regions.empty()) {
    B.CreateBr(Exit);
    return;
  }
  SwitchInst *Choice = B.CreateSwitch(callHook(B, "next_region"), Exit);

  for (auto [I, Region] : enumerate(Regions)) {
    BasicBlock *Run = Body.addBlock("region");
    Choice->addCase(B.getInt32(I + 1), Run);
    IRBuilder<> Team(Run);
    Team.SetInsertPoint(Team.CreateBr(Head));
    B.SetInsertPoint(Region->getParent());
    callHook(B, "fork", {B.getInt32(I + 1), teamSize(B, Region)});

    // The main thread hands the values that it computed over in group memory.
    SmallVector<Value *> Captured(drop_begin(Region->args(), FirstCaptured));
    for (Value *&Each : Captured) {
      if (isa<Constant, Argument>(Each))
        continue;
      Value *Address =
          addGroupVariable(*Kernel.getParent(), Each->getType(), "captured");
      B.CreateStore(Each, Address);
      Each = Team.CreateLoad(Each->getType(), Address);
    }
    Body.setPlace(B, I + 1);
    B.CreateBr(Meet);
    emitTeam(Team, *Region->getCalledFunction(), callHook(Team, "forked_size"),
             Captured);
    Region->eraseFromParent();
  }
}

} // namespace

void lowerRegions(Module &M) {
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    if (Kernel.has(omphooks::Generic) && !Kernel.has(omphooks::Guarded))
      runWithWorkers(Kernel.getFunction(), Kernel.getRegions());
    else
      runTogether(Kernel.getRegions());
  }
}

} // namespace offload::link
