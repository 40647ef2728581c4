//===- Kernels.cpp - Chooses how each kernel runs -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceABI.h"
#include "Lowering.h"
#include "RuntimeHooks.h"
#include "Stages.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace omplower;
using omphooks::Trait;

FunctionSet omplower::withCallers(FunctionSet Found) {
  for (size_t I = 0; I < Found.size(); ++I)
    for (User *U : Found[I]->users())
      if (calleeOf(U) == Found[I])
        Found.insert(cast<CallInst>(U)->getFunction());
  return Found;
}

FunctionSet omplower::callersOf(Module &M, ArrayRef<StringRef> Names) {
  FunctionSet Named;
  for (StringRef Name : Names)
    if (Function *F = M.getFunction(Name))
      Named.insert(F);
  return withCallers(std::move(Named));
}

std::vector<SmallVector<Function *>> omplower::findCallCycles(Module &M) {
  std::vector<SmallVector<Function *>> Cycles;
  CallGraph Calls(M);
  for (auto Cycle = scc_begin(&Calls); !Cycle.isAtEnd(); ++Cycle)
    if (Cycle.hasCycle())
      Cycles.emplace_back(map_range(
          *Cycle, [](CallGraphNode *Node) { return Node->getFunction(); }));
  return Cycles;
}

void omplower::inlineInto(Function &Kernel,
                          function_ref<bool(Function *)> Wanted) {
  SmallVector<CallBase *> Work;
  for (Instruction &I : instructions(Kernel))
    if (calleeOf(&I))
      Work.push_back(cast<CallBase>(&I));
  while (!Work.empty()) {
    CallBase *Call = Work.pop_back_val();
    Function *Callee = Call->getCalledFunction();
    InlineFunctionInfo Info;
    if (Callee && !Callee->isDeclaration() && Wanted(Callee) &&
        InlineFunction(*Call, Info).isSuccess())
      append_range(Work, Info.InlinedCallSites);
  }
}

namespace {

/// Which functions may do what, themselves or in a callee.
struct Effects {
  explicit Effects(Module &M)
      : Synchronizing(callersOf(M, {"__omp_rt_team_barrier"})),
        SettingControls(callersOf(M, {"__omp_rt_change_controls"})),
        Cancelling(callersOf(M, {"__kmpc_cancel"})),
        CountingThreads(
            callersOf(M, {"omp_get_max_threads", "omp_get_thread_limit"})) {
    for (ArrayRef<Function *> Cycle : findCallCycles(M))
      Recursive.insert_range(Cycle);
    for (Function &F : M)
      if (F.hasFnAttribute(RegionAttribute))
        Forking.insert(&F);
    Forking = withCallers(std::move(Forking));
  }

