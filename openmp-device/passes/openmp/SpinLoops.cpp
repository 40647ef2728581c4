//===- SpinLoops.cpp - Makes loops that wait for a thread yield -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lanes of a sub-group run in lockstep, so a lane that spins keeps the
// others from ever storing the value that it waits for. A loop may be waiting
// if its exit depends on a *poll*: a read that can see another thread's store.
// A yield forces omp-merge-barriers to restructure the whole kernel, which
// makes it slower, so loops that are sure to end by themselves are left alone.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// The number of iterations between yields: for a loop that does nothing but
/// wait, and for a loop that may be doing work.
constexpr unsigned IdlePeriod = 2, BusyPeriod = 64;

/// The pointer that a load, store or atomic accesses; null for others.
Value *addressOf(Instruction &I) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
             ? I.getOperand(0)
             : getLoadStorePointerOperand(&I);
}

/// A condition, and its value.
using Fact = std::pair<Value *, bool>;

/// The conditions whose values are known when \p From branches to \p To.
SmallVector<Fact> factsOnEdge(BasicBlock *From, BasicBlock *To) {
  auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
  if (!Branch || !Branch->isConditional())
    return {};
  SmallSetVector<std::pair<Value *, unsigned>, 4> Known;
  Known.insert({Branch->getCondition(), Branch->getSuccessor(0) == To});
  for (size_t I = 0; I < Known.size(); ++I) {
    auto [Condition, Holds] = Known[I];
    Value *A = nullptr, *B = nullptr;
    if (match(Condition, m_Not(m_Value(A)))) {
      Known.insert({A, !Holds});
    } else if (Holds ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
                     : match(Condition, m_LogicalOr(m_Value(A), m_Value(B)))) {
      Known.insert({A, Holds});
      Known.insert({B, Holds});
    }
  }
  return to_vector_of<Fact>(Known);
}

/// Finds the functions that poll, and those that acquire: after a fence or a
/// lock, even a plain read can see another thread's store.
struct PollingFunctions {
  FunctionSet Polling, Acquiring;

  bool acquires(Instruction &I) const {
    return isa<FenceInst>(I) || isAcquire(I) ||
           Acquiring.contains(calleeOf(&I));
  }

  /// The polls among \p Code, which is a loop or a function that a loop may
  /// call.
  SmallVector<Instruction *> findPolls(ArrayRef<Instruction *> Code) const {
    bool Acquires = any_of(Code, [&](Instruction *I) { return acquires(*I); });
    SmallDenseMap<Value *, unsigned> Writes;
    for (Instruction *I : Code)
      if (I->isAtomic() && !isa<LoadInst>(I))
        ++Writes[addressOf(*I)];

    auto IsPoll = [&](Instruction *I) {
      // The runtime's own loops already yield.
      if (isRuntimeCode(*I))
        return false;
      if (Function *Callee = calleeOf(I))
        return Polling.contains(Callee) ||
               ((Acquires || I->isVolatile()) && I->mayReadFromMemory() &&
                (!Callee->isDeclaration() || isa<MemTransferInst>(I)));
      if (!addressOf(*I) || isa<StoreInst>(I) ||
          isa<AllocaInst>(getUnderlyingObject(addressOf(*I))))
        return false;
      // An atomic addition that draws a ticket makes progress. It is a poll
      // only if it may add 0, or if the code also writes the counter elsewhere.
      if (auto *Update = dyn_cast<AtomicRMWInst>(I);
          Update && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub},
                                 Update->getOperation()))
        return !isKnownNonZero(Update->getValOperand(), I->getDataLayout()) ||
               Writes[addressOf(*I)] > 1;
      return I->isAtomic() || I->isVolatile() || Acquires;
    };
    return to_vector(make_filter_range(Code, IsPoll));
  }

  explicit PollingFunctions(Module &M) {
    auto Collect = [&](auto Holds) {
      FunctionSet Found;
      for (Function &F : M)
        if (!F.hasFnAttribute(RuntimeMark) &&
            Holds(to_vector(make_pointer_range(instructions(F)))))
          Found.insert(&F);
      return withCallers(std::move(Found));
    };
    Acquiring = Collect([&](ArrayRef<Instruction *> Code) {
      return any_of(Code, [&](Instruction *I) { return acquires(*I); });
    });
    Polling = Collect(
        [&](ArrayRef<Instruction *> Code) { return !findPolls(Code).empty(); });
  }
};

