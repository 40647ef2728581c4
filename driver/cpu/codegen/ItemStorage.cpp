//===- ItemStorage.cpp - What items keep across barriers ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ItemStorage.h"

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "Divergence.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace zep::cpu {

Region findRegion(BasicBlock *Start, const RegionStarts &Starts) {
  assert(Starts.contains(Start) && "a region starts at the block");
  Region Blocks;
  Blocks.insert(Start);
  for (size_t I = 0; I < Blocks.size(); ++I)
    for (BasicBlock *Next : successors(Blocks[I]))
      if (!Starts.contains(Next))
        Blocks.insert(Next);
  return Blocks;
}

namespace {

/// With more values than this at one barrier, each is stored where it is made
/// and loaded where it is used. Otherwise all would be in registers at once,
/// and spilling them takes quadratic time to compile.
constexpr size_t MaxValuesInRegisters = 32;

void mark(Instruction *I, StringRef Kind) {
  I->setMetadata(Kind, MDNode::get(I->getContext(), {}));
}

/// Replaces the calls of VoteName and TallyName by accesses to one variable.
void lowerVotes(Function &Item) {
  IRBuilder<> B(&Item.getEntryBlock().front());
  AllocaInst *Votes = nullptr;
  for (Instruction &I : make_early_inc_range(instructions(Item))) {
    bool IsVote = isCallTo(I, Item.getParent()->getFunction(VoteName));
    if (!IsVote && !isCallTo(I, Item.getParent()->getFunction(TallyName)))
      continue;
    if (!Votes) {
      Votes = B.CreateAlloca(B.getInt1Ty());
      mark(Votes, VotesMark);
    }
    replaceCall(cast<CallInst>(&I), [&](IRBuilderBase &At) {
      Value *Any = At.CreateLoad(At.getInt1Ty(), Votes);
      if (IsVote)
        At.CreateStore(At.CreateOr(Any, I.getOperand(0)), Votes);
      return Any;
    });
  }
}

/// Whether other items could observe \p I, or change what it does.
bool touchesSharedMemory(Instruction &I) {
  if (isGroupConstant(I))
    return false;
  if (Value *Address = getLoadStorePointerOperand(&I))
    return !isa<AllocaInst>(getUnderlyingObject(Address));
  return I.mayReadOrWriteMemory();
}

/// Makes \p V available before \p Point, by moving up to \p Depth levels of
/// plain arithmetic there. Returns false if that is not enough. \p Later holds
/// \p Point and what follows it; LLVM would number the block anew for each
/// question about its order.
bool hoistBefore(Value *V, Instruction *Point, DenseSet<Value *> &Later,
                 unsigned Depth) {
  if (!Later.contains(V))
    return true;
  auto *I = cast<Instruction>(V);
  if (!Depth || I->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operand_values(), [&](Value *Operand) {
        return hoistBefore(Operand, Point, Later, Depth - 1);
      }))
    return false;
  I->moveBefore(Point->getIterator());
  Later.erase(I);
  return true;
}

/// Returns, for each shuffle of \p Item, the shuffle whose barrier it can use:
/// an earlier one of its block, or else itself. A later shuffle needs no
/// barrier of its own if its value is known by then, and no shared memory is
/// accessed in between.
MapVector<CallInst *, CallInst *> groupShuffles(Function &Item) {
  constexpr unsigned MaxHoistDepth = 4;
  Module &M = *Item.getParent();
  Function *Shuffle = findPrimitive(M, Primitive::SubgroupShuffle);
  MapVector<CallInst *, CallInst *> Leaders;
  for (BasicBlock &Block : Item) {
    CallInst *Leader = nullptr;
    DenseSet<Value *> Later;
    for (Instruction &I : Block) {
      if (isCallTo(I, Shuffle)) {
        auto *Call = cast<CallInst>(&I);
        if (!Leader || !hoistBefore(Call->getArgOperand(1), Leader, Later,
                                    MaxHoistDepth)) {
          Leader = Call;
          Later.clear();
        }
        Leaders[Call] = Leader;
      } else if (touchesSharedMemory(I)) {
        Leader = nullptr;
      }
      if (Leader)
        Later.insert(&I);
    }
  }
  return Leaders;
}

