//===- Stages.h - The parts of the OpenMP lowering --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_STAGES_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_STAGES_H

#include "Lowering.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace omplower {

using namespace llvm;

using FunctionSet = SmallSetVector<Function *, 16>;

constexpr unsigned LocalSpace = 3;

/// Marks the function that stands for a parallel region, and names the outlined
/// one. It runs the region on one thread, which is right for all calls but
/// those in a kernel's own body.
constexpr StringLiteral RegionAttribute = "omp-region";
/// Its parameters. The region's captured values follow.
enum RegionParameter { IfParam, NumThreadsParam, StrictParam, FirstCaptured };

/// Marks a kernel for mergeBarriers.
constexpr StringLiteral MergeAttribute = "omp-merge-barriers";

/// Undefined functions. mergeBarriers replaces the last two; State.h says what
/// they mean.
constexpr StringLiteral BarrierName = "__spirv_ControlBarrier",
                        YieldName = "__omp_rt_yield",
                        PauseName = "__omp_rt_pause";

/// Marks an alloca that other threads read.
constexpr StringLiteral SharedMetadata = "omp.shared";

inline bool isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::SPIR_KERNEL && !F.isDeclaration();
}

/// The direct calls of the function \p Name, if there is one.
inline SmallVector<CallInst *> callsOf(Module &M, StringRef Name) {
  SmallVector<CallInst *> Calls;
  if (Function *F = M.getFunction(Name))
    for (Use &U : F->uses())
      if (auto *Call = dyn_cast<CallInst>(U.getUser());
          Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

inline Function *calleeOf(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call ? Call->getCalledFunction() : nullptr;
}

inline bool isCallTo(const Value *V, StringRef Name) {
  return calleeOf(V) && calleeOf(V)->getName() == Name;
}

/// The calls in \p F of functions whose names start with \p Prefix.
inline SmallVector<CallInst *> callsIn(Function &F, StringRef Prefix) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (calleeOf(&I) && calleeOf(&I)->getName().starts_with(Prefix))
      Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

inline Function *outlinedOf(Function &Region) {
  return Region.getParent()->getFunction(
      Region.getFnAttribute(RegionAttribute).getValueAsString());
}

inline bool isRegionCall(const Value *V) {
  return calleeOf(V) && calleeOf(V)->hasFnAttribute(RegionAttribute);
}

inline bool isRuntimeCode(const Instruction &I) {
  return I.hasMetadata(RuntimeMark) ||
         (calleeOf(&I) && calleeOf(&I)->hasFnAttribute(RuntimeMark));
}

/// Whether \p I is an atomic access after which other threads' stores show.
inline bool isAcquire(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isAcquireOrStronger(Load->getOrdering());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return isAcquireOrStronger(Update->getOrdering());
  const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  return Swap && isAcquireOrStronger(Swap->getMergedOrdering());
}

/// Whether \p F is a hook that only the stages after optimisation call.
inline bool isLateHook(const Function &F) {
  return F.getName().starts_with("__omp_rt_stack_") ||
         F.getName().starts_with("__omp_rt_round_");
}

/// The part of a kernel's environment that clang's first member holds.
class Configuration {
public:
  enum Member { Mode = 2, MinThreads, MaxThreads, ReductionDataSize = 7 };

  explicit Configuration(GlobalVariable &Environment)
      : Environment(Environment) {}

  int64_t get(Member Which) const {
    Constant *Members = Environment.getInitializer()->getAggregateElement(0U);
    return cast<ConstantInt>(Members->getAggregateElement(Which))
        ->getSExtValue();
  }

  void set(Member Which, int32_t Value) {
    Environment.setInitializer(ConstantFoldInsertValueInstruction(
        Environment.getInitializer(),
        ConstantInt::get(Type::getInt32Ty(Environment.getContext()), Value),
        {0, Which}));
  }

private:
  GlobalVariable &Environment;
};

//===-- Directives.cpp ----------------------------------------------------===//

/// Calls `__omp_rt_<Name>`.
CallInst *callHook(IRBuilderBase &B, StringRef Name,
                   ArrayRef<Value *> Arguments = {});

/// Bytes on the stack of the function that \p B is in.
AllocaInst *reserve(IRBuilderBase &B, uint64_t Size);

/// Calls the outlined function of \p Region.
void callOutlined(IRBuilderBase &B, Function &Region,
                  ArrayRef<Value *> Captured);

/// Removes the internal functions that nothing needs, but for those to \p Keep.
void removeUnusedFunctions(Module &M, function_ref<bool(Function &)> Keep);

//===-- Kernels.cpp -------------------------------------------------------===//

/// \p Found, and the functions that call those, directly or not.
FunctionSet withCallers(FunctionSet Found);

/// The functions \p Names, and those that call them, directly or not.
FunctionSet callersOf(Module &M, ArrayRef<StringRef> Names);

/// The groups of functions that may call themselves through each other.
std::vector<SmallVector<Function *>> findCallCycles(Module &M);

/// Inlines into \p Kernel the calls of all functions that are \p Wanted, and
/// those in them.
void inlineInto(Function &Kernel, function_ref<bool(Function *)> Wanted);

//===-- Locals.cpp --------------------------------------------------------===//

/// Keeps in registers those of \p F's variables whose address is not used.
void promoteLocals(Function &F);

/// Turns the calls of __kmpc_alloc_shared for a fixed size into allocas, and
/// marks those that the program may show to other threads of a region.
void stackSharedLocals(Module &M);

/// Whether the regions of an SPMD kernel may write to a variable of which the
/// team should have only one.
bool regionsWriteLocals(Function &Kernel);

/// Moves the variables that a generic kernel's regions may see to group memory,
/// or if they are large, marks them for heapSharedLocals.
void shareTeamLocals(Function &Kernel);

/// Moves the marked allocas of \p F to the heap.
void heapSharedLocals(Function &F);

//===-- Loops.cpp ---------------------------------------------------------===//

/// Makes one loop of each in which threads take single iterations in turn.
void flattenTurns(Module &M);

//===-- Rendezvous.cpp ----------------------------------------------------===//

/// Lowers the \p Regions of a kernel whose threads all run its body.
void runTogether(ArrayRef<CallInst *> Regions);

/// Has thread 0 run the body of \p Kernel, and fork for its \p Regions.
void runWithWorkers(Function &Kernel, ArrayRef<CallInst *> Regions);

//===-- TeamSizes.cpp -----------------------------------------------------===//

/// Tells the host and the driver how many threads the \p Regions of \p Kernel
/// ask for. Returns whether a clause of the target region bounds that.
bool announceTeamSize(Function &Kernel, Configuration &Config,
                      ArrayRef<CallInst *> Regions);

//===-- ThreadState.cpp ---------------------------------------------------===//

/// Defines __omp_rt_thread, and __omp_rt_traits from each kernel's \p Traits.
/// Replaces kernels and other functions by ones with more parameters.
void passThreadState(Module &M, const MapVector<Function *, uint32_t> &Traits);

} // namespace omplower

#endif