/// Decides whether one loop may be waiting. The loop need not be reducible.
class SpinAnalysis {
public:
  SpinAnalysis(const Cycle &Loop, const PostDominatorTree &PostDominators)
      : Loop(Loop), PostDominators(PostDominators) {
    for (BasicBlock *Block : Loop.blocks())
      append_range(Code, make_pointer_range(*Block));
  }

  /// The number of iterations between yields, or 0 if the loop need not yield.
  unsigned choosePeriod(const PollingFunctions &Functions) {
    Polls = Functions.findPolls(Code);
    if (!endDependsOnPolls() ||
        !canRepeatWithout([&](BasicBlock *From, BasicBlock *To) {
          return hasBarrierOrYield(*From) || retriesUpdate(From, To);
        }))
      return 0;
    if (isIdle())
      return IdlePeriod;
    // A counter bounds real work if it indexes an array, or if every polled
    // address changes. Any other counter may be a long timeout.
    bool CountsWork = walksArray() || none_of(Polls, [&](Instruction *Poll) {
                        return !isInside(addressOf(*Poll));
                      });
    return canRepeatWithout([&](BasicBlock *From, BasicBlock *To) {
      return checksCounter(From, To, /*MustBeShort=*/!CountsWork);
    })
               ? BusyPeriod
               : 0;
  }

private:
  bool isInside(const Value *V) const {
    auto *I = dyn_cast_if_present<Instruction>(V);
    return I && Loop.contains(I->getParent());
  }

  /// Whether an iteration can avoid all edges for which \p Matches holds.
  bool canRepeatWithout(
      function_ref<bool(BasicBlock *, BasicBlock *)> Matches) const {
    SmallSetVector<BasicBlock *, 16> Reached;
    Reached.insert(Loop.getHeader());
    for (size_t I = 0; I < Reached.size(); ++I)
      for (BasicBlock *Next : successors(Reached[I])) {
        if (!Loop.contains(Next) || Matches(Reached[I], Next))
          continue;
        if (Next == Loop.getHeader())
          return true;
        Reached.insert(Next);
      }
    return false;
  }

  /// Whether an exit of the loop depends on a poll, through values, memory or
  /// branches.
  bool endDependsOnPolls() {
    Dependent.insert_range(Polls);
    for (size_t Next = 0; Next < Dependent.size(); ++Next) {
      Instruction *I = Dependent[Next];
      for (User *U : I->users())
        if (isInside(U))
          Dependent.insert(cast<Instruction>(U));
      if (I->mayWriteToMemory() && !I->isAtomic())
        addReadersOf(*I);
      if (I->isTerminator())
        addControlledBy(I->getParent());
    }
    return any_of(Dependent, [&](Instruction *I) {
      return I->isTerminator() && any_of(successors(I), [&](BasicBlock *To) {
               return !Loop.contains(To) &&
                      !isa<UnreachableInst>(To->getTerminator());
             });
    });
  }

  /// Adds to Dependent the reads that may see the value of \p Write.
  void addReadersOf(Instruction &Write) {
    if (isa<LoadInst>(Write) || Write.isLifetimeStartOrEnd())
      return;
    Value *Object =
        isa<StoreInst>(Write) ? getUnderlyingObject(addressOf(Write)) : nullptr;
    for (Instruction *I : Code)
      if (I->mayReadFromMemory() && !I->isAtomic() &&
          (!Object || isInside(Object) || !addressOf(*I) ||
           getUnderlyingObject(addressOf(*I)) == Object))
        Dependent.insert(I);
  }

  /// Adds to Dependent the phis, writes and branches that are control dependent
  /// on the terminator of \p Branch.
  void addControlledBy(BasicBlock *Branch) {
    BasicBlock *Join = PostDominators[Branch]->getIDom()->getBlock();
    SmallSetVector<BasicBlock *, 16> Reached(from_range, successors(Branch));
    for (size_t Next = 0; Next < Reached.size(); ++Next) {
      BasicBlock *Block = Reached[Next];
      if (!Loop.contains(Block))
        continue;
      Dependent.insert_range(make_pointer_range(Block->phis()));
      if (Block == Join)
        continue;
      for (Instruction &I : *Block)
        if (I.mayWriteToMemory() ||
            (I.isTerminator() && I.getNumSuccessors() > 1))
          Dependent.insert(&I);
      Reached.insert_range(successors(Block));
    }
  }

  static bool hasBarrierOrYield(BasicBlock &Block) {
    return any_of(Block, [](Instruction &I) {
      return isCallTo(&I, BarrierName) || isCallTo(&I, YieldName);
    });
  }