  FunctionSet Synchronizing, SettingControls, Cancelling, CountingThreads;
  FunctionSet Recursive, Forking;
};

/// Whether a region gets all of the group's threads, whatever their number.
bool isWhole(const CallInst &Region, const Configuration &Config) {
  auto *If = dyn_cast<ConstantInt>(Region.getArgOperand(IfParam));
  auto *Wanted = dyn_cast<ConstantInt>(Region.getArgOperand(NumThreadsParam));
  auto *Strict = dyn_cast<ConstantInt>(Region.getArgOperand(StrictParam));
  int64_t Most = Config.get(Configuration::MaxThreads);
  return If && !If->isZero() && Strict && Strict->isZero() && Wanted &&
         (Wanted->isNegative() || (Most > 0 && Wanted->getSExtValue() >= Most));
}

/// Without a `dist_schedule`, clang asks for chunks of the team's size, which a
/// program cannot write, and starts a parallel region for each. We do better.
/// \p Outlined is the kernel's only region, if it has all threads.
void chooseDistribution(Function &Kernel, Function *Outlined) {
  using namespace PatternMatch;
  enum { Kind = 2, Chunk = 8, StaticChunked = 33 };
  auto Choose = [](CallInst *Loop, omphooks::Distribution How) {
    Loop->setArgOperand(
        Kind, ConstantInt::get(Loop->getArgOperand(Kind)->getType(), How));
  };
  for (CallInst *Outer : callsIn(Kernel, "__kmpc_distribute_static_init")) {
    Value *Size = Outer->getArgOperand(Chunk);
    if (auto *Cast = dyn_cast<CastInst>(Size))
      Size = Cast->getOperand(0);
    if (!isCallTo(Size, "__kmpc_get_hardware_num_threads_in_block"))
      continue;
    Choose(Outer, omphooks::TeamBlocks);
    if (!Outlined)
      continue;
    SmallVector<CallInst *> Inner =
        callsIn(*Outlined, "__kmpc_for_static_init");
    if (Inner.size() == 1 && match(Inner[0]->getArgOperand(Chunk), m_One()) &&
        match(Inner[0]->getArgOperand(Kind), m_SpecificInt(StaticChunked))) {
      Choose(Outer, omphooks::Interleaved);
      Choose(Inner[0], omphooks::Interleaved);
    }
  }
}

/// Returns the kernel's traits.
uint32_t lowerKernel(Function &Kernel, Configuration Config,
                     const Effects &May) {
  // This leaves the outermost regions, and no others, in the kernel's body.
  inlineInto(Kernel, [&](Function *F) {
    return May.Forking.contains(F) && !May.Recursive.contains(F) &&
           !F->hasFnAttribute(RegionAttribute);
  });
  removeUnreachableBlocks(Kernel);
  promoteLocals(Kernel);
  SmallVector<CallInst *> Regions;
  for (Instruction &I : instructions(Kernel))
    if (isRegionCall(&I))
      Regions.push_back(cast<CallInst>(&I));

  uint32_t Traits = 0;
  if (Config.get(Configuration::ReductionDataSize) > 0)
    Traits |= Trait::Reduces;
  if (May.SettingControls.contains(&Kernel))
    Traits |= Trait::SetsControls;
  if (May.Cancelling.contains(&Kernel))
    Traits |= Trait::Cancels | Trait::Gated;
  auto HasVariableSize = [](CallInst *Region) {
    return !isa<Constant>(Region->getArgOperand(NumThreadsParam));
  };
  if (!announceTeamSize(Kernel, Config, Regions) &&
      (Traits & Trait::SetsControls || any_of(Regions, HasVariableSize)))
    Traits |= Trait::GuessedThreads;
  for (CallInst *Region : Regions) {
    Function *F = Region->getCalledFunction();
    if (Traits & Trait::SetsControls || !isWhole(*Region, Config)) {
      Traits |= Trait::PartialTeams;
      if (May.Synchronizing.contains(F))
        Traits |= Trait::Gated;
    }
  }
  if (Regions.empty() && !May.CountingThreads.contains(&Kernel))
    Config.set(Configuration::MaxThreads, 1);
  chooseDistribution(Kernel,
                     Regions.size() == 1 && !(Traits & Trait::PartialTeams)
                         ? outlinedOf(*Regions[0]->getCalledFunction())
                         : nullptr);

  if (Config.get(Configuration::Mode) == int(ompabi::ExecutionMode::SPMD) &&
      !Regions.empty() && !regionsWriteLocals(Kernel)) {
    heapSharedLocals(Kernel);
    runTogether(Regions);
    return Traits;
  }
  if (!Regions.empty())
    shareTeamLocals(Kernel);
  heapSharedLocals(Kernel);
  runWithWorkers(Kernel, Regions);
  return Traits | Trait::Generic;
}

} // namespace

void omplower::lowerKernels(Module &M) {
  stackSharedLocals(M);
  flattenTurns(M);
  Effects May(M);
  MapVector<Function *, uint32_t> Traits;
  for (Function &F : M)
    if (isKernel(F))
      Traits[&F] = 0;
  for (CallInst *Start : callsOf(M, "__kmpc_target_init")) {
    Function *Kernel = Start->getFunction();
    Configuration Config(
        *cast<GlobalVariable>(Start->getArgOperand(0)->stripPointerCasts()));
    if (isKernel(*Kernel))
      Traits[Kernel] = lowerKernel(*Kernel, Config, May);
  }

  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    heapSharedLocals(F);
    if (F.getName().starts_with("__omp_rt_")) {
      F.removeFnAttr(Attribute::NoInline);
      F.addFnAttr(Attribute::AlwaysInline);
    }
    // Keeps it from being removed as unused.
    if (isLateHook(F))
      F.setLinkage(GlobalValue::ExternalLinkage);
  }
  passThreadState(M, Traits);
}
