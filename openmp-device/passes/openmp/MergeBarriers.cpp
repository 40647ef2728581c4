//===- Rendezvous.cpp - Brings a team's threads to the same barrier -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A barrier only works if all items of a group reach the same instruction. Code
// that waits in several places is therefore turned inside out: it jumps to one
// meeting point, and a variable tells it where to resume. A thread that waits
// for one other yields by going there too.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "RuntimeHooks.h"
#include "Stages.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace omplower;

namespace {

/// The body of a kernel, as code that can stop at given calls and resume after
/// them. Values that outlive a block are on the stack while this lives.
class Resumable {
public:
  /// Leaves each of \p Stops last in a block that lacks its terminator.
  Resumable(Function &Kernel, ArrayRef<CallInst *> Stops) : Kernel(Kernel) {
    Entry = &Kernel.getEntryBlock();
    BasicBlock *Body = Entry->splitBasicBlock(Entry->begin(), "body");
    for (Instruction &I : make_early_inc_range(*Body))
      if (isa<AllocaInst>(I))
        I.moveBefore(Entry->getTerminator()->getIterator());
    Targets.push_back(Body);
    for (CallInst *Stop : Stops)
      Targets.push_back(
          Stop->getParent()->splitBasicBlock(Stop->getNextNode(), "resume"));
    demoteValues();
    for (CallInst *Stop : Stops)
      Stop->getParent()->getTerminator()->eraseFromParent();
    for (BasicBlock &Block : Kernel)
      if (isa_and_nonnull<ReturnInst>(Block.getTerminator()))
        Ends.push_back(&Block);
    for (BasicBlock *End : Ends)
      End->getTerminator()->eraseFromParent();

    Entry->getTerminator()->eraseFromParent();
    IRBuilder<> B(Entry);
    Place = B.CreateAlloca(B.getInt32Ty(), nullptr, "place");
    B.CreateStore(B.getInt32(0), Place);
  }
  Resumable(const Resumable &) = delete;
  Resumable &operator=(const Resumable &) = delete;
  ~Resumable() {
    removeUnreachableBlocks(Kernel);
    promoteLocals(Kernel);
  }

  BasicBlock *addBlock(const Twine &Name) const {
    return BasicBlock::Create(Kernel.getContext(), Name, &Kernel);
  }

  /// The start is place 0, and the stops count from 1.
  void setPlace(IRBuilderBase &B, unsigned Number) const {
    B.CreateStore(B.getInt32(Number), Place);
  }
  Value *getPlace(IRBuilderBase &B) const {
    return B.CreateLoad(B.getInt32Ty(), Place);
  }

  void resume(IRBuilderBase &B) const {
    SwitchInst *Switch = B.CreateSwitch(getPlace(B), Targets.front());
    for (auto [Number, Target] : drop_begin(enumerate(Targets)))
      Switch->addCase(B.getInt32(Number), Target);
  }

  /// The entry block and those that returned, all without terminators.
  BasicBlock *Entry;
  SmallVector<BasicBlock *> Ends;

private:
  void demoteValues() {
    auto Point = Entry->begin();
    SmallVector<Instruction *> Values;
    for (Instruction &I : instructions(Kernel))
      if (I.getParent() != Entry && I.isUsedOutsideOfBlock(I.getParent()))
        Values.push_back(&I);
    // Phis can stay: no edge into their blocks changes.
    for (Instruction *I : Values)
      DemoteRegToStack(*I, false, Point);
  }

  Function &Kernel;
  SmallVector<BasicBlock *> Targets;
  AllocaInst *Place;
};

Value *teamSize(IRBuilderBase &B, CallInst *Region) {
  return callHook(B, "team_size",
                  {Region->getArgOperand(IfParam),
                   Region->getArgOperand(NumThreadsParam),
                   Region->getArgOperand(StrictParam)});
}

/// Has each thread that gets to \p B's place play its part in a region.
void emitTeam(IRBuilderBase &B, Function &Region, Value *Size,
              ArrayRef<Value *> Captured) {
  Value *Saved = reserve(B, omphooks::RegionSize);
  Value *Active = B.CreateIsNotNull(callHook(B, "enter_team", {Saved, Size}));
  CallInst *Leave = callHook(B, "leave_team", Saved);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(Active, Leave, false));
  callOutlined(B, Region, Captured);
}

/// Makes a barrier of each yield. The kernel's own barriers, and its end, then
/// hold a thread for as long as others yield.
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

  Resumable Body(Kernel, Barriers);
  BasicBlock *Resume = Body.addBlock("dispatch"), *Meet = Body.addBlock("meet");
  BasicBlock *Exit = Body.addBlock("exit");
  IRBuilder<> B(Body.Entry);
  B.CreateBr(Resume);
  B.SetInsertPoint(Resume);
  Body.resume(B);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();

  // All threads end in the same round. They leave through the barrier, so that
  // it is where all paths join.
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

void omplower::runTogether(ArrayRef<CallInst *> Regions) {
  for (CallInst *Region : Regions) {
    IRBuilder<> B(Region);
    emitTeam(B, *Region->getCalledFunction(), teamSize(B, Region),
             to_vector_of<Value *>(drop_begin(Region->args(), FirstCaptured)));
    Region->eraseFromParent();
  }
}

void omplower::runWithWorkers(Function &Kernel, ArrayRef<CallInst *> Regions) {
  Resumable Body(Kernel, Regions);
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

    SmallVector<Value *> Captured(drop_begin(Region->args(), FirstCaptured));
    for (Value *&Each : Captured) {
      if (isa<Constant, Argument>(Each))
        continue;
      auto *Slot = new GlobalVariable(
          *Kernel.getParent(), Each->getType(), false,
          GlobalValue::InternalLinkage, UndefValue::get(Each->getType()),
          "captured", nullptr, GlobalValue::NotThreadLocal, LocalSpace);
      Slot->setAlignment(Align(8));
      Value *Address = ConstantExpr::getAddrSpaceCast(Slot, B.getPtrTy());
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

void omplower::mergeBarriers(Module &M) {
  FunctionSet Yielding = callersOf(M, {YieldName});
  FunctionSet Meeting = callersOf(M, {BarrierName});
  FunctionSet Waiting = callersOf(M, {BarrierName, YieldName, PauseName});
  for (Function &Kernel : make_filter_range(M, isKernel)) {
    bool Yields = Yielding.contains(&Kernel);
    if (!Yields && !Kernel.hasFnAttribute(MergeAttribute))
      continue;
    inlineInto(Kernel, [&](Function *F) {
      return (Yields ? Waiting : Meeting).contains(F);
    });
    if (Yields)
      waitInRounds(Kernel);
    mergeBarriersOf(Kernel);
  }
  for (CallInst *Pause : callsOf(M, PauseName))
    Pause->eraseFromParent();
  for (Function &Hook : make_filter_range(M, isLateHook))
    Hook.setLinkage(GlobalValue::InternalLinkage);
  removeUnusedFunctions(M, [](Function &) { return false; });

  // The host provides a heap, and the like, for each variable that it finds.
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    Variable.removeDeadConstantUsers();
    if (Variable.getName().starts_with("__omp_rtl_") && Variable.use_empty())
      Variable.eraseFromParent();
  }
}
