//===- SerialTeams.cpp - Gives teams one thread on a CPU ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CPU runs a team on one core, one thread after another. So threads only cost
// there: each has its own copies of variables, and strides through memory. With
// one thread, a worksharing loop is a plain loop over contiguous chunks, which
// the driver's compiler vectorises as the host's would.
//
// A kernel gets such teams only if the program cannot tell that threads are
// missing. It must not ask about threads, count them or wait for them.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceRuntime.h"
#include "Loops.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// The runtime's functions that show a team's threads, or that a thread may
/// call to wait for another.
constexpr StringRef ThreadRoutines[] = {"omp_get_thread_num",
                                        "omp_get_num_threads",
                                        "omp_get_max_threads",
                                        "omp_get_thread_limit",
                                        "omp_get_team_size",
                                        "omp_get_ancestor_thread_num",
                                        "omp_get_active_level",
                                        "omp_in_parallel",
                                        "omp_set_num_threads",
                                        "omp_set_lock",
                                        "omp_test_lock",
                                        "omp_set_nest_lock",
                                        "omp_test_nest_lock",
                                        "ompx_thread_id",
                                        "ompx_block_dim",
                                        "ompx_sync_block",
                                        "ompx_sync_block_acq_rel",
                                        "ompx_sync_block_divergent",
                                        "__kmpc_masked",
                                        "__kmpc_cancel",
                                        "__kmpc_flush"};

bool callsPrefix(const Value *V, StringRef Prefix) {
  return calleeOf(V) && calleeOf(V)->getName().starts_with(Prefix);
}

/// Whether the program may learn from \p I of other threads' progress, or tell
/// them of its own.
bool communicates(const Instruction &I) {
  return callsPrefix(&I, "__kmpc_critical") || callsPrefix(&I, "__atomic_") ||
         ((I.isAtomic() || I.isVolatile()) && !isRuntimeCode(I));
}

/// The program's functions that, themselves or in a callee, do certain things.
struct ThreadFacts {
  explicit ThreadFacts(Module &M)
      : Asking(callersOf(M, ThreadRoutines)),
        Printing(callersOf(M, {"__omp_vfprintf"})) {
    for (Function &F : M) {
      if (F.isDeclaration() || F.hasFnAttribute(RuntimeMark))
        continue;
      SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
      FindFunctionBackedges(F, BackEdges);
      if (!BackEdges.empty())
        Looping.insert(&F);
      for (Instruction &I : instructions(F)) {
        if (communicates(I))
          Communicating.insert(&F);
        StringRef Name = calleeOf(&I) ? getInstructionName(*calleeOf(&I)) : "";
        if (!Name.empty() && !Name.starts_with("ocl_") && !isRuntimeCode(I))
          Asking.insert(&F);
      }
    }
    for (ArrayRef<Function *> Cycle : findCallCycles(M))
      Looping.insert_range(Cycle);
    for (FunctionSet *Set : {&Asking, &Looping, &Communicating})
      *Set = withCallers(std::move(*Set));
  }

  FunctionSet Asking, Printing, Looping, Communicating;
};

