//===- Conversions.cpp - Conversions, rounded and saturated ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Extensions.h"
#include "Reader.h"

#include <cmath>

using namespace llvm;
using enum spv::Op;
using spv::FPRoundingMode::RTE, spv::FPRoundingMode::RTP,
    spv::FPRoundingMode::RTZ;

namespace zep::compiler {

/// Turns \p Nearest, which was rounded to nearest, into the result for \p Mode
/// by stepping to its neighbour if need be. \p Above and \p Below say whether
/// it is above or below the exact value.
static Value *applyRounding(Reader &R, Value *Nearest, Value *Above,
                            Value *Below, spv::FPRoundingMode Mode) {
  auto &B = R.B;
  Value *Bits = R.toBits(Nearest);
  Value *Negative = B.CreateIsNeg(Bits);
  Value *TooLarge = B.CreateSelect(Negative, Below, Above);
  Value *Wrong = Mode == RTZ ? TooLarge : Mode == RTP ? Below : Above;
  Value *One = ConstantInt::get(Bits->getType(), 1);
  Value *Neighbour =
      B.CreateSelect(TooLarge, B.CreateSub(Bits, One), B.CreateAdd(Bits, One));
  return B.CreateBitCast(B.CreateSelect(Wrong, Neighbour, Bits),
                         Nearest->getType());
}

Value *Reader::convertFloat(Value *X, Type *To, spv::FPRoundingMode Mode) {
  IRBuilderBase::FastMathFlagGuard Restore(B);
  B.clearFastMathFlags();
  Value *Nearest = B.CreateFPCast(X, To);
  if (Mode == RTE ||
      To->getScalarSizeInBits() >= X->getType()->getScalarSizeInBits())
    return Nearest;
  Value *Back = B.CreateFPExt(Nearest, X->getType());
  return applyRounding(*this, Nearest, B.CreateFCmpOGT(Back, X),
                       B.CreateFCmpOLT(Back, X), Mode);
}

static Value *saturateFloat(Reader &R, Value *X, Type *To, bool Signed) {
  return R.B.CreateIntrinsic(
      To, Signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, X);
}

static Value *convertIntToFloat(Reader &R, Value *X, Type *To, bool Signed,
                                spv::FPRoundingMode Mode) {
  auto &B = R.B;
  Value *Nearest = Signed ? B.CreateSIToFP(X, To) : B.CreateUIToFP(X, To);
  if (Mode == RTE)
    return Nearest;
  IRBuilderBase::FastMathFlagGuard Restore(B);
  B.clearFastMathFlags();
  // Converting back is exact, unless Nearest is outside the range of the
  // integer type.
  Value *Back = saturateFloat(R, Nearest, X->getType(), Signed);
  int Width = X->getType()->getScalarSizeInBits();
  Value *Limit = ConstantFP::get(To, std::ldexp(1.0, Width - Signed));
  Value *Above =
      B.CreateOr(Signed ? B.CreateICmpSGT(Back, X) : B.CreateICmpUGT(Back, X),
                 B.CreateFCmpOGE(Nearest, Limit));
  Value *Below =
      B.CreateOr(Signed ? B.CreateICmpSLT(Back, X) : B.CreateICmpULT(Back, X),
                 B.CreateFCmpOEQ(Nearest, ConstantFP::getInfinity(To, true)));
  return applyRounding(R, Nearest, Above, Below, Mode);
}

static Value *convertFloatToInt(Reader &R, Value *X, Type *To, bool Signed,
                                spv::FPRoundingMode Mode) {
  auto &B = R.B;
  if (Mode != RTZ)
    X = B.CreateUnaryIntrinsic(Mode == RTE   ? Intrinsic::roundeven
                               : Mode == RTP ? Intrinsic::ceil
                                             : Intrinsic::floor,
                               X);
  if (R.decoration(spv::Decoration::SaturatedConversion))
    return saturateFloat(R, X, To, Signed);
  // SPIR-V leaves an out-of-range result undefined. LLVM makes it poison, which
  // is stronger, so freeze it.
  Value *V = Signed ? B.CreateFPToSI(X, To) : B.CreateFPToUI(X, To);
  return isa<Constant>(V) && !isa<PoisonValue>(V) ? V : B.CreateFreeze(V);
}

static Value *saturateInt(Reader &R, Value *X, Type *To, bool FromSigned,
                          bool ToSigned) {
  auto &B = R.B;
  Type *From = X->getType();
  unsigned Width = From->getScalarSizeInBits();
  unsigned Magnitude = To->getScalarSizeInBits() - ToSigned;
  if (FromSigned && (!ToSigned || Magnitude < Width - 1))
    X = B.CreateBinaryIntrinsic(
        Intrinsic::smax, X,
        ConstantInt::getSigned(From, ToSigned ? minIntN(Magnitude + 1) : 0));
  if (Magnitude < Width - FromSigned)
    X = B.CreateBinaryIntrinsic(FromSigned ? Intrinsic::smin : Intrinsic::umin,
                                X, ConstantInt::get(From, maxUIntN(Magnitude)));
  return B.CreateIntCast(X, To, FromSigned);
}

static Value *readBitcast(Reader &R) {
  auto &B = R.B;
  const DataLayout &Layout = R.M.getDataLayout();
  Type *To = R.resultType();
  Value *X = R.operand(0);
  if (X->getType() == To)
    return X;
  if (X->getType()->isPtrOrPtrVectorTy())
    X = B.CreatePtrToInt(X, Layout.getIntPtrType(X->getType()));
  Type *Plain = To->isPtrOrPtrVectorTy() ? Layout.getIntPtrType(To) : To;
  if (!CastInst::castIsValid(Instruction::BitCast, X, Plain))
    return R.fail("the operand and the result differ in size");
  return B.CreateIntToPtr(B.CreateBitCast(X, Plain), To);
}

/// A bfloat16 is the upper half of a float, held as an integer.
static Value *readBFloatConversion(Reader &R) {
  auto &B = R.B;
  Type *Shape = R.resultType(Ints | Floats);
  Type *Float = Shape->getWithNewType(B.getFloatTy());
  Type *Short = Shape->getWithNewType(B.getInt16Ty());
  Type *Word = Shape->getWithNewType(B.getInt32Ty());
  if (R.opcode() == OpConvertBF16ToF)
    return B.CreateBitCast(
        B.CreateShl(B.CreateZExt(R.operand(0, Short), Word), 16), Float);
  Value *Bits = R.toBits(R.operand(0, Float)), *Upper = B.CreateLShr(Bits, 16);
  Value *Half =
      B.CreateAdd(B.CreateAnd(Upper, 1), ConstantInt::get(Word, 0x7fff));
  Value *IsNaN = B.CreateICmpUGT(B.CreateAnd(Bits, 0x7fffffff),
                                 ConstantInt::get(Word, 0x7f800000));
  return B.CreateTrunc(
      B.CreateSelect(IsNaN, B.CreateOr(Upper, 0x40),
                     B.CreateLShr(B.CreateAdd(Bits, Half), 16)),
      Short);
}

Value *Reader::readConversionCall(StringRef Name, StringRef From) {
  spv::FPRoundingMode Mode = Name.ends_with("_rtz")   ? RTZ
                             : Name.ends_with("_rtp") ? RTP
                             : Name.ends_with("_rtn") ? spv::FPRoundingMode::RTN
                                                      : RTE;
  Type *T = resultType(Floats);
  Value *X = operand(1, Ints | Floats, T);
  if (X->getType()->isFPOrFPVectorTy())
    return convertFloat(X, T, Mode);
  bool Signed = From.find_first_of("htjm") == StringRef::npos;
  return convertIntToFloat(*this, X, T, Signed, Mode);
}

Reader::Outcome Reader::readConversion() {
  auto Rounding = [&](spv::FPRoundingMode Default) {
    auto Words = decoration(spv::Decoration::FPRoundingMode);
    return Words ? spv::FPRoundingMode(Words->front()) : Default;
  };
  if (opcode() == OpConvertFToBF16 || opcode() == OpConvertBF16ToF)
    return readBFloatConversion(*this);
  switch (opcode()) {
  case OpConvertFToU:
  case OpConvertFToS: {
    Type *T = resultType(Ints | Bools);
    return convertFloatToInt(*this, operand(0, Floats, T), T,
                             opcode() == OpConvertFToS, Rounding(RTZ));
  }
  case OpConvertSToF:
  case OpConvertUToF: {
    Type *T = resultType(Floats);
    return convertIntToFloat(*this, operand(0, Ints | Bools, T), T,
                             opcode() == OpConvertSToF, Rounding(RTE));
  }
  case OpFConvert: {
    Type *T = resultType(Floats);
    return convertFloat(operand(0, Floats, T), T, Rounding(RTE));
  }
  case OpUConvert:
  case OpSConvert: {
    bool Signed = opcode() == OpSConvert;
    bool Saturated = !!decoration(spv::Decoration::SaturatedConversion);
    unsigned Kinds = Saturated ? Ints : Ints | Bools;
    Type *T = resultType(Kinds);
    Value *X = operand(0, Kinds, T);
    return Saturated ? saturateInt(*this, X, T, Signed, Signed)
                     : B.CreateIntCast(X, T, Signed);
  }
  case OpSatConvertSToU:
  case OpSatConvertUToS: {
    Type *T = resultType(Ints);
    bool FromSigned = opcode() == OpSatConvertSToU;
    return saturateInt(*this, operand(0, Ints, T), T, FromSigned, !FromSigned);
  }
  case OpConvertPtrToU: {
    Type *T = resultType(Ints | Bools);
    return B.CreatePtrToInt(operand(0, Pointers, T), T);
  }
  case OpConvertUToPtr: {
    Type *T = resultType(Pointers);
    return B.CreateIntToPtr(operand(0, Ints, T), T);
  }
  case OpPtrCastToGeneric:
  case OpGenericCastToPtr:
  case OpPtrCastToCrossWorkgroupINTEL:
  case OpCrossWorkgroupCastToPtrINTEL:
    return operand(0, Pointers);
  case OpBitcast:
    return readBitcast(*this);
  default:
    return std::nullopt;
  }
}

} // namespace zep::compiler
