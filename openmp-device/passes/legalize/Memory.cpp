//===- Memory.cpp - The accesses and atomics that SPIR-V lacks ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The most stores that a fill of a known size becomes.
constexpr uint64_t MaxUnrolled = 16;

/// Fills or moves memory in the widest units that size and alignment allow.
void expand(MemIntrinsic &Call) {
  IRBuilder<> B(&Call);
  auto *Move = dyn_cast<MemTransferInst>(&Call);
  Value *To = Call.getRawDest();
  Value *Size = B.CreateZExt(Call.getLength(), B.getInt64Ty());
  unsigned Zeros =
      computeKnownBits(Size, Call.getDataLayout()).countMinTrailingZeros();
  Align Unit = std::min({Call.getDestAlign().valueOrOne(),
                         Move ? Move->getSourceAlign().valueOrOne() : Align(8),
                         Align(1ULL << std::min(Zeros, 3U))});
  IntegerType *T = B.getIntNTy(Unit.value() * 8);
  Value *Count = B.CreateLShr(Size, Log2(Unit));
  auto Write = [&](Value *Index) {
    Value *V =
        Move ? B.CreateAlignedLoad(
                   T, B.CreateInBoundsGEP(T, Move->getRawSource(), Index), Unit,
                   Call.isVolatile())
             : B.CreateMul(
                   B.CreateZExt(Call.getArgOperand(1), T),
                   B.getInt(APInt::getSplat(T->getBitWidth(), APInt(8, 1))));
    B.CreateAlignedStore(V, B.CreateInBoundsGEP(T, To, Index), Unit,
                         Call.isVolatile());
  };

  if (auto *Known = dyn_cast<ConstantInt>(Count);
      Known && !Move && Known->getZExtValue() <= MaxUnrolled) {
    for (uint64_t I = 0; I < Known->getZExtValue(); ++I)
      Write(B.getInt64(I));
  } else {
    Instruction *Then = SplitBlockAndInsertIfThen(B.CreateIsNotNull(Count),
                                                  Call.getIterator(), false);
    auto [Body, Index] =
        SplitBlockAndInsertSimpleForLoop(Count, Then->getIterator());
    B.SetInsertPoint(Body);
    if (Move) {
      Value *Backwards = B.CreateAdd(Count, B.CreateNot(Index));
      // Either may be known to point into a team's memory.
      Value *IsBelow = B.CreateICmpULT(
          B.CreateAddrSpaceCast(To, B.getPtrTy()),
          B.CreateAddrSpaceCast(Move->getRawSource(), B.getPtrTy()));
      Index = B.CreateSelect(IsBelow, Index, Backwards);
    }
    Write(Index);
  }
  Call.eraseFromParent();
}

/// Loads or stores the aggregate of \p Access by its scalars.
void split(Instruction &Access) {
  IRBuilder<> B(&Access);
  const DataLayout &DL = Access.getDataLayout();
  Type *Whole = getLoadStoreType(&Access);
  Value *Result = PoisonValue::get(Whole);
  SmallVector<unsigned> Path;
  auto Visit = [&](auto &Self, Type *T, uint64_t Offset) -> void {
    if (!T->isAggregateType()) {
      Value *At = B.CreateConstInBoundsGEP1_64(
          B.getInt8Ty(), getLoadStorePointerOperand(&Access), Offset);
      Align Alignment = commonAlignment(getLoadStoreAlignment(&Access), Offset);
      if (isa<StoreInst>(Access))
        B.CreateAlignedStore(B.CreateExtractValue(Access.getOperand(0), Path),
                             At, Alignment, Access.isVolatile());
      else
        Result = B.CreateInsertValue(
            Result, B.CreateAlignedLoad(T, At, Alignment, Access.isVolatile()),
            Path);
      return;
    }
    auto *Struct = dyn_cast<StructType>(T);
    for (unsigned I = 0; Type *Member = ExtractValueInst::getIndexedType(T, I);
         ++I) {
      Path.push_back(I);
      Self(Self, Member,
           Offset + (Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                            : I * DL.getTypeAllocSize(Member)));
      Path.pop_back();
    }
  };
  Visit(Visit, Whole, 0);
  replace(Access, Result);
}