/// Carries each value across the barriers at which it is live. Within a region
/// the value is kept in an alloca, which mem2reg removes later.
class ValueCarrier {
public:
  ValueCarrier(Function &Item, const RegionStarts &Starts,
               const Divergence &Items)
      : Item(Item), Starts(Starts), Items(Items),
        SharesValues(getSchedule(Item) == Schedule::Loops) {}

  void run() {
    for (Instruction &I : instructions(Item))
      findCrossings(I);
    for (BasicBlock *Start : Starts)
      Regions.push_back(findRegion(Start, Starts));
    DenseSet<BasicBlock *> Seen;
    for (const Region &Blocks : Regions)
      for (BasicBlock *Block : Blocks)
        RegionsOverlap |= !Seen.insert(Block).second;
    for (auto &[Start, Values] : Live)
      carry(Regions[find(Starts, Start) - Starts.begin()], Values);
    for (auto [I, Variable] : Variables)
      demote(I, Variable);
  }

private:
  /// The most instructions that are spent on computing a value again. The limit
  /// is generous for the sake of addresses: LLVM cannot see that addresses that
  /// are loaded from an item array are consecutive.
  static constexpr unsigned MaxCost = 64;

  /// Adds \p I to Live for each region at whose start it is live.
  void findCrossings(Instruction &I) {
    SmallSetVector<BasicBlock *, 16> LiveIn;
    auto Add = [&](BasicBlock *Block) {
      if (Block != I.getParent())
        LiveIn.insert(Block);
    };
    for (Use &U : I.uses())
      Add(placeOf(U)->getParent());
    for (size_t Next = 0; Next < LiveIn.size(); ++Next) {
      BasicBlock *Block = LiveIn[Next];
      if (Starts.contains(Block))
        Live[Block].push_back(&I);
      for (BasicBlock *Before : predecessors(Block))
        Add(Before);
    }
  }

  static Instruction *placeOf(Use &U) {
    if (auto *Phi = dyn_cast<PHINode>(U.getUser()))
      return Phi->getIncomingBlock(U)->getTerminator();
    return cast<Instruction>(U.getUser());
  }

  bool isUniform(Instruction *I) const {
    return SharesValues && !Items.varies(I) && !isGroupConstant(*I) &&
           !isa<GetElementPtrInst>(I);
  }