  /// Whether \p Swap expects what the loop last saw at its address.
  bool expectsLatest(AtomicCmpXchgInst &Swap) const {
    SmallSetVector<Value *, 8> Sources;
    Sources.insert(Swap.getCompareOperand());
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      if (!isInside(Sources[Next]))
        return false;
      auto *I = cast<Instruction>(Sources[Next]);
      if (auto *Phi = dyn_cast<PHINode>(I)) {
        for (auto [From, V] : zip(Phi->blocks(), Phi->incoming_values()))
          if (Loop.contains(From))
            Sources.insert(V);
      } else if (isa<BitCastInst, PtrToIntInst, IntToPtrInst, ExtractValueInst,
                     FreezeInst, SelectInst>(I)) {
        Sources.insert_range(
            drop_begin(I->operand_values(), isa<SelectInst>(I)));
      } else if (addressOf(*I) != Swap.getPointerOperand()) {
        return false;
      }
    }
    return true;
  }

  /// Whether the edge is taken only if a lock-free update has failed. The next
  /// attempt can succeed without help from another thread.
  bool retriesUpdate(BasicBlock *From, BasicBlock *To) const {
    return any_of(factsOnEdge(From, To), [&](Fact Known) {
      Value *Pair = nullptr;
      return !Known.second &&
             match(Known.first, m_ExtractValue<1>(m_Value(Pair))) &&
             isa<AtomicCmpXchgInst>(Pair) &&
             expectsLatest(*cast<AtomicCmpXchgInst>(Pair));
    });
  }

  /// Whether each iteration changes \p V by a loop-invariant step.
  bool isCounter(Value *V) const {
    auto *Phi = dyn_cast<PHINode>(V);
    if (!Phi || Phi->getParent() != Loop.getHeader())
      return false;
    return all_of(Phi->blocks(), [&](BasicBlock *From) {
      Value *Next = Phi->getIncomingValueForBlock(From), *Step = nullptr;
      return !Loop.contains(From) ||
             ((match(Next, m_c_Add(m_Specific(Phi), m_Value(Step))) ||
               match(Next, m_Sub(m_Specific(Phi), m_Value(Step))) ||
               match(Next, m_GEP(m_Specific(Phi), m_Value(Step)))) &&
              !isInside(Step));
    });
  }

  /// The counter from which \p V is computed by extensions and additions, or
  /// null.
  PHINode *findCounter(Value *V, unsigned Depth = 6) const {
    if (isCounter(V))
      return cast<PHINode>(V);
    if (Depth && isInside(V) &&
        (isa<SExtInst, ZExtInst, GetElementPtrInst>(V) ||
         match(V, m_Add(m_Value(), m_Value()))))
      for (Value *Operand : cast<User>(V)->operand_values())
        if (PHINode *Counter = findCounter(Operand, Depth - 1))
          return Counter;
    return nullptr;
  }

  bool walksArray() const {
    return any_of(Code, [&](Instruction *I) {
      return addressOf(*I) && findCounter(addressOf(*I));
    });
  }

  /// Whether \p Counter reaches \p Bound before the loop would yield.
  bool isShort(PHINode &Counter, Value *Bound) const {
    const APInt *First = nullptr, *Last = nullptr;
    return match(Bound, m_APInt(Last)) &&
           all_of(Counter.incoming_values(), [&](Value *V) {
             return isInside(V) || (match(V, m_APInt(First)) &&
                                    V->getType() == Bound->getType() &&
                                    (*Last - *First).abs().ule(BusyPeriod));
           });
  }

  bool comparesCounter(Value *Condition, bool MustBeShort) const {
    auto Compares = [&](Value *Moving, Value *Bound) {
      while (isa<TruncInst>(Moving))
        Moving = cast<User>(Moving)->getOperand(0);
      PHINode *Counter = findCounter(Moving);
      if (!Counter || MustBeShort)
        return Counter && isShort(*Counter, Bound);
      auto *Read = dyn_cast<LoadInst>(Bound);
      return !isInside(Bound) || (Read && !is_contained(Polls, Read) &&
                                  !isInside(Read->getPointerOperand()));
    };
    Value *A = nullptr, *B = nullptr;
    return match(Condition, m_ICmp(m_Value(A), m_Value(B))) &&
           (Compares(A, B) || Compares(B, A));
  }

  /// Whether the edge is taken only while a counter is within its bounds.
  bool checksCounter(BasicBlock *From, BasicBlock *To, bool MustBeShort) const {
    return any_of(successors(From),
                  [&](BasicBlock *Other) { return !Loop.contains(Other); }) &&
           any_of(factsOnEdge(From, To), [&](Fact Known) {
             return comparesCounter(Known.first, MustBeShort);
           });
  }

  /// Whether the loop only polls fixed addresses, and perhaps counts its
  /// attempts.
  bool isIdle() const {
    auto OnlyCounts = [&](Instruction *Counter) {
      return all_of(Counter->users(), [&](User *U) {
        return !isInside(U) || isa<ICmpInst>(U) ||
               is_contained(Counter->operand_values(), U);
      });
    };
    return all_of(Code, [&](Instruction *I) {
      if (isa<PHINode>(I) && I->getParent() == Loop.getHeader())
        return isCounter(I) ? OnlyCounts(I)
                            : all_of(I->operand_values(), [&](Value *V) {
                                return !isInside(V) ||
                                       isa<LoadInst, ExtractValueInst>(V);
                              });
      return !I->mayReadOrWriteMemory() || isa<FenceInst>(I) ||
             (is_contained(Polls, I) && addressOf(*I) &&
              !isInside(addressOf(*I)));
    });
  }

  const Cycle &Loop;
  const PostDominatorTree &PostDominators;
  SmallVector<Instruction *> Code, Polls;
  /// The instructions whose result or execution depends on a poll.
  SmallSetVector<Instruction *, 16> Dependent;
};