/// The integer of 32 or 64 bits that an atomic's value is, or is a part of.
class AtomicWord {
public:
  AtomicWord(IRBuilderBase &B, Value *Pointer, Type *T, SyncScope::ID Scope)
      : B(B), Address(Pointer), T(T), Scope(Scope) {
    Bits =
        B.getIntNTy(B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(T));
    Whole = Bits->getBitWidth() < 32 ? B.getInt32Ty() : Bits;
    if (!isPart())
      return;
    Value *Offset = B.CreateAnd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), 3);
    Address = B.CreatePtrAdd(Pointer, B.CreateNeg(Offset));
    Shift = B.CreateShl(B.CreateTrunc(Offset, Whole), 3);
  }

  bool isPart() const { return Whole != Bits; }
  Value *toBits(Value *V) { return B.CreateBitOrPointerCast(V, Bits); }
  Value *extract(Value *Word) {
    return B.CreateBitOrPointerCast(
        isPart() ? B.CreateTrunc(B.CreateLShr(Word, Shift), Bits) : Word, T);
  }
  Value *load(AtomicOrdering Order) {
    LoadInst *Load = B.CreateLoad(Whole, Address);
    Load->setAtomic(Order, Scope);
    return Load;
  }

  /// Replaces the value with what \p Compute makes of it. Returns the old one.
  Value *update(AtomicOrdering Order, function_ref<Value *(Value *)> Compute) {
    Value *First = load(AtomicOrdering::Monotonic);
    BasicBlock *Before = B.GetInsertBlock();
    BasicBlock *After = Before->splitBasicBlock(B.GetInsertPoint());
    auto *Loop =
        BasicBlock::Create(B.getContext(), "", After->getParent(), After);
    Before->getTerminator()->setSuccessor(0, Loop);
    B.SetInsertPoint(Loop);
    PHINode *Word = B.CreatePHI(Whole, 2);
    Value *Old = extract(Word);
    Value *New = toBits(Compute(Old));
    if (isPart()) {
      Value *Change = B.CreateZExt(B.CreateXor(New, toBits(Old)), Whole);
      New = B.CreateXor(Word, B.CreateShl(Change, Shift));
    }
    Value *Pair = B.CreateAtomicCmpXchg(Address, Word, New, MaybeAlign(), Order,
                                        AtomicOrdering::Monotonic, Scope);
    Word->addIncoming(First, Before);
    Word->addIncoming(B.CreateExtractValue(Pair, 0), Loop);
    B.CreateCondBr(B.CreateExtractValue(Pair, 1), After, Loop);
    B.SetInsertPoint(After->begin());
    return Old;
  }

private:
  IRBuilderBase &B;
  Value *Address, *Shift = nullptr;
  Type *T;
  IntegerType *Bits, *Whole;
  SyncScope::ID Scope;
};

void expandToLoop(AtomicRMWInst &I) {
  IRBuilder<> B(&I);
  AtomicWord Word(B, I.getPointerOperand(), I.getType(), I.getSyncScopeID());
  replace(I, Word.update(I.getOrdering(), [&](Value *Old) {
    return buildAtomicRMWValue(I.getOperation(), B, Old, I.getValOperand());
  }));
}

