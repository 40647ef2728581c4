//===- Arithmetic.cpp - Arithmetic, logic and comparisons -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Extensions.h"
#include "Reader.h"
#include "Symbols.h"

using namespace llvm;
using enum spv::Op;

namespace zep::compiler {
namespace {

/// clang also applies integer instructions to booleans.
constexpr unsigned Integers = Ints | Bools;

struct BinaryRow {
  spv::Op Opcode;
  Instruction::BinaryOps IR;
  unsigned Kinds;
};
constexpr BinaryRow Binaries[] = {
    {OpIAdd, Instruction::Add, Integers},
    {OpISub, Instruction::Sub, Integers},
    {OpIMul, Instruction::Mul, Integers},
    {OpUDiv, Instruction::UDiv, Ints},
    {OpSDiv, Instruction::SDiv, Ints},
    {OpUMod, Instruction::URem, Ints},
    {OpSRem, Instruction::SRem, Ints},
    {OpFAdd, Instruction::FAdd, Floats},
    {OpFSub, Instruction::FSub, Floats},
    {OpFMul, Instruction::FMul, Floats},
    {OpFDiv, Instruction::FDiv, Floats},
    {OpShiftLeftLogical, Instruction::Shl, Ints},
    {OpShiftRightLogical, Instruction::LShr, Ints},
    {OpShiftRightArithmetic, Instruction::AShr, Ints},
    {OpBitwiseAnd, Instruction::And, Integers},
    {OpBitwiseOr, Instruction::Or, Integers},
    {OpBitwiseXor, Instruction::Xor, Integers},
    {OpLogicalAnd, Instruction::And, Bools},
    {OpLogicalOr, Instruction::Or, Bools},
};

struct CompareRow {
  spv::Op Opcode;
  CmpInst::Predicate IR;
};
constexpr CompareRow Comparisons[] = {
    {OpIEqual, CmpInst::ICMP_EQ},
    {OpINotEqual, CmpInst::ICMP_NE},
    {OpLogicalEqual, CmpInst::ICMP_EQ},
    {OpLogicalNotEqual, CmpInst::ICMP_NE},
    {OpPtrEqual, CmpInst::ICMP_EQ},
    {OpPtrNotEqual, CmpInst::ICMP_NE},
    {OpUGreaterThan, CmpInst::ICMP_UGT},
    {OpSGreaterThan, CmpInst::ICMP_SGT},
    {OpUGreaterThanEqual, CmpInst::ICMP_UGE},
    {OpSGreaterThanEqual, CmpInst::ICMP_SGE},
    {OpULessThan, CmpInst::ICMP_ULT},
    {OpSLessThan, CmpInst::ICMP_SLT},
    {OpULessThanEqual, CmpInst::ICMP_ULE},
    {OpSLessThanEqual, CmpInst::ICMP_SLE},
    {OpFOrdEqual, CmpInst::FCMP_OEQ},
    {OpFUnordEqual, CmpInst::FCMP_UEQ},
    {OpFOrdNotEqual, CmpInst::FCMP_ONE},
    {OpFUnordNotEqual, CmpInst::FCMP_UNE},
    {OpFOrdLessThan, CmpInst::FCMP_OLT},
    {OpFUnordLessThan, CmpInst::FCMP_ULT},
    {OpFOrdGreaterThan, CmpInst::FCMP_OGT},
    {OpFUnordGreaterThan, CmpInst::FCMP_UGT},
    {OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
    {OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
    {OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
    {OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
    {OpLessOrGreater, CmpInst::FCMP_ONE},
    {OpOrdered, CmpInst::FCMP_ORD},
    {OpUnordered, CmpInst::FCMP_UNO},
};

struct ClassRow {
  spv::Op Opcode;
  FPClassTest Test;
};
constexpr ClassRow Classes[] = {{OpIsNan, fcNan},
                                {OpIsInf, fcInf},
                                {OpIsFinite, fcFinite},
                                {OpIsNormal, fcNormal}};

Value *readBinary(Reader &R, const BinaryRow &Row) {
  Type *T = R.resultType(Row.Kinds);
  Value *Right = Instruction::isShift(Row.IR)
                     ? R.B.CreateZExtOrTrunc(R.operand(1, Ints, T), T)
                     : R.operand(1, T);
  Value *V = R.B.CreateBinOp(Row.IR, R.operand(0, T), Right);
  if (auto *I = dyn_cast<Instruction>(V);
      I && isa<OverflowingBinaryOperator>(I)) {
    I->setHasNoSignedWrap(!!R.decoration(spv::Decoration::NoSignedWrap));
    I->setHasNoUnsignedWrap(!!R.decoration(spv::Decoration::NoUnsignedWrap));
  }
  return V;
}

/// Reads an instruction that yields the low and high halves of a wide result.
Value *readExtended(Reader &R) {
  auto &B = R.B;
  Type *T = R.operand(0, Ints)->getType();
  Type *Wide = T->getExtendedType();
  bool Signed = R.opcode() == OpSMulExtended;
  Value *X = B.CreateIntCast(R.operand(0, T), Wide, Signed);
  Value *Y = B.CreateIntCast(R.operand(1, T), Wide, Signed);
  Value *Full = R.opcode() == OpIAddCarry    ? B.CreateAdd(X, Y)
                : R.opcode() == OpISubBorrow ? B.CreateSub(X, Y)
                                             : B.CreateMul(X, Y);
  Value *High = B.CreateTrunc(B.CreateLShr(Full, T->getScalarSizeInBits()), T);
  if (R.opcode() == OpISubBorrow)
    High = B.CreateNeg(High);
  Value *Pair = PoisonValue::get(StructType::get(T, T));
  return B.CreateInsertValue(
      B.CreateInsertValue(Pair, B.CreateTrunc(Full, T), 0), High, 1);
}

Value *readBitField(Reader &R) {
  auto &B = R.B;
  Type *T = R.resultType(Ints);
  bool Inserts = R.opcode() == OpBitFieldInsert;
  auto Amount = [&](unsigned Index) {
    Value *V = R.unsignedOperand(Index + Inserts, T->getScalarType());
    return T->isVectorTy() ? B.CreateVectorSplat(countLanes(T), V) : V;
  };
  Value *Base = R.operand(0, T), *Offset = Amount(1), *Count = Amount(2);
  Value *Spare =
      B.CreateSub(ConstantInt::get(T, T->getScalarSizeInBits()), Count);
  Value *Empty = B.CreateIsNull(Count);
  if (Inserts) {
    Value *Mask =
        B.CreateShl(B.CreateLShr(Constant::getAllOnesValue(T), Spare), Offset);
    Value *Change = B.CreateXor(Base, B.CreateShl(R.operand(1, T), Offset));
    return B.CreateSelect(Empty, Base,
                          B.CreateXor(Base, B.CreateAnd(Change, Mask)));
  }
  Value *Top = B.CreateShl(Base, B.CreateSub(Spare, Offset));
  return B.CreateSelect(Empty, Constant::getNullValue(T),
                        R.opcode() == OpBitFieldSExtract
                            ? B.CreateAShr(Top, Spare)
                            : B.CreateLShr(Top, Spare));
}

} // namespace

Reader::Outcome Reader::readArithmetic() {
  if (const BinaryRow *Row = findRow(Binaries, opcode()))
    return readBinary(*this, *Row);
  if (const CompareRow *Row = findRow(Comparisons, opcode())) {
    bool OnFloats = CmpInst::isFPPredicate(Row->IR);
    Value *X = operand(0, OnFloats ? Floats : Integers | Pointers | Floats);
    Value *Y = operand(1, X->getType());
    // clang applies OpIEqual to the floats of a compare-and-exchange.
    if (!OnFloats && X->getType()->isFPOrFPVectorTy())
      return B.CreateICmp(Row->IR, toBits(X), toBits(Y));
    return B.CreateCmp(Row->IR, X, Y);
  }
  if (const ClassRow *Row = findRow(Classes, opcode()))
    return B.createIsFPClass(operand(0, Floats), Row->Test);
  if (opcode() == OpArithmeticFence)
    return B.CreateUnaryIntrinsic(Intrinsic::arithmetic_fence,
                                  operand(0, Floats));

  switch (opcode()) {
  case OpSNegate:
    return B.CreateNeg(operand(0, Ints));
  case OpFNegate:
    return B.CreateFNeg(operand(0, Floats));
  case OpNot:
  case OpLogicalNot:
    return B.CreateNot(operand(0, Integers));
  case OpSMod: {
    Type *T = resultType(Ints);
    Value *Y = operand(1, T), *Rest = B.CreateSRem(operand(0, T), Y);
    Value *Opposed = B.CreateAnd(B.CreateIsNotNull(Rest),
                                 B.CreateIsNeg(B.CreateXor(Rest, Y)));
    return B.CreateSelect(Opposed, B.CreateAdd(Rest, Y), Rest);
  }
  case OpFRem:
  case OpFMod: {
    Type *T = resultType(Floats);
    Value *Y = operand(1, T);
    // NVPTX's frem is not exact.
    Value *Rest = callMath(LibraryPrefix + "fmod", T, {operand(0, T), Y});
    if (opcode() == OpFRem)
      return Rest;
    Value *Signed = B.CreateCopySign(Rest, Y);
    return B.CreateSelect(B.CreateFCmpOEQ(Signed, Rest), Signed,
                          B.CreateFAdd(Rest, Y));
  }
  case OpVectorTimesScalar: {
    Type *T = resultType(Floats);
    Value *Factor =
        B.CreateVectorSplat(countLanes(T), operand(1, T->getScalarType()));
    return B.CreateFMul(operand(0, Factor->getType()), Factor);
  }
  case OpDot: {
    Value *X = operand(0, Floats);
    return sumLanes(B.CreateFMul(X, operand(1, X->getType())));
  }
  case OpIAddCarry:
  case OpISubBorrow:
  case OpUMulExtended:
  case OpSMulExtended:
    return readExtended(*this);
  case OpBitCount: {
    Type *T = resultType(Ints);
    return B.CreateZExtOrTrunc(
        B.CreateUnaryIntrinsic(Intrinsic::ctpop, operand(0, Ints, T)), T);
  }
  case OpBitReverse:
    return B.CreateUnaryIntrinsic(Intrinsic::bitreverse, operand(0, Ints));
  case OpBitFieldInsert:
  case OpBitFieldSExtract:
  case OpBitFieldUExtract:
    return readBitField(*this);
  case OpAny:
  case OpAll: {
    // clang passes the integer arguments of any() and all() unchanged. OpenCL C
    // tests their top bits.
    Value *X = B.CreateIsNeg(operand(0, Integers));
    if (!X->getType()->isVectorTy())
      return X;
    return opcode() == OpAny ? B.CreateOrReduce(X) : B.CreateAndReduce(X);
  }
  case OpSignBitSet:
    return B.CreateIsNeg(toBits(operand(0, Floats)));
  case OpPtrDiff:
    return B.CreateSExtOrTrunc(
        B.CreatePtrDiff(pointeeOf(0), pointerOperand(0), pointerOperand(1)),
        resultType(Ints | Scalar));
  default:
    return std::nullopt;
  }
}

} // namespace zep::compiler