  /// Returns how many instructions it takes to compute \p V again, up to
  /// MaxCost.
  unsigned cost(Value *V, unsigned Depth = 0) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || isUniform(I) || isGroupConstant(*I))
      return 0;
    if (Depth == MaxCost || I->getType()->isFPOrFPVectorTy() ||
        !isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst,
             MinMaxIntrinsic>(I))
      return MaxCost;
    if (unsigned Known = Costs.lookup(I))
      return Known;
    unsigned Total = 1;
    for (Value *Operand : I->operands())
      Total = std::min(MaxCost, Total + cost(Operand, Depth + 1));
    return Costs[I] = Total;
  }

  Value *recompute(IRBuilderBase &B, Value *V,
                   DenseMap<Value *, Value *> &Done) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I)
      return V;
    if (Value *Known = Done.lookup(I))
      return Known;
    if (isUniform(I))
      return Done[I] = B.CreateLoad(I->getType(), variableOf(I));
    Instruction *Copy = I->clone();
    for (Use &Operand : Copy->operands())
      Operand.set(recompute(B, Operand, Done));
    return Done[I] = B.Insert(Copy);
  }

  AllocaInst *variableOf(Instruction *I) {
    AllocaInst *&Variable = Variables[I];
    if (!Variable) {
      Variable =
          new AllocaInst(I->getType(), 0, "", Item.getEntryBlock().begin());
      if (isUniform(I))
        mark(Variable, UniformMark);
    }
    return Variable;
  }

  /// Returns the item array for \p I. A phi shares an array with its incoming
  /// values, unless both are live across the same barrier. A loop's back edge
  /// then copies nothing.
  const ItemArray &arrayOf(Instruction *I, Type *Stored) {
    if (auto Known = ArrayOf.find(I); Known != ArrayOf.end())
      return Arrays[Known->second];
    SmallSetVector<Value *, 8> Family;
    Family.insert(I);
    for (size_t Next = 0; Next < Family.size(); ++Next) {
      if (auto *Phi = dyn_cast<PHINode>(Family[Next]))
        for (Value *Incoming : Phi->incoming_values())
          if (isa<Instruction>(Incoming))
            Family.insert(Incoming);
      for (User *U : Family[Next]->users())
        if (isa<PHINode>(U))
          Family.insert(U);
    }
    SmallSetVector<size_t, 4> Free;
    for (Value *Member : Family)
      if (auto Known = ArrayOf.find(Member); Known != ArrayOf.end())
        Free.insert(Known->second);
    for (auto &[Start, Values] : Live)
      if (!Free.empty() && is_contained(Values, I))
        for (Value *Other : Values)
          if (auto Known = ArrayOf.find(Other); Known != ArrayOf.end())
            Free.remove(Known->second);
    if (!Free.empty())
      return Arrays[ArrayOf[I] = Free.front()];
    ArrayOf[I] = Arrays.size();
    return Arrays.emplace_back(Item, Stored);
  }

  void carry(const Region &Own, ArrayRef<Instruction *> Values) {
    BasicBlock *Start = Own.front();
    BasicBlock *Stop = Start->getSinglePredecessor();
    assert(Stop && isCallTo(Stop->front(), barrierOf(Item)) &&
           "a barrier's block leads to the region");
    IRBuilder<> Before(&Stop->front()), After(&Start->front());

    DenseMap<Value *, Value *> Done;
    DenseSet<Value *> LoadedAtUse;
    for (Instruction *I : Values) {
      AllocaInst *Variable = variableOf(I);
      if (isUniform(I))
        continue;
      if (cost(I) < MaxCost) {
        After.CreateStore(recompute(After, I, Done), Variable);
        continue;
      }
      // Booleans are stored as bytes, since LLVM cannot vectorise an array of
      // i1.
      Type *Ty = I->getType();
      Type *Stored = Ty->isIntegerTy(1) ? After.getInt8Ty() : Ty;
      const ItemArray &Array = arrayOf(I, Stored);
      // The accesses can move only if no other value shares the array, and no
      // other region shares the code that stores to it.
      bool Spreads = Values.size() > MaxValuesInRegisters && !RegionsOverlap &&
                     Stored == Ty && !isa<PHINode>(I) &&
                     none_of(I->users(), IsaPred<PHINode>);
      // The element is up to date unless this region may define the value.
      if (Spreads && I->getParent() == Stop->getSinglePredecessor()) {
        IRBuilder<> AtDefinition(I->getNextNode());
        AtDefinition.CreateStore(I, Array.at(AtDefinition));
      } else if (any_of(Regions, [&](const Region &Blocks) {
                   return Blocks.contains(Stop) &&
                          Blocks.contains(I->getParent());
                 })) {
        Value *V = Before.CreateZExt(Before.CreateLoad(Ty, Variable), Stored);
        Before.CreateStore(V, Array.at(Before));
      }
      if (Spreads && !isNeededAfterStart(I, Own)) {
        LoadedAtUse.insert(I);
        continue;
      }
      Value *V = After.CreateLoad(Stored, Array.at(After));
      After.CreateStore(After.CreateTrunc(V, Ty, "", /*IsNUW=*/true), Variable);
    }
    loadAtFirstUse(*Start, LoadedAtUse);
  }

  /// Whether the region may need the value that \p I had at its start anywhere
  /// but in its first block.
  static bool isNeededAfterStart(Instruction *I, const Region &Blocks) {
    return Blocks.contains(I->getParent()) || any_of(I->uses(), [&](Use &U) {
             BasicBlock *Place = placeOf(U)->getParent();
             return Place != Blocks.front() && Blocks.contains(Place);
           });
  }

  /// Makes \p Block read each of \p Values from its item array.
  void loadAtFirstUse(BasicBlock &Block, const DenseSet<Value *> &Values) {
    DenseMap<Value *, Value *> Loads;
    for (Instruction &User : Block)
      for (Use &Operand : User.operands()) {
        if (!Values.contains(Operand))
          continue;
        Value *&Load = Loads[Operand];
        if (IRBuilder<> B(&User); !Load)
          Load = B.CreateLoad(Operand->getType(),
                              Arrays[ArrayOf.at(Operand)].at(B));
        Operand.set(Load);
      }
  }

  /// Makes the uses of \p I in other blocks read \p Variable.
  static void demote(Instruction *I, AllocaInst *Variable) {
    DenseMap<Instruction *, Value *> Loads;
    for (Use &U : make_early_inc_range(I->uses())) {
      Instruction *Place = placeOf(U);
      if (Place->getParent() == I->getParent())
        continue;
      Value *&Load = Loads[Place];
      if (!Load)
        Load = IRBuilder<>(Place).CreateLoad(I->getType(), Variable);
      U.set(Load);
    }
    IRBuilder<>(&**I->getInsertionPointAfterDef()).CreateStore(I, Variable);
  }

  Function &Item;
  const RegionStarts &Starts;
  const Divergence &Items;
  /// False if the items may be in different regions at the same time.
  const bool SharesValues;
  SmallVector<Region, 0> Regions;
  bool RegionsOverlap = false;
  /// The values that are live at the start of each region.
  MapVector<BasicBlock *, SmallVector<Instruction *>> Live;
  MapVector<Instruction *, AllocaInst *> Variables;
  std::vector<ItemArray> Arrays;
  DenseMap<Value *, size_t> ArrayOf;
  DenseMap<Instruction *, unsigned> Costs;
};

} // namespace