void lowerUpdate(AtomicRMWInst &I) {
  IRBuilder<> B(&I);
  Type *T = I.getType();
  if (I.getOperation() == AtomicRMWInst::FSub) {
    I.setOperation(AtomicRMWInst::FAdd);
    I.setOperand(1, B.CreateFNeg(I.getValOperand()));
  }
  uint64_t Bits = I.getDataLayout().getTypeSizeInBits(T);
  if (Bits < 32 || !hasAtomicInstruction(I.getOperation())) {
    expandToLoop(I);
  } else if (I.getOperation() == AtomicRMWInst::Xchg && !T->isIntegerTy()) {
    Value *Old = B.CreateAtomicRMW(
        AtomicRMWInst::Xchg, I.getPointerOperand(),
        B.CreateBitOrPointerCast(I.getValOperand(), B.getIntNTy(Bits)),
        I.getAlign(), I.getOrdering(), I.getSyncScopeID());
    replace(I, B.CreateBitOrPointerCast(Old, T));
  }
}

void lowerSwap(IRBuilderBase &B, AtomicWord &Word, AtomicCmpXchgInst &I) {
  Value *Expected = I.getCompareOperand(), *New = I.getNewValOperand();
  Value *Old = nullptr;
  if (Word.isPart()) {
    Old = Word.update(I.getMergedOrdering(), [&](Value *Found) {
      return B.CreateSelect(B.CreateICmpEQ(Found, Expected), New, Found);
    });
  } else {
    Value *Pair = B.CreateAtomicCmpXchg(
        I.getPointerOperand(), Word.toBits(Expected), Word.toBits(New),
        I.getAlign(), I.getSuccessOrdering(), I.getFailureOrdering(),
        I.getSyncScopeID());
    Old = Word.extract(B.CreateExtractValue(Pair, 0));
  }
  Value *Half = B.CreateInsertValue(PoisonValue::get(I.getType()), Old, 0);
  replace(I, B.CreateInsertValue(Half, B.CreateICmpEQ(Old, Expected), 1));
}

/// No other thread sees private memory, and devices have no atomics for it.
void makePlain(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Update);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
}

void lowerAtomic(Instruction &I) {
  Value *Pointer = I.getOperand(isa<StoreInst>(I));
  if (isa<AllocaInst>(getUnderlyingObject(Pointer)))
    return makePlain(I);
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return lowerUpdate(*Update);
  Type *T = isa<AtomicCmpXchgInst>(I) ? I.getOperand(1)->getType()
                                      : getLoadStoreType(&I);
  if (T->isIntegerTy() && T->getIntegerBitWidth() >= 32)
    return;

  IRBuilder<> B(&I);
  AtomicWord Word(B, Pointer, T, *getAtomicSyncScopeID(&I));
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    replace(I, Word.extract(Word.load(Load->getOrdering())));
  } else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
    lowerSwap(B, Word, *Swap);
  } else if (Word.isPart()) {
    AtomicOrdering Order = cast<StoreInst>(I).getOrdering();
    Word.update(isStrongerThanMonotonic(Order) ? Order
                                               : AtomicOrdering::Monotonic,
                [&](Value *) { return I.getOperand(0); });
    I.eraseFromParent();
  } else {
    I.setOperand(0, Word.toBits(I.getOperand(0)));
  }
}

} // namespace

void lowerMemory(Module &M) {
  for (Instruction *I : collect<Instruction>(M)) {
    auto *Copy = dyn_cast<MemCpyInst>(I);
    if (isa<MemSetInst, MemMoveInst>(I) ||
        (Copy && !isa<ConstantInt>(Copy->getLength())))
      expand(cast<MemIntrinsic>(*I));
    else if (Copy && cast<ConstantInt>(Copy->getLength())->isZero())
      Copy->eraseFromParent();
    else if (I->isAtomic() && !isa<FenceInst>(I))
      lowerAtomic(*I);
    else if (isa<LoadInst, StoreInst>(I) &&
             getLoadStoreType(I)->isAggregateType())
      split(*I);
  }
}

bool lowerFloatAtomics(Module &M) {
  bool Changed = false;
  for (AtomicRMWInst *Update : collect<AtomicRMWInst>(M))
    if (Update->isFloatingPointOperation()) {
      expandToLoop(*Update);
      Changed = true;
    }
  return Changed;
}

} // namespace offload::link
