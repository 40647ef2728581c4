//===- OpenCLStd.cpp - OpenCL.std on integers, vectors and memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpenCLStd.h"

using namespace llvm;
using namespace OpenCLLIB;

namespace zep::compiler {
namespace {

/// What an integer instruction computes, whatever its signedness.
enum class Formula {
  Max,
  Min,
  Clamp,
  AddSat,
  SubSat,
  AbsDiff,
  HalfAdd,
  RoundedHalfAdd,
  MulHigh,
  MadHigh,
  MadSat,
  Mul24,
  Mad24,
  Upsample,
};

struct IntegerRow {
  Entrypoints Signed, Unsigned;
  Formula What;
};
constexpr IntegerRow IntegerRows[] = {
    {SMax, UMax, Formula::Max},
    {SMin, UMin, Formula::Min},
    {SClamp, UClamp, Formula::Clamp},
    {SAdd_sat, UAdd_sat, Formula::AddSat},
    {SSub_sat, USub_sat, Formula::SubSat},
    {SAbs_diff, UAbs_diff, Formula::AbsDiff},
    {SHadd, UHadd, Formula::HalfAdd},
    {SRhadd, URhadd, Formula::RoundedHalfAdd},
    {SMul_hi, UMul_hi, Formula::MulHigh},
    {SMad_hi, UMad_hi, Formula::MadHigh},
    {SMad_sat, UMad_sat, Formula::MadSat},
    {SMul24, UMul24, Formula::Mul24},
    {SMad24, UMad24, Formula::Mad24},
    {S_Upsample, U_Upsample, Formula::Upsample},
};

Value *readFormula(Reader &R, Formula What, bool Signed) {
  auto &B = R.B;
  Type *T = R.operand(FirstArgument, Ints)->getType();
  Type *Wide = T->getExtendedType();
  unsigned Width = T->getScalarSizeInBits();
  auto Argument = [&](unsigned I) { return R.operand(FirstArgument + I, T); };
  auto Widen = [&](Value *V) { return B.CreateIntCast(V, Wide, Signed); };
  auto Max = [&](Value *X, Value *Y) {
    return B.CreateBinaryIntrinsic(Signed ? Intrinsic::smax : Intrinsic::umax,
                                   X, Y);
  };
  auto Min = [&](Value *X, Value *Y) {
    return B.CreateBinaryIntrinsic(Signed ? Intrinsic::smin : Intrinsic::umin,
                                   X, Y);
  };
  Value *X = Argument(0), *Y = Argument(1);
  auto Product = [&] {
    Value *WideX = Widen(X);
    return B.CreateMul(WideX, Widen(Y));
  };

  switch (What) {
  case Formula::Max:
    return Max(X, Y);
  case Formula::Min:
    return Min(X, Y);
  case Formula::Clamp:
    return Min(Max(X, Y), Argument(2));
  case Formula::AddSat:
    return B.CreateBinaryIntrinsic(
        Signed ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, X, Y);
  case Formula::SubSat:
    return B.CreateBinaryIntrinsic(
        Signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat, X, Y);
  case Formula::AbsDiff:
    return B.CreateSub(Max(X, Y), Min(X, Y));
  case Formula::HalfAdd:
  case Formula::RoundedHalfAdd: {
    Value *Differ = B.CreateXor(X, Y);
    Value *Half = Signed ? B.CreateAShr(Differ, 1) : B.CreateLShr(Differ, 1);
    return What == Formula::HalfAdd ? B.CreateAdd(B.CreateAnd(X, Y), Half)
                                    : B.CreateSub(B.CreateOr(X, Y), Half);
  }
  case Formula::MulHigh:
  case Formula::MadHigh: {
    Value *High = B.CreateTrunc(B.CreateLShr(Product(), Width), T);
    return What == Formula::MulHigh ? High : B.CreateAdd(High, Argument(2));
  }
  case Formula::MadSat: {
    auto Limit = [&](const APInt &V) { return Widen(ConstantInt::get(T, V)); };
    Value *Sum = B.CreateAdd(Product(), Widen(Argument(2)));
    if (!Signed)
      return B.CreateTrunc(Min(Sum, Limit(APInt::getMaxValue(Width))), T);
    Sum = Max(Sum, Limit(APInt::getSignedMinValue(Width)));
    return B.CreateTrunc(Min(Sum, Limit(APInt::getSignedMaxValue(Width))), T);
  }
  case Formula::Mul24:
    return B.CreateMul(X, Y);
  case Formula::Mad24:
    return B.CreateAdd(B.CreateMul(X, Y), Argument(2));
  case Formula::Upsample:
    return B.CreateOr(B.CreateShl(Widen(X), Width), B.CreateZExt(Y, Wide));
  }
  llvm_unreachable("every formula is handled");
}

struct TransferRow {
  Entrypoints Opcode;
  bool Stores, Half;
  /// Whether a 3-vector takes the room of a 4-vector.
  bool Aligned = false;
  bool Rounds = false;
};
constexpr TransferRow Transfers[] = {
    {Vloadn, false, false},
    {Vstoren, true, false},
    {Vload_half, false, true},
    {Vload_halfn, false, true},
    {Vloada_halfn, false, true, true},
    {Vstore_half, true, true},
    {Vstore_halfn, true, true},
    {Vstorea_halfn, true, true, true},
    {Vstore_half_r, true, true, false, true},
    {Vstore_halfn_r, true, true, false, true},
    {Vstorea_halfn_r, true, true, true, true},
};

Value *readTransfer(Reader &R, const TransferRow &Row) {
  auto &B = R.B;
  unsigned Kinds = Row.Half ? Floats : Ints | Floats;
  Value *Data = Row.Stores ? R.operand(FirstArgument, Kinds) : nullptr;
  Type *T = Data ? Data->getType() : R.resultType(Kinds);
  Type *Stored = Row.Half ? T->getWithNewType(B.getHalfTy()) : T;
  unsigned Lanes = countLanes(T), At = FirstArgument + Row.Stores;
  uint64_t Stride = Row.Aligned ? PowerOf2Ceil(Lanes) : Lanes;
  Value *Offset =
      B.CreateMul(R.unsignedOperand(At, B.getInt64Ty()), B.getInt64(Stride));
  Value *Pointer =
      B.CreateGEP(Stored->getScalarType(), R.pointerOperand(At + 1), Offset);
  Align Alignment(Stored->getScalarSizeInBits() / 8 *
                  (Row.Aligned ? Stride : 1));
  if (!Data)
    return B.CreateFPExt(B.CreateAlignedLoad(Stored, Pointer, Alignment), T);
  if (Row.Half)
    Data = R.convertFloat(Data, Stored,
                          Row.Rounds ? spv::FPRoundingMode(R.word(At + 2))
                                     : spv::FPRoundingMode::RTE);
  return B.CreateAlignedStore(Data, Pointer, Alignment);
}

Value *readShuffle(Reader &R, unsigned Sources) {
  auto &B = R.B;
  Type *T = R.resultType(Ints | Floats);
  Value *X = R.operand(FirstArgument, Ints | Floats);
  unsigned Lanes = countLanes(X->getType());
  if (X->getType() != FixedVectorType::get(T->getScalarType(), Lanes) ||
      !isPowerOf2_32(Lanes))
    return R.fail("shuffle takes vectors of 2, 4, 8 or 16 result elements");
  Value *Y = R.operand(FirstArgument + Sources - 1, X->getType());
  return R.mapLanes(
      T, R.operand(FirstArgument + Sources, Ints, T),
      [&](ArrayRef<Value *> Mask) {
        Value *Index = B.CreateZExtOrTrunc(Mask[0], B.getInt32Ty());
        Value *From =
            B.CreateSelect(B.CreateIsNull(B.CreateAnd(Index, Lanes)), X, Y);
        return B.CreateExtractElement(From, B.CreateAnd(Index, Lanes - 1));
      });
}

} // namespace

Value *Reader::readOpenCLStd() {
  if (word(1) > UMad_hi)
    return fail("OpenCL.std has no instruction " + Twine(word(1)));
  auto Which = Entrypoints(word(1));
  if (Outcome V = readFloatFunction(*this, Which))
    return *V;
  for (const IntegerRow &Row : IntegerRows)
    if (Which == Row.Signed || Which == Row.Unsigned)
      return readFormula(*this, Row.What, Which == Row.Signed);
  if (const TransferRow *Row = findRow(Transfers, Which))
    return readTransfer(*this, *Row);

  auto Argument = [&](unsigned Index, unsigned Kinds = Ints) {
    return operand(FirstArgument + Index, resultType(Kinds));
  };
  switch (Which) {
  case UAbs:
    return Argument(0);
  case SAbs:
    return B.CreateBinaryIntrinsic(Intrinsic::abs, Argument(0), B.getFalse());
  case Clz:
    return B.CreateBinaryIntrinsic(Intrinsic::ctlz, Argument(0), B.getFalse());
  case Ctz:
    return B.CreateBinaryIntrinsic(Intrinsic::cttz, Argument(0), B.getFalse());
  case Popcount:
    return B.CreateUnaryIntrinsic(Intrinsic::ctpop, Argument(0));
  case Rotate:
    return B.CreateIntrinsic(Intrinsic::fshl, resultType(Ints),
                             {Argument(0), Argument(0), Argument(1)});
  case Bitselect: {
    auto Bits = [&](unsigned I) { return toBits(Argument(I, Ints | Floats)); };
    Value *X = Bits(0), *Differ = B.CreateXor(X, Bits(1));
    return B.CreateBitCast(B.CreateXor(X, B.CreateAnd(Differ, Bits(2))),
                           resultType(Ints | Floats));
  }
  case Select: {
    Value *Test = operand(FirstArgument + 2, Ints, resultType(Ints | Floats));
    return B.CreateSelect(
        Test->getType()->isVectorTy() ? B.CreateIsNeg(Test)
                                      : B.CreateIsNotNull(Test),
        Argument(1, Ints | Floats), Argument(0, Ints | Floats));
  }
  case Shuffle:
    return readShuffle(*this, 1);
  case Shuffle2:
    return readShuffle(*this, 2);
  case Printf:
    return emitPrintf(FirstArgument);
  case Prefetch:
    return nullptr;
  default:
    return fail("OpenCL.std has no instruction " + Twine(word(1)));
  }
}

} // namespace zep::compiler