/// The outlined function of a parallel region, seen as its worksharing loops.
class LoopRegion {
public:
  LoopRegion(Function &Outlined, const ThreadFacts &Facts)
      : Outlined(Outlined), Facts(Facts), Loops(DominatorTree(Outlined)) {
    for (CallInst *Start : callsIn(Outlined, "__kmpc_for_static_init"))
      Bounds.insert_range(ArrayRef{Start->getArgOperand(LowerArg),
                                   Start->getArgOperand(UpperArg)});
    for (CallInst *Next : callsIn(Outlined, "__kmpc_dispatch_next"))
      Bounds.insert(Next->getArgOperand(DispatchLowerArg));
    for (Loop *L : Loops.getLoopsInPreorder())
      if (any_of(L->getHeader()->phis(),
                 [&](PHINode &Phi) { return isCounter(Phi); }))
        Shared.insert(L);
    for (Instruction &I : instructions(Outlined))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && isReductionList(Store->getPointerOperand()))
        Reduced.insert(getUnderlyingObject(Store->getValueOperand()));
  }

  /// Whether one thread has the same effect as many, apart from carriesState
  /// and actsPerThread.
  bool isOnlyLoops() const {
    return !Shared.empty() &&
           all_of(instructions(Outlined), [&](Instruction &I) {
             Loop *Around = getOwnLoop(I);
             if (!communicates(I) && !calls(I, Facts.Communicating))
               return isInIteration(I) || !countsThreads(I);
             // Only a loop inside an iteration could wait.
             if (isa<AtomicRMWInst>(I) && I.use_empty())
               return isInIteration(I);
             return Shared.contains(Around) && !calls(I, Facts.Looping);
           });
  }

  /// Whether an iteration runs a loop.
  bool hasInnerLoops() const {
    return any_of(instructions(Outlined), [&](Instruction &I) {
      return isInIteration(I) &&
             (!Shared.contains(getOwnLoop(I)) || calls(I, Facts.Looping));
    });
  }

  /// Whether an iteration may change a variable that the thread initialised
  /// before the loop, other than one of a reduction. The values then show which
  /// iterations share a thread.
  bool carriesState() const {
    for (Loop *L : Shared)
      for (PHINode &Phi : L->getHeader()->phis())
        if (!isCounter(Phi) && !Phi.getType()->isIntegerTy(1) &&
            none_of(Phi.incoming_values(), IsaPred<UndefValue>))
          return true;
    SmallPtrSet<const Value *, 8> Inside, Outside;
    for (Instruction &I : instructions(Outlined)) {
      if (isa<LoadInst, GetElementPtrInst>(I) || I.isLifetimeStartOrEnd())
        continue;
      for (Value *Operand : I.operand_values())
        if (const Value *Object = getUnderlyingObject(Operand, 0);
            isa<AllocaInst>(Object))
          (isInIteration(I) ? Inside : Outside).insert(Object);
    }
    return any_of(Inside, [&](const Value *Variable) {
      return Outside.contains(Variable) && !Reduced.contains(Variable);
    });
  }

  /// Whether each thread, outside the iterations, prints or sets a variable of
  /// a reduction after its initialisation. Both show the number of threads.
  bool actsPerThread() const {
    SmallPtrSet<const Value *, 8> Written;
    auto WritesAgain = [&](const Value *Address) {
      return Reduced.contains(getUnderlyingObject(Address)) &&
             !Written.insert(Address).second;
    };
    return any_of(instructions(Outlined), [&](Instruction &I) {
      if (isInIteration(I) || I.isLifetimeStartOrEnd())
        return false;
      if (auto *Store = dyn_cast<StoreInst>(&I))
        return WritesAgain(Store->getPointerOperand());
      return isa<CallInst>(I) && (Facts.Printing.contains(calleeOf(&I)) ||
                                  any_of(I.operand_values(), WritesAgain));
    });
  }