// The whole group reaches each sub-group operation together, or else the kernel
// would need fibers. An item array needs no second barrier before its next use,
// because cpu-cut-regions adds one to every loop that has a barrier.
void lowerSubgroups(Function &Item) {
  if (getSchedule(Item) == Schedule::Fibers)
    return;
  unsigned Width = getSubgroupSize(Item);
  auto Barrier = [&](IRBuilderBase &B) {
    return B.CreateCall(barrierOf(Item));
  };
  auto FirstLane = [&](IRBuilderBase &B) {
    return B.CreateAnd(Item.getArg(LinearIdParam), -uint64_t(Width));
  };
  auto Publish = [&](IRBuilderBase &B, Value *V) {
    ItemArray Values(Item, V->getType());
    B.CreateStore(V, Values.at(B));
    Barrier(B);
    return Values;
  };

  for (CallInst *Call : findCalls(Item, Primitive::SubgroupBarrier))
    replaceCall(Call, Barrier);
  for (CallInst *Call : findCalls(Item, Primitive::SubgroupActive))
    replaceCall(Call, [&](IRBuilderBase &B) {
      Value *Items = loadGroupSize(B, 0);
      for (unsigned Dim : {1, 2})
        Items = B.CreateMul(Items, loadGroupSize(B, Dim));
      Value *Lanes = B.CreateBinaryIntrinsic(
          Intrinsic::umin,
          B.CreateSub(Items, B.CreateTrunc(FirstLane(B), B.getInt32Ty())),
          B.getInt32(Width));
      return B.CreateLShr(B.getInt32(~0U), B.CreateSub(B.getInt32(32), Lanes));
    });
  // The values of a group of shuffles are all stored before its one barrier.
  MapVector<CallInst *, CallInst *> Leaders = groupShuffles(Item);
  // The SLP vectoriser compares the accesses to item arrays in pairs. This
  // attribute turns the vectorisers off, which leave shuffles scalar anyway.
  constexpr size_t MaxShufflesToVectorize = 256;
  if (Leaders.size() > MaxShufflesToVectorize)
    Item.addFnAttr(Attribute::NoImplicitFloat);
  std::vector<ItemArray> Published;
  DenseMap<CallInst *, size_t> GroupSizes;
  for (CallInst *Leader : make_second_range(Leaders))
    ++GroupSizes[Leader];
  for (auto [Call, Leader] : Leaders) {
    IRBuilder<> B(Leader);
    Value *V = Call->getArgOperand(1);
    if (auto *Made = dyn_cast<Instruction>(V);
        Made && Made->getParent() == Leader->getParent() &&
        GroupSizes[Leader] > MaxValuesInRegisters)
      B.SetInsertPoint(*Made->getInsertionPointAfterDef());
    B.CreateStore(V, Published.emplace_back(Item, V->getType()).at(B));
  }
  for (auto [Member, Values] : zip_equal(Leaders, Published))
    replaceCall(Member.first, [&](IRBuilderBase &B) {
      auto [Call, Leader] = Member;
      if (Call == Leader)
        Barrier(B);
      Value *Lane = B.CreateZExt(B.CreateAnd(Call->getArgOperand(2), Width - 1),
                                 B.getInt64Ty());
      LoadInst *Load = B.CreateLoad(
          B.getInt32Ty(), Values.at(B, B.CreateOr(FirstLane(B), Lane)));
      mark(Load, ShuffleMark);
      return Load;
    });
  for (CallInst *Call : findCalls(Item, Primitive::SubgroupBallot))
    replaceCall(Call, [&](IRBuilderBase &B) {
      ItemArray Votes =
          Publish(B, B.CreateSExt(Call->getArgOperand(1), B.getInt8Ty()));
      Value *Row = B.CreateLoad(FixedVectorType::get(B.getInt8Ty(), Width),
                                Votes.at(B, FirstLane(B)));
      Value *Bits = B.CreateBitCast(B.CreateIsNeg(Row), B.getIntNTy(Width));
      return B.CreateAnd(B.CreateZExt(Bits, B.getInt32Ty()),
                         Call->getArgOperand(0));
    });
}

