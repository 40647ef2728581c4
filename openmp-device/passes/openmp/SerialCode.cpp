//===- SerialCode.cpp - Lets all threads follow a kernel's serial code ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Workers that wait for a main thread get every value through memory, where a
// pointer loses its storage class. So wherever it can, this pass has all
// threads run the code outside parallel regions, as in an SPMD kernel. What
// must happen only once goes into a *guard*:
//
//   barrier;
//   if (is_main()) { side effects; Slot = Result; }
//   barrier;
//   Result = Slot;   // Only if the other threads need it.
//
// omp-trim-barriers later removes the barriers that order nothing.
//
//===----------------------------------------------------------------------===//

#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "SerialPlan.h"
#include "TargetKernel.h"
#include "Uses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Serial code inlines the functions of at most this many instructions that
/// would need a guard. Most are accessors, and need none once inlined.
constexpr unsigned SmallFunction = 64;
/// No more functions are inlined into a kernel of this many instructions.
constexpr unsigned InliningLimit = 5000;

/// The functions that may change a thread's state in the runtime.
FunctionSet findStateChangers(Module &M) {
  FunctionSet Found;
  for (CallInst *State : callsOf(M, "__omp_rt_thread"))
    if (anyUse(State, [](Use &U) { return !onlyReads(U); }))
      Found.insert(State->getFunction());
  return withCallers(std::move(Found));
}

bool callsAny(auto &&Code, const FunctionSet &Callees) {
  return any_of(Code,
                [&](Instruction &I) { return Callees.contains(calleeOf(&I)); });
}

/// Whether the threads of \p Kernel keep the same state in the runtime if only
/// one of them makes the calls of its serial code.
bool canGuard(TargetKernel Kernel, const FunctionSet &StateChangers) {
  if (!Kernel.has(omphooks::Generic) || Kernel.has(omphooks::Cancels) ||
      Kernel.getRegions().empty())
    return false;
  return all_of(instructions(Kernel.getFunction()), [&](Instruction &I) {
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      return Slot->isStaticAlloca();
    // Nothing reads the state that a reduction leaves behind.
    return !StateChangers.contains(calleeOf(&I)) || isRegionCall(&I) ||
           isRepeatableRuntimeCall(I) ||
           calleeOf(&I)->getName().starts_with("__kmpc_nvptx_teams_reduce");
  });
}

void inlineAccessors(Function &Kernel, const FunctionSet &Unrepeatable,
                     const FunctionSet &Recursive) {
  unsigned Size = Kernel.getInstructionCount();
  inlineInto(Kernel, [&](Function *F) {
    if (!Unrepeatable.contains(F) || Recursive.contains(F) ||
        F->hasFnAttribute(RuntimeMark) || F->hasFnAttribute(RegionAttribute) ||
        F->hasFnAttribute(Attribute::NoInline) ||
        F->getInstructionCount() > SmallFunction || Size > InliningLimit)
      return false;
    Size += F->getInstructionCount();
    // omp-limit-simd-hints has cleared the kernel of the marks of `simd`.
    return all_of(instructions(*F), [](Instruction &I) {
      return !I.hasMetadata(LLVMContext::MD_access_group) &&
             (!isa<AllocaInst>(I) || cast<AllocaInst>(I).isStaticAlloca());
    });
  });
  removeUnreachableBlocks(Kernel);
  promoteLocals(Kernel);
}

