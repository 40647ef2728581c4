//===- ItemStorage.cpp - What items keep across barriers ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ItemStorage.h"

#include "CPUPasses.h"
#include "Divergence.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace zep::cpu {

Region SplitItem::regionAt(BasicBlock *Entry) const {
  Region Blocks;
  Blocks.insert(Entry);
  for (size_t I = 0; I < Blocks.size(); ++I)
    for (BasicBlock *Next : successors(Blocks[I]))
      if (!Entries.contains(Next))
        Blocks.insert(Next);
  return Blocks;
}

namespace {

/// The whole group reaches each of these calls together, so lanes can trade
/// values through an array and a barrier. No second barrier is needed before
/// the array's next use: shapeRegions puts one in every loop that has another.
void lowerSubgroupCalls(Kernel &K) {
  Function &Item = *K.Entry;
  unsigned Width = K.Plan.SubgroupSize;
  auto Barrier = [&](IRBuilderBase &B) {
    return B.CreateCall(
        compiler::declarePrimitive(*Item.getParent(), Primitive::Barrier));
  };
  auto FirstLane = [&](IRBuilderBase &B) {
    return B.CreateAnd(Item.getArg(LinearIdParam), -uint64_t(Width));
  };
  auto Publish = [&](IRBuilderBase &B, Value *V) {
    ItemArray Values(K, V->getType());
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
  for (CallInst *Call : findCalls(Item, Primitive::SubgroupShuffle))
    replaceCall(Call, [&](IRBuilderBase &B) {
      ItemArray Values = Publish(B, Call->getArgOperand(1));
      Value *Lane = B.CreateZExt(B.CreateAnd(Call->getArgOperand(2), Width - 1),
                                 B.getInt64Ty());
      LoadInst *Load = B.CreateLoad(
          B.getInt32Ty(), Values.at(B, B.CreateOr(FirstLane(B), Lane)));
      Load->setMetadata(ShuffleMark, MDNode::get(B.getContext(), {}));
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

AllocaInst *lowerVotes(Function &Item) {
  IRBuilder<> B(&Item.getEntryBlock().front());
  AllocaInst *Votes = nullptr;
  for (Instruction &I : make_early_inc_range(instructions(Item))) {
    bool IsVote = isCallTo(I, Item.getParent()->getFunction(VoteName));
    if (!IsVote && !isCallTo(I, Item.getParent()->getFunction(TallyName)))
      continue;
    if (!Votes)
      Votes = B.CreateAlloca(B.getInt1Ty());
    replaceCall(cast<CallInst>(&I), [&](IRBuilderBase &At) {
      Value *Any = At.CreateLoad(At.getInt1Ty(), Votes);
      if (IsVote)
        At.CreateStore(At.CreateOr(Any, I.getOperand(0)), Votes);
      return Any;
    });
  }
  return Votes;
}

void moveVariablesToStorage(Kernel &K) {
  // Both kinds of marker describe one item's run from start to end.
  for (Instruction &I : make_early_inc_range(instructions(*K.Entry))) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (I.isLifetimeStartOrEnd() || isa<NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
  }
  for (Instruction &I : make_early_inc_range(K.Entry->getEntryBlock()))
    if (auto *Variable = dyn_cast<AllocaInst>(&I)) {
      IRBuilder<> B(Variable);
      uint64_t Bytes = *Variable->getAllocationSize(I.getDataLayout());
      ItemArray Copies(K, Bytes, Variable->getAlign());
      Variable->replaceAllUsesWith(Copies.at(B));
      Variable->eraseFromParent();
    }
}

/// Carries each value across the barriers at which it is live, in the cheapest
/// of three ways. In between it is in a variable, for mem2reg to clear up.
class ValueCarrier {
public:
  ValueCarrier(Kernel &K, SplitItem &Split, const Divergence &Items)
      : K(K), Split(Split), Items(Items) {}

  void run() {
    for (Instruction &I : instructions(*K.Entry))
      findCrossings(I);
    for (BasicBlock *Entry : Split.Entries)
      Regions.push_back(Split.regionAt(Entry));
    for (auto &[Entry, Values] : Live)
      carry(Entry, Values);
    for (auto [I, Variable] : Variables)
      demote(I, Variable);
  }

private:
  /// Computing a value again must not cost much more than loading it, but an
  /// address is worth a lot: one that is loaded cannot be seen to be a vector.
  static constexpr unsigned MaxCost = 64;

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
      if (Split.Entries.contains(Block))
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
    return K.Plan.Kind == Schedule::Loops && !Items.varies(I) &&
           !isGroupConstant(*I) && !isa<GetElementPtrInst>(I);
  }

  /// The instructions that it takes to compute \p V again, up to MaxCost.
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
          new AllocaInst(I->getType(), 0, "", K.Entry->getEntryBlock().begin());
      if (isUniform(I))
        Split.Uniform.push_back(Variable);
    }
    return Variable;
  }

  /// A phi shares an array with what flows into it, unless both cross the same
  /// barrier. Going round a loop then copies nothing.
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
    for (auto &[Entry, Values] : Live)
      if (!Free.empty() && is_contained(Values, I))
        for (Value *Other : Values)
          if (auto Known = ArrayOf.find(Other); Known != ArrayOf.end())
            Free.remove(Known->second);
    if (!Free.empty())
      return Arrays[ArrayOf[I] = Free.front()];
    ArrayOf[I] = Arrays.size();
    return Arrays.emplace_back(K, Stored);
  }

  void carry(BasicBlock *Entry, ArrayRef<Instruction *> Values) {
    BasicBlock *Stop = Entry->getSinglePredecessor();
    IRBuilder<> Before(Stop->getTerminator()), After(&Entry->front());

    DenseMap<Value *, Value *> Done;
    for (Instruction *I : Values) {
      AllocaInst *Variable = variableOf(I);
      if (isUniform(I))
        continue;
      if (cost(I) < MaxCost) {
        After.CreateStore(recompute(After, I, Done), Variable);
        continue;
      }
      // A vector of i1 is packed, unlike an array of them.
      Type *Ty = I->getType();
      Type *Stored = Ty->isIntegerTy(1) ? After.getInt8Ty() : Ty;
      const ItemArray &Array = arrayOf(I, Stored);
      if (any_of(Regions, [&](const Region &Blocks) {
            return Blocks.contains(Stop) && Blocks.contains(I->getParent());
          })) {
        Value *V = Before.CreateZExt(Before.CreateLoad(Ty, Variable), Stored);
        Before.CreateStore(V, Array.at(Before));
      }
      Value *V = After.CreateLoad(Stored, Array.at(After));
      After.CreateStore(After.CreateTrunc(V, Ty, "", /*IsNUW=*/true), Variable);
    }
  }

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

  Kernel &K;
  SplitItem &Split;
  const Divergence &Items;
  SmallVector<Region, 0> Regions;
  MapVector<BasicBlock *, SmallVector<Instruction *>> Live;
  MapVector<Instruction *, AllocaInst *> Variables;
  std::vector<ItemArray> Arrays;
  DenseMap<Value *, size_t> ArrayOf;
  DenseMap<Instruction *, unsigned> Costs;
};

} // namespace

