//===- Composites.cpp - Vectors, aggregates and access chains -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"

using namespace llvm;

namespace zep::compiler {

static Value *readAccessChain(Reader &R, bool HasElement, bool InBounds) {
  Type *Base = R.pointeeOf(0);
  Type *T = Base;
  SmallVector<Value *> Indices{HasElement ? R.operand(1, Ints | Scalar)
                                          : R.B.getInt32(0)};
  for (unsigned I = 1 + HasElement; I < R.numOperands(); ++I) {
    Value *Index = R.operand(I, Ints | Scalar);
    if (T->isStructTy()) {
      uint64_t Member = R.constantOperand(I).value_or(-1);
      if (Member >= T->getStructNumElements())
        return R.fail("the struct has no such member");
      Index = R.B.getInt32(Member);
    }
    T = GetElementPtrInst::getTypeAtIndex(T, Index);
    if (!T)
      return R.fail("there are more indices than the type has levels");
    Indices.push_back(Index);
  }
  return R.B.CreateGEP(Base, R.pointerOperand(0), Indices, "", InBounds);
}

/// Extracts the part of \p Whole at \p Path or, given \p Part, replaces it.
static Value *accessPart(Reader &R, Value *Whole, ArrayRef<uint32_t> Path,
                         Value *Part) {
  Type *T = Whole->getType();
  if (Path.empty())
    return !Part                  ? Whole
           : Part->getType() == T ? Part
                                  : R.fail("the object has the wrong type");
  uint32_t Index = Path.front();
  if (T->isVectorTy() ? Index >= countLanes(T)
                      : !ExtractValueInst::getIndexedType(T, Index))
    return R.fail("index " + Twine(Index) + " is out of range");
  Value *Inner = T->isVectorTy() ? R.B.CreateExtractElement(Whole, Index)
                                 : R.B.CreateExtractValue(Whole, Index);
  Inner = accessPart(R, Inner, Path.drop_front(), Part);
  if (!Inner || !Part)
    return Inner;
  return T->isVectorTy() ? R.B.CreateInsertElement(Whole, Inner, Index)
                         : R.B.CreateInsertValue(Whole, Inner, Index);
}

/// Builds a vector from \p Lanes. A null element leaves its lane undefined.
static Value *makeVector(Reader &R, Type *T, ArrayRef<Value *> Lanes) {
  if (!T->isVectorTy() || Lanes.size() != countLanes(T))
    return R.fail("the result has the wrong type");
  Value *Vector = UndefValue::get(T);
  for (auto [Index, Lane] : enumerate(Lanes))
    if (Lane && Vector)
      Vector = accessPart(R, Vector, uint32_t(Index), Lane);
  return Vector;
}

static Value *readConstruct(Reader &R) {
  Type *T = R.resultType();
  if (!T->isAggregateType()) {
    SmallVector<Value *> Lanes;
    for (unsigned I = 0; I < R.numOperands() && I <= countLanes(T); ++I) {
      Value *V = R.operand(I);
      for (unsigned Lane = 0; Lane < countLanes(V->getType()); ++Lane)
        Lanes.push_back(
            V->getType()->isVectorTy() ? R.B.CreateExtractElement(V, Lane) : V);
    }
    return makeVector(R, T, Lanes);
  }
  if (R.numOperands() !=
      (T->isStructTy() ? T->getStructNumElements() : T->getArrayNumElements()))
    return R.fail("the number of constituents is wrong");
  Value *Whole = UndefValue::get(T);
  for (uint32_t I = 0; I < R.numOperands() && Whole; ++I)
    Whole = accessPart(R, Whole, I, R.operand(I));
  return Whole;
}

static Value *vectorOperand(Reader &R, unsigned Index) {
  Value *V = R.operand(Index, Bools | Ints | Floats | Pointers);
  return R.operand(Index, FixedVectorType::get(V->getType()->getScalarType(),
                                               countLanes(V->getType())));
}

static Value *readShuffle(Reader &R) {
  Value *Sources[] = {vectorOperand(R, 0), vectorOperand(R, 1)};
  unsigned Split = countLanes(Sources[0]->getType());
  SmallVector<Value *> Lanes;
  for (unsigned I = 2; I < R.numOperands(); ++I) {
    uint32_t Lane = R.word(I);
    bool Second = Lane >= Split;
    Lanes.push_back(Lane == ~0U ? nullptr
                                : accessPart(R, Sources[Second],
                                             Lane - Second * Split, nullptr));
  }
  return makeVector(R, R.resultType(), Lanes);
}

Reader::Outcome Reader::readComposition() {
  // Folding a change to a constant aggregate visits all of its elements.
  if (opcode() == Op::OpCompositeInsert &&
      operandTypeInfo(1).Bytes > MaxValueBytes)
    return fail("a value of over 64 KiB is not supported");

  // clang writes a constant offset in bytes as a chain with the indices 0 and
  // that offset, whatever the base points to.
  if (ConstantDepth && numOperands() == 3 &&
      is_contained({Op::OpPtrAccessChain, Op::OpInBoundsPtrAccessChain},
                   opcode()) &&
      typeInfo(typeInfo(Current->Type).Pointee).IR->isIntegerTy(8) &&
      constantOperand(1) == 0 && operand(2)->getType()->isIntegerTy(64))
    return B.CreatePtrAdd(pointerOperand(0), operand(2));

  switch (opcode()) {
  case Op::OpAccessChain:
    return readAccessChain(*this, false, false);
  case Op::OpInBoundsAccessChain:
    return readAccessChain(*this, false, true);
  case Op::OpPtrAccessChain:
    return readAccessChain(*this, true, false);
  case Op::OpInBoundsPtrAccessChain:
    return readAccessChain(*this, true, true);
  case Op::OpUndef:
    return UndefValue::get(resultType());
  case Op::OpCopyObject:
  case Op::OpCopyLogical:
    return operand(0);
  case Op::OpCompositeConstruct:
    return readConstruct(*this);
  case Op::OpCompositeExtract:
    return accessPart(*this, operand(0), Current->Operands.drop_front(),
                      nullptr);
  case Op::OpCompositeInsert:
    return accessPart(*this, operand(1), Current->Operands.drop_front(2),
                      operand(0));
  case Op::OpVectorShuffle:
    return readShuffle(*this);
  case Op::OpVectorExtractDynamic:
    return B.CreateExtractElement(vectorOperand(*this, 0),
                                  operand(1, Ints | Scalar));
  case Op::OpVectorInsertDynamic: {
    Value *Vector = vectorOperand(*this, 0);
    return B.CreateInsertElement(Vector,
                                 operand(1, Vector->getType()->getScalarType()),
                                 operand(2, Ints | Scalar));
  }
  case Op::OpSelect: {
    Type *T = resultType();
    Value *Condition = operand(0, Bools);
    if (Condition->getType()->isVectorTy())
      Condition = operand(0, Bools, T);
    return B.CreateSelect(Condition, operand(1, T), operand(2, T));
  }
  case Op::OpSizeOf:
    return ConstantInt::get(resultType(Ints | Scalar),
                            M.getDataLayout().getTypeAllocSize(pointeeOf(0)),
                            false, true);
  default:
    return std::nullopt;
  }
}

} // namespace zep::compiler