/// Whether an iteration of \p Loop may take a lock.
bool mayLock(const Cycle &Loop, const PollingFunctions &Functions) {
  for (BasicBlock *Block : Loop.blocks())
    for (Instruction &I : *Block)
      if (Functions.Acquiring.contains(calleeOf(&I)) ||
          (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) &&
           any_of(Loop.children(),
                  [&](Cycle *Inner) { return Inner->contains(Block); })))
        return true;
  return false;
}

/// Adds a count of the iterations of \p Loop, and returns it. Adds no block.
Instruction *countIterations(const Cycle &Loop) {
  BasicBlock *Header = Loop.getHeader();
  IRBuilder<> B(&Header->getParent()->getEntryBlock().front());
  AllocaInst *Count = B.CreateAlloca(B.getInt32Ty());
  for (BasicBlock *Entry : Loop.entries())
    for (BasicBlock *From : predecessors(Entry))
      if (!Loop.contains(From))
        IRBuilder<>(From->getTerminator()).CreateStore(B.getInt32(0), Count);
  B.SetInsertPoint(Header->getFirstInsertionPt());
  Value *Next = B.CreateAdd(B.CreateLoad(B.getInt32Ty(), Count), B.getInt32(1));
  B.CreateStore(Next, Count);
  return cast<Instruction>(Next);
}

void insertYield(Instruction *Count, unsigned Period, bool Locks) {
  assert(isPowerOf2_32(Period) && "the count is tested with a mask");
  IRBuilder<> B(Count->getNextNode());
  Value *IsTime = B.CreateIsNull(B.CreateAnd(Count, Period - 1));
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(IsTime, B.GetInsertPoint(), false));
  // The same lane wins a lock each time. So a thread that takes a lock in order
  // to poll skips more and more rounds, until every other thread has had the
  // lock.
  if (Locks) {
    Value *Rounds = B.CreateBinaryIntrinsic(Intrinsic::umin, Count,
                                            B.getInt32(ompabi::MaxTeamSize));
    B.SetInsertPoint(SplitBlockAndInsertSimpleForLoop(B.CreateOr(Rounds, 1),
                                                      B.GetInsertPoint())
                         .first);
  }
  B.CreateCall(
      Count->getModule()->getOrInsertFunction(YieldName, B.getVoidTy()));
}

} // namespace

void yieldInSpinLoops(Module &M) {
  PollingFunctions Functions(M);
  for (Function *F : Functions.Polling) {
    CycleInfo Cycles;
    Cycles.compute(*F);
    PostDominatorTree PostDominators(*F);
    SmallVector<std::pair<const Cycle *, unsigned>> Spinning;
    for (const Cycle *Outermost : Cycles.toplevel_cycles())
      for (const Cycle *Loop : depth_first(Outermost))
        if (unsigned Period =
                SpinAnalysis(*Loop, PostDominators).choosePeriod(Functions))
          Spinning.emplace_back(Loop, Period);

    // Cycles does not know the blocks that insertYield adds.
    SmallVector<std::tuple<Instruction *, unsigned, bool>> Yields;
    for (auto [Loop, Period] : Spinning)
      Yields.emplace_back(countIterations(*Loop), Period,
                          mayLock(*Loop, Functions));
    for (auto [Count, Period, Locks] : Yields)
      insertYield(Count, Period, Locks);
    promoteLocals(*F);
  }
}

} // namespace offload::link
