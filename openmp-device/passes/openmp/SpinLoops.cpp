//===- SpinLoops.cpp - Makes loops that wait for a thread yield -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lanes of a sub-group run in step, so one that spins keeps the others from
// ever storing what it waits for. A loop may be waiting if its end depends on a
// poll: a read that can see another thread's store. To yield costs the kernel
// its structure, so loops that end by themselves are left alone.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "Stages.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace omplower;
using namespace PatternMatch;

namespace {

/// After how many turns a loop yields, if it does nothing but wait, and if it
/// may be doing work. Powers of two.
constexpr unsigned IdleTurns = 2, BusyTurns = 64;
/// The most threads that a team can have.
constexpr unsigned MaxRivals = 1024;

Value *addressOf(Instruction &I) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
             ? I.getOperand(0)
             : getLoadStorePointerOperand(&I);
}

/// A condition, and its value.
using Fact = std::pair<Value *, bool>;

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

/// The functions that poll, and those after which plain reads do.
struct PollingFunctions {
  FunctionSet Polling, Acquiring;

  bool acquires(Instruction &I) const {
    return isa<FenceInst>(I) || isAcquire(I) ||
           Acquiring.contains(calleeOf(&I));
  }

  /// The polls in code that may be repeated as a whole.
  SmallVector<Instruction *> findPolls(ArrayRef<Instruction *> Code) const {
    bool Acquires = any_of(Code, [&](Instruction *I) { return acquires(*I); });
    SmallDenseMap<Value *, unsigned> Writes;
    for (Instruction *I : Code)
      if (I->isAtomic() && !isa<LoadInst>(I))
        ++Writes[addressOf(*I)];

    auto IsPoll = [&](Instruction *I) {
      // The runtime yields where it waits.
      if (isRuntimeCode(*I))
        return false;
      if (Function *Callee = calleeOf(I))
        return Polling.contains(Callee) ||
               ((Acquires || I->isVolatile()) && I->mayReadFromMemory() &&
                (!Callee->isDeclaration() || isa<MemTransferInst>(I)));
      if (!addressOf(*I) || isa<StoreInst>(I) ||
          isa<AllocaInst>(getUnderlyingObject(addressOf(*I))))
        return false;
      // To draw a ticket is progress, unless it is handed back.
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

/// Judges one loop, which need not be reducible.
class SpinAnalysis {
public:
  SpinAnalysis(const Cycle &Loop, const PostDominatorTree &PostDominators)
      : Loop(Loop), PostDominators(PostDominators) {
    for (BasicBlock *Block : Loop.blocks())
      append_range(Code, make_pointer_range(*Block));
  }

  /// After how many turns the loop should yield; 0 for never.
  unsigned chooseTurns(const PollingFunctions &Functions) {
    Polls = Functions.findPolls(Code);
    if (!endDependsOnPolls() ||
        !canRepeatWithout([&](BasicBlock *From, BasicBlock *To) {
          return meetsOthers(*From) || retriesUpdate(From, To);
        }))
      return 0;
    if (isIdle())
      return IdleTurns;
    // Any other counter may be a timeout, and a long one.
    bool CountsWork = walksArray() || none_of(Polls, [&](Instruction *Poll) {
                        return !isInside(addressOf(*Poll));
                      });
    return canRepeatWithout([&](BasicBlock *From, BasicBlock *To) {
      return checksCounter(From, To, /*MustBeShort=*/!CountsWork);
    })
               ? BusyTurns
               : 0;
  }

private:
  bool isInside(const Value *V) const {
    auto *I = dyn_cast_if_present<Instruction>(V);
    return I && Loop.contains(I->getParent());
  }

  /// Whether a turn can avoid all edges that \p Matches.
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

  /// Follows the polls through values, memory and branches.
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

  /// Adds the reads that may get a value back from \p Write.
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

  static bool meetsOthers(BasicBlock &Block) {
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
  /// try needs nobody's help.
  bool retriesUpdate(BasicBlock *From, BasicBlock *To) const {
    return any_of(factsOnEdge(From, To), [&](Fact Known) {
      Value *Pair = nullptr;
      return !Known.second &&
             match(Known.first, m_ExtractValue<1>(m_Value(Pair))) &&
             isa<AtomicCmpXchgInst>(Pair) &&
             expectsLatest(*cast<AtomicCmpXchgInst>(Pair));
    });
  }

  /// Whether each turn moves \p V on by a step that no poll decides.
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

  /// The counter that \p V moves in step with, or null.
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
                                    (*Last - *First).abs().ule(BusyTurns));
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

  /// Whether the loop only polls fixed addresses, and perhaps counts its tries.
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
  /// What a poll has a say in.
  SmallSetVector<Instruction *, 16> Dependent;
};

/// Whether a turn of \p Loop may take a lock.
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

/// Counts the turns of \p Loop, without adding a block.
Instruction *countTurns(const Cycle &Loop) {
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

void insertYield(Instruction *Count, unsigned Turns, bool Locks) {
  IRBuilder<> B(Count->getNextNode());
  Value *IsTime = B.CreateIsNull(B.CreateAnd(Count, Turns - 1));
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(IsTime, B.GetInsertPoint(), false));
  // The same lane wins a lock each time. So a thread that waits under a lock
  // sits out ever more rounds, until each rival has had its turn.
  if (Locks) {
    Value *Rounds =
        B.CreateBinaryIntrinsic(Intrinsic::umin, Count, B.getInt32(MaxRivals));
    B.SetInsertPoint(SplitBlockAndInsertSimpleForLoop(B.CreateOr(Rounds, 1),
                                                      B.GetInsertPoint())
                         .first);
  }
  B.CreateCall(
      Count->getModule()->getOrInsertFunction(YieldName, B.getVoidTy()));
}

} // namespace

void omplower::yieldInSpinLoops(Module &M) {
  PollingFunctions Functions(M);
  for (Function *F : Functions.Polling) {
    CycleInfo Cycles;
    Cycles.compute(*F);
    PostDominatorTree PostDominators(*F);
    SmallVector<std::pair<const Cycle *, unsigned>> Spinning;
    for (const Cycle *Outermost : Cycles.toplevel_cycles())
      for (const Cycle *Loop : depth_first(Outermost))
        if (unsigned Turns =
                SpinAnalysis(*Loop, PostDominators).chooseTurns(Functions))
          Spinning.emplace_back(Loop, Turns);

    // Cycles does not know the blocks that insertYield adds.
    SmallVector<std::tuple<Instruction *, unsigned, bool>> Yields;
    for (auto [Loop, Turns] : Spinning)
      Yields.emplace_back(countTurns(*Loop), Turns, mayLock(*Loop, Functions));
    for (auto [Count, Turns, Locks] : Yields)
      insertYield(Count, Turns, Locks);
    promoteLocals(*F);
  }
}
