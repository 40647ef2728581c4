//===- Kernels.cpp - Finds the regions and traits of each kernel ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "Describe.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "TargetKernel.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Whether \p Region gets all threads of the team, whatever the team's size.
bool getsAllThreads(const CallInst &Region, TargetKernel Kernel) {
  auto *If = dyn_cast<ConstantInt>(Region.getArgOperand(IfParam));
  auto *Wanted = dyn_cast<ConstantInt>(Region.getArgOperand(NumThreadsParam));
  auto *Strict = dyn_cast<ConstantInt>(Region.getArgOperand(StrictParam));
  int64_t Most = Kernel.get(TargetKernel::MaxThreads);
  if (!If || If->isZero() || !Strict || !Strict->isZero())
    return false;
  if (Kernel.get(TargetKernel::Rules) & ompabi::NoIdleThreads)
    return true;
  return Wanted &&
         (Wanted->isNegative() || (Most > 0 && Wanted->getSExtValue() >= Most));
}

/// Whether \p Region has a `num_threads` that may be more than 1.
bool asksForThreads(const CallInst &Region) {
  auto *Wanted = dyn_cast<ConstantInt>(Region.getArgOperand(NumThreadsParam));
  return !Wanted || Wanted->getSExtValue() > 1;
}

/// Warns of the outermost regions that ask for threads, but could not be
/// inlined into a kernel. \p Forking are the functions that lead to any region.
void warnOfSerialRegions(Module &M, const FunctionSet &Forking) {
  FunctionSet Sequential;
  for (TargetKernel Kernel : TargetKernel::findAll(M))
    Sequential.insert(&Kernel.getFunction());
  for (size_t Next = 0; Next < Sequential.size(); ++Next) {
    Function &F = *Sequential[Next];
    bool Asks = false;
    for (Instruction &I : instructions(F)) {
      if (isRegionCall(&I))
        Asks |= !isKernel(F) && asksForThreads(cast<CallInst>(I));
      else if (Forking.contains(calleeOf(&I)))
        Sequential.insert(calleeOf(&I));
    }
    if (Asks)
      M.getContext().diagnose(
          DiagnosticInfoGeneric("a parallel region in " + describe(F) +
                                    " gets one thread, whatever its "
                                    "num_threads, because it is reached "
                                    "through recursion; start the region "
                                    "outside the recursive function",
                                DS_Warning));
  }
}

} // namespace

/// Inlines into each kernel the functions that lead to a parallel region. That
/// leaves the outermost regions, and no others, in the kernel's own body. A
/// region in a recursive function stays there, and runs on one thread.
void exposeRegions(Module &M) {
  FunctionSet RegionFunctions, Recursive;
  for (Function &F : M)
    if (F.hasFnAttribute(RegionAttribute))
      RegionFunctions.insert(&F);
  for (ArrayRef<Function *> Cycle : findCallCycles(M))
    Recursive.insert_range(Cycle);
  FunctionSet Forking = withCallers(RegionFunctions);

  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    inlineInto(Kernel.getFunction(), [&](Function *F) {
      return Forking.contains(F) && !Recursive.contains(F) &&
             !RegionFunctions.contains(F);
    });
    removeUnreachableBlocks(Kernel.getFunction());
    promoteLocals(Kernel.getFunction());
  }
  warnOfSerialRegions(M, Forking);
}

/// Sets all traits but Generic, which is omp-choose-mode's. Needs the bounds of
/// omp-size-teams.
void inferTraits(Module &M) {
  using omphooks::Trait;
  FunctionSet Synchronizing = callersOf(M, {"__omp_rt_team_barrier"});
  FunctionSet SettingControls = callersOf(M, {"__omp_rt_change_controls"});
  FunctionSet Cancelling = callersOf(M, {"__kmpc_cancel"});
  FunctionSet TakingTurns = callersOf(M, {"__omp_await_team_turn"});
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    Function *F = &Kernel.getFunction();
    // A reduction over a variable length has no records, but wants few teams
    // as any other does.
    if (TakingTurns.contains(F) && !Kernel.get(TargetKernel::ReductionDataSize))
      Kernel.set(TargetKernel::ReductionDataSize, 1);
    if (Kernel.get(TargetKernel::ReductionDataSize) > 0)
      Kernel.add(Trait::Reduces);
    if (Cancelling.contains(F)) {
      Kernel.add(Trait::Cancels);
      Kernel.add(Trait::Gated);
    }
    // omp_set_num_threads may then change the size of any region.
    bool SetsControls = SettingControls.contains(F);
    if (SetsControls)
      Kernel.add(Trait::SetsControls);

    bool HasVariableSize = SetsControls;
    for (CallInst *Region : Kernel.getRegions()) {
      HasVariableSize |= !isa<Constant>(Region->getArgOperand(NumThreadsParam));
      if (!SetsControls && getsAllThreads(*Region, Kernel))
        continue;
      Kernel.add(Trait::PartialTeams);
      if (Synchronizing.contains(Region->getCalledFunction()))
        Kernel.add(Trait::Gated);
    }
    if (HasVariableSize && !F->hasFnAttribute(ThreadLimitAttribute))
      Kernel.add(Trait::GuessedThreads);
  }
}

} // namespace offload::link