/// Moves each loop without a parallel region to a function of its own, so that
/// one guard holds all of the loop. Returns those functions.
SmallVector<Function *> outlineSerialLoops(Function &Kernel) {
  DominatorTree Dominators(Kernel);
  LoopInfo Loops(Dominators);
  SmallVector<SmallVector<BasicBlock *>> Serial;
  SmallVector<Loop *> Work(Loops.begin(), Loops.end());
  while (!Work.empty()) {
    Loop *L = Work.pop_back_val();
    if (any_of(L->blocks(), [](BasicBlock *Block) {
          return any_of(make_pointer_range(*Block), isRegionCall);
        }))
      append_range(Work, L->getSubLoops());
    else
      Serial.emplace_back(L->blocks());
  }

  SmallVector<Function *> Outlined;
  for (ArrayRef<BasicBlock *> Blocks : Serial) {
    Function *F = CodeExtractor(Blocks).extractCodeRegion(
        CodeExtractorAnalysisCache(Kernel));
    if (!F)
      continue;
    // The function has inherited the attributes of a kernel.
    F->setAttributes({});
    F->addFnAttr(Attribute::AlwaysInline);
    F->setDoesNotThrow();
    F->setConvergent();
    Outlined.push_back(F);
  }
  return Outlined;
}

/// Drops the marks of lifetimes, which would divide guards, and gathers the
/// variables ahead of any guard.
void tidyVariables(Function &Kernel) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    if (isa<LifetimeIntrinsic>(I))
      I.eraseFromParent();
  for (AllocaInst *Slot : variablesOf(Kernel))
    Slot->moveBefore(Kernel.getEntryBlock().begin());
}

/// Consecutive instructions that the main thread runs alone.
struct Guard {
  SmallSetVector<Instruction *, 8> Code;
  bool NeedsBarriers = false;
};

/// Divides the guarded instructions of \p Block into as few guards as it can.
void findGuards(BasicBlock &Block, const SerialPlan &Plan,
                std::vector<Guard> &Guards) {
  Guard *Open = nullptr;
  for (Instruction &I : make_early_inc_range(Block)) {
    if (!Plan.isGuarded(I)) {
      if (!Open)
        continue;
      bool UsesGuard = any_of(I.operand_values(), [&](Value *Operand) {
        return Open->Code.contains(dyn_cast<Instruction>(Operand));
      });
      if (!UsesGuard && !I.mayReadFromMemory() &&
          isSafeToSpeculativelyExecute(&I)) {
        I.moveBefore(Open->Code.front()->getIterator());
        continue;
      }
      if (Plan.isNeeded(I)) {
        Open = nullptr;
        continue;
      }
    }
    if (!Open)
      Open = &Guards.emplace_back();
    Open->Code.insert(&I);
    Open->NeedsBarriers |= Plan.isNeeded(I) || Plan.accessesSharedMemory(I);
  }
}

/// Passes \p Result through group memory, from the end of its block to \p B.
Value *broadcast(IRBuilderBase &B, Instruction &Result) {
  // A boolean has no form in memory.
  Type *T =
      Result.getType()->isIntegerTy(1) ? B.getInt32Ty() : Result.getType();
  Constant *Slot = addGroupVariable(*Result.getModule(), T, "broadcast");
  IRBuilder<> Main(Result.getParent()->getTerminator());
  Main.CreateStore(Main.CreateZExt(&Result, T), Slot);
  return B.CreateTrunc(B.CreateLoad(T, Slot), Result.getType());
}

/// Ends the other threads at \p B unless the main thread has come to the end of
/// its block \p Main. On Intel's GPUs a thread that traps only returns. The
/// others would go on without its results, and could fault or loop before it
/// has written its message.
void endUnlessFinished(IRBuilderBase &B, BasicBlock &Main) {
  Constant *Finished =
      addGroupVariable(*Main.getModule(), B.getInt32Ty(), "finished");
  // The optimiser takes a store before a trap for dead, unless it is volatile.
  IRBuilder<>(&Main.front())
      .CreateStore(B.getInt32(0), Finished, /*isVolatile=*/true);
  IRBuilder<>(Main.getTerminator()).CreateStore(B.getInt32(1), Finished);
  Instruction *Rest = &*B.GetInsertPoint();
  ReplaceInstWithInst(
      SplitBlockAndInsertIfThen(
          B.CreateIsNull(B.CreateLoad(B.getInt32Ty(), Finished)), Rest,
          /*Unreachable=*/true),
      ReturnInst::Create(B.getContext()));
  B.SetInsertPoint(Rest);
}