private:
  static bool calls(const Instruction &I, const FunctionSet &Set) {
    return Set.contains(calleeOf(&I)) && !isRuntimeCode(I);
  }

  static bool isReductionList(const Value *Pointer) {
    const Value *List = getUnderlyingObject(Pointer);
    return isa<Instruction>(List) && any_of(List->users(), [](const User *U) {
             return callsPrefix(U, "__kmpc_nvptx_parallel_reduce");
           });
  }

  bool isCounter(PHINode &Phi) const {
    return any_of(Phi.incoming_values(), [&](Value *V) {
      return isa<LoadInst>(V) && Bounds.contains(getPointerOperand(V));
    });
  }

  /// The program's innermost loop around \p I. clang puts a critical region
  /// into a loop of its own, which ends each turn with __kmpc_syncwarp.
  Loop *getOwnLoop(const Instruction &I) const {
    Loop *L = Loops.getLoopFor(I.getParent());
    while (L && !Shared.contains(L) && L->getLoopLatch() &&
           any_of(*L->getLoopLatch(), [](Instruction &Last) {
             return isCallTo(&Last, "__kmpc_syncwarp");
           }))
      L = L->getParentLoop();
    return L;
  }

  bool isInIteration(const Instruction &I) const {
    return any_of(Shared, [&](Loop *L) { return L->contains(&I); });
  }

  /// Whether \p I updates a private variable, as `++Threads` does in a region
  /// that reduces that variable.
  bool countsThreads(Instruction &I) const {
    auto *Store = dyn_cast<StoreInst>(&I);
    Value *Variable = Store ? Store->getPointerOperand() : nullptr;
    return Store && isa<AllocaInst>(Variable) && !Bounds.contains(Variable) &&
           match(Store->getValueOperand(),
                 m_c_BinOp(m_Load(m_Specific(Variable)), m_Value()));
  }

  Function &Outlined;
  const ThreadFacts &Facts;
  LoopInfo Loops;
  /// The variables in which the runtime returns the bounds of a chunk.
  SmallPtrSet<const Value *, 4> Bounds;
  /// The thread's copies of the variables of reductions.
  SmallPtrSet<const Value *, 4> Reduced;
  /// The loops over the iterations of a chunk.
  SmallSetVector<Loop *, 2> Shared;
};

bool needsThreads(CallInst &Call, TargetKernel Kernel,
                  const ThreadFacts &Facts) {
  LoopRegion Region(*outlinedOf(*Call.getCalledFunction()), Facts);
  if (!Region.isOnlyLoops() ||
      !match(Call.getArgOperand(StrictParam), m_Zero()))
    return true;
  // Only `num_threads` promises a number of threads.
  if (!match(Call.getArgOperand(NumThreadsParam), m_AllOnes()) &&
      (Region.carriesState() || Region.actsPerThread()))
    return true;
  // The driver vectorises an inner loop across threads, even one that sums in
  // order. That outweighs the threads' cost, unless they also reduce.
  return Region.hasInnerLoops() && !Kernel.has(omphooks::Reduces);
}

/// Whether the region of \p Call does the same with any number of threads.
bool takesAnyTeam(CallInst &Call, const ThreadFacts &Facts) {
  return match(Call.getArgOperand(NumThreadsParam), m_AllOnes()) &&
         LoopRegion(*outlinedOf(*Call.getCalledFunction()), Facts)
             .isOnlyLoops();
}

} // namespace

void markSerialTeams(Module &M) {
  ThreadFacts Facts(M);
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    if (Facts.Asking.contains(&Kernel.getFunction()))
      continue;
    SmallVector<CallInst *> Regions = Kernel.getRegions();
    if (all_of(Regions,
               [&](CallInst *Region) { return takesAnyTeam(*Region, Facts); }))
      Kernel.add(ompabi::AnyTeamSize);
    if (none_of(Regions, [&](CallInst *Region) {
          return needsThreads(*Region, Kernel, Facts);
        })) {
      Kernel.add(omphooks::SerialOnCPU);
      Kernel.add(ompabi::OneThreadOnCPU);
    }
  }
}

/// Makes the thread's number and the team's size constants on a CPU, and skips
/// the barriers there. On other devices the driver folds all this away.
void foldSerialTeams(Function &F) {
  if (!(getTraits(F) & omphooks::SerialOnCPU))
    return;
  for (CallInst *Call : callsIn(F, "")) {
    StringRef Name = getInstructionName(*Call->getCalledFunction());
    bool IsSize = Name == "BuiltInWorkgroupSize";
    IRBuilder<> B(Call);
    if (IsSize || Name == "BuiltInLocalInvocationId") {
      replace(*Call, B.CreateSelect(isOnCPU(B),
                                    ConstantInt::get(Call->getType(), IsSize),
                                    B.Insert(Call->clone())));
    } else if (Name == "ControlBarrier") {
      Call->moveBefore(
          SplitBlockAndInsertIfElse(isOnCPU(B), Call, false)->getIterator());
    }
  }
}

} // namespace offload::link
