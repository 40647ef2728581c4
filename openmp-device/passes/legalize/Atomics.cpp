//===- Atomics.cpp - Lowers the atomics that SPIR-V lacks -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Accesses an atomic value through the integer of 32 or 64 bits that holds it.
/// SPIR-V has no narrower atomics, so a value of 8 or 16 bits is a part of the
/// aligned word around it.
class AtomicWord {
public:
  AtomicWord(IRBuilderBase &B, Value *Pointer, Type *T, SyncScope::ID Scope)
      : B(B), Address(Pointer), T(T), Scope(Scope) {
    Bits =
        B.getIntNTy(B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(T));
    assert(Bits->getBitWidth() >= 8 && "an atomic value has whole bytes");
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

  /// Emits a compare-and-swap loop that replaces the value by the result of \p
  /// Compute. Returns the old value.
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
  if (Bits < 32 || getAtomicOpcode(I.getOperation()) == spv::OpNop) {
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

/// Makes an access to a local variable non-atomic. No other thread can see the
/// variable, and devices have no atomics for private memory.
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

/// Leaves atomics on integers of 32 and 64 bits, and additions of floats.
void lowerAtomics(Module &M) {
  for (Instruction *I : collect<Instruction>(M))
    if (I->isAtomic() && !isa<FenceInst>(I))
      lowerAtomic(*I);
}

/// Makes the variant of a module for drivers without atomic additions of
/// floats.
void lowerFloatAtomics(Module &M) {
  for (AtomicRMWInst *Update : collect<AtomicRMWInst>(M))
    if (Update->isFloatingPointOperation())
      expandToLoop(*Update);
}

} // namespace offload::link