void emitGuard(const Guard &Each, const SerialPlan &Plan,
               const FunctionSet &Trapping) {
  Instruction *Rest = Each.Code.back()->getNextNode();
  // If the main thread does not come back, the others just end.
  bool Ends = isa<UnreachableInst>(Rest);
  bool MayTrap = !Ends && callsAny(make_pointee_range(Each.Code), Trapping);
  bool NeedsBarriers = Each.NeedsBarriers || MayTrap;
  IRBuilder<> B(Rest);
  if (Ends) {
    Instruction *Return = B.CreateRetVoid();
    std::exchange(Rest, Return)->eraseFromParent();
    B.SetInsertPoint(Rest);
  }
  if (NeedsBarriers)
    callHook(B, "sync");
  BasicBlock *Others = B.GetInsertBlock();
  Instruction *End = SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(callHook(B, "is_main")), Rest, /*Unreachable=*/false);
  BasicBlock *Main = End->getParent(), *Join = Rest->getParent();
  for (Instruction *I : Each.Code)
    I->moveBefore(End->getIterator());
  B.SetInsertPoint(Rest);
  if (NeedsBarriers && !Ends)
    callHook(B, "sync");
  if (MayTrap)
    endUnlessFinished(B, *Main);

  for (Instruction *I : Each.Code) {
    if (!I->isUsedOutsideOfBlock(Main))
      continue;
    if (Plan.isNeeded(*I)) {
      I->replaceUsesOutsideBlock(broadcast(B, *I), Main);
      continue;
    }
    PHINode *Own = PHINode::Create(I->getType(), 2, "", Join->begin());
    I->replaceUsesOutsideBlock(Own, Main);
    Own->addIncoming(I, Main);
    Own->addIncoming(PoisonValue::get(I->getType()), Others);
  }
}

void addGuards(TargetKernel Target, const FunctionSet &Unrepeatable,
               const FunctionSet &Trapping) {
  Function &Kernel = Target.getFunction();
  SerialPlan Plan(Kernel, Unrepeatable);
  std::vector<Guard> Guards;
  for (BasicBlock &Block : Kernel)
    findGuards(Block, Plan, Guards);
  for (AllocaInst *Slot : Plan.getTeamVariables())
    markShared(*Slot);
  for (const Guard &Each : Guards)
    emitGuard(Each, Plan, Trapping);
  // A region may overwrite what another thread has yet to read in serial code.
  for (CallInst *Region : Target.getRegions()) {
    IRBuilder<> B(Region);
    callHook(B, "sync");
  }
  Target.add(omphooks::Guarded);
}

} // namespace

void guardSerialCode(Module &M) {
  std::vector<TargetKernel> Kernels = TargetKernel::findAll(M);
  FunctionSet StateChangers = findStateChangers(M);
  llvm::erase_if(Kernels, [&](TargetKernel Kernel) {
    return !canGuard(Kernel, StateChangers);
  });
  if (Kernels.empty())
    return;

  FunctionSet Unrepeatable = findUnrepeatable(M), Recursive;
  FunctionSet Trapping = callersOf(M, {"llvm.trap"});
  for (ArrayRef<Function *> Cycle : findCallCycles(M))
    Recursive.insert_range(Cycle);
  for (TargetKernel Target : Kernels) {
    Function &Kernel = Target.getFunction();
    inlineAccessors(Kernel, Unrepeatable, Recursive);
    for (Function *Loop : outlineSerialLoops(Kernel)) {
      Unrepeatable.insert(Loop);
      if (callsAny(instructions(*Loop), Trapping))
        Trapping.insert(Loop);
    }
    tidyVariables(Kernel);
    addGuards(Target, Unrepeatable, Trapping);
  }
}

} // namespace offload::link
