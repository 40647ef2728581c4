//===- Memory.cpp - Lowers fills, moves and aggregate accesses ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"
#include "LegalizePasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A memset of a known size becomes at most this many stores, or else a loop.
constexpr uint64_t MaxUnrolled = 16;

/// Fills or moves memory in the widest units that size and alignment allow.
void expandMemIntrinsic(MemIntrinsic &Call) {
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
      // A move goes backwards if the target lies above the source. Either
      // pointer may be in the address space of group memory.
      Value *IsBelow = B.CreateICmpULT(
          B.CreateAddrSpaceCast(To, B.getPtrTy()),
          B.CreateAddrSpaceCast(Move->getRawSource(), B.getPtrTy()));
      Index = B.CreateSelect(IsBelow, Index, Backwards);
    }
    Write(Index);
  }
  Call.eraseFromParent();
}

/// Replaces the load or store of a struct or array by one for each scalar.
void splitAggregateAccess(Instruction &Access) {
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

} // namespace

/// Leaves loads and stores of scalars, and memcpy of a constant size.
void lowerMemory(Module &M) {
  for (Instruction *I : collect<Instruction>(M)) {
    auto *Copy = dyn_cast<MemCpyInst>(I);
    if (isa<MemSetInst, MemMoveInst>(I) ||
        (Copy && !isa<ConstantInt>(Copy->getLength())))
      expandMemIntrinsic(cast<MemIntrinsic>(*I));
    else if (Copy && cast<ConstantInt>(Copy->getLength())->isZero())
      Copy->eraseFromParent();
    else if (isa<LoadInst, StoreInst>(I) &&
             getLoadStoreType(I)->isAggregateType())
      splitAggregateAccess(*I);
  }
}

} // namespace offload::link