SplitItem splitAtBarriers(Kernel &K) {
  Function &Item = *K.Entry;
  lowerSubgroupCalls(K);
  bool TrustLoads = !findCalls(Item, Primitive::Barrier).empty();
  if (K.Plan.Kind == Schedule::Loops)
    shapeRegions(K, TrustLoads);

  SplitItem Split;
  Split.Entries.insert(&Item.getEntryBlock());
  SmallVector<CallInst *> Barriers = findCalls(Item, Primitive::Barrier);
  if (Barriers.empty()) {
    Split.SharesStack = any_of(Item.getEntryBlock(), IsaPred<AllocaInst>);
    return Split;
  }

  moveVariablesToStorage(K);
  for (CallInst *Barrier : Barriers) {
    BasicBlock *Stop = Barrier->getParent()->splitBasicBlock(Barrier);
    Split.Entries.insert(Stop->splitBasicBlock(Barrier));
    Barrier->eraseFromParent();
  }
  // All items may load what only one of them writes and goes on to use, so a
  // loaded value is each item's own even where branches on it are trusted.
  Divergence Branches(Item, TrustLoads);
  Divergence Items(Item, /*TrustLoads=*/false, &Branches);
  ValueCarrier(K, Split, Items).run();
  Split.Votes = lowerVotes(Item);
  return Split;
}

} // namespace zep::cpu