void expandPrivateVariables(Function &Item) {
  if (getSchedule(Item) == Schedule::Fibers ||
      findCalls(Item, Primitive::Barrier).empty())
    return;
  // Lifetime markers and alias scopes describe one item's run from start to
  // end, which no longer holds once the items are interleaved.
  for (Instruction &I : make_early_inc_range(instructions(Item))) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (I.isLifetimeStartOrEnd() || isa<NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
  }
  for (Instruction &I : make_early_inc_range(Item.getEntryBlock()))
    if (auto *Variable = dyn_cast<AllocaInst>(&I)) {
      assert(Variable->isStaticAlloca() && "other kernels need fibers");
      IRBuilder<> B(Variable);
      uint64_t Bytes = *Variable->getAllocationSize(I.getDataLayout());
      ItemArray Copies(Item, Bytes, Variable->getAlign());
      Variable->replaceAllUsesWith(Copies.at(B));
      Variable->eraseFromParent();
    }
}

void splitAtBarriers(Function &Item) {
  if (getSchedule(Item) == Schedule::Fibers)
    return;
  SmallVector<CallInst *> Barriers = findCalls(Item, Primitive::Barrier);
  if (Barriers.empty())
    return;
  assert(none_of(Item.getEntryBlock(), IsaPred<AllocaInst>) &&
         "cpu-expand-private-variables has run");

  RegionStarts Starts;
  Starts.insert(&Item.getEntryBlock());
  for (CallInst *Barrier : Barriers) {
    BasicBlock *Stop = Barrier->getParent()->splitBasicBlock(Barrier);
    Starts.insert(Stop->splitBasicBlock(Barrier->getNextNode()));
  }
  // All items may load from an address that only one of them goes on to write
  // and use. So a loaded value is never shared, even where a branch on it is
  // trusted to be uniform.
  Divergence Branches(Item, /*TrustLoads=*/synchronizes(Item));
  Divergence Items(Item, /*TrustLoads=*/false, &Branches);
  ValueCarrier(Item, Starts, Items).run();
  lowerVotes(Item);
}

} // namespace zep::cpu
