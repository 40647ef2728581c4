//===- Intrinsics.cpp - LLVM's intrinsics in SPIR-V's terms ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The optimiser has scalarized vectors, so only scalar forms are handled. The
// SPIR-V writer refuses an intrinsic that is left, apart from memcpy and the
// lifetime markers.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload::link {
namespace {

constexpr std::pair<Intrinsic::ID, StringLiteral> OpenCLEquivalents[] = {
    {Intrinsic::acos, "acos"},      {Intrinsic::asin, "asin"},
    {Intrinsic::atan, "atan"},      {Intrinsic::atan2, "atan2"},
    {Intrinsic::ceil, "ceil"},      {Intrinsic::copysign, "copysign"},
    {Intrinsic::cos, "cos"},        {Intrinsic::cosh, "cosh"},
    {Intrinsic::exp, "exp"},        {Intrinsic::exp10, "exp10"},
    {Intrinsic::exp2, "exp2"},      {Intrinsic::fabs, "fabs"},
    {Intrinsic::floor, "floor"},    {Intrinsic::fma, "fma"},
    {Intrinsic::fmuladd, "mad"},    {Intrinsic::ldexp, "ldexp"},
    {Intrinsic::log, "log"},        {Intrinsic::log10, "log10"},
    {Intrinsic::log2, "log2"},      {Intrinsic::maximumnum, "fmax"},
    {Intrinsic::maxnum, "fmax"},    {Intrinsic::minimumnum, "fmin"},
    {Intrinsic::minnum, "fmin"},    {Intrinsic::nearbyint, "rint"},
    {Intrinsic::pow, "pow"},        {Intrinsic::powi, "pown"},
    {Intrinsic::rint, "rint"},      {Intrinsic::round, "round"},
    {Intrinsic::roundeven, "rint"}, {Intrinsic::sin, "sin"},
    {Intrinsic::sinh, "sinh"},      {Intrinsic::sqrt, "sqrt"},
    {Intrinsic::tan, "tan"},        {Intrinsic::tanh, "tanh"},
    {Intrinsic::trunc, "trunc"},
};

/// Intrinsics that only inform the optimiser or the processor, and are dropped.
constexpr Intrinsic::ID Hints[] = {Intrinsic::assume,
                                   Intrinsic::donothing,
                                   Intrinsic::experimental_noalias_scope_decl,
                                   Intrinsic::invariant_end,
                                   Intrinsic::invariant_start,
                                   Intrinsic::prefetch,
                                   Intrinsic::sideeffect,
                                   Intrinsic::stackrestore,
                                   Intrinsic::stacksave,
                                   Intrinsic::var_annotation};

/// Intrinsics that are replaced by their first argument.
constexpr Intrinsic::ID Identities[] = {
    Intrinsic::arithmetic_fence,        Intrinsic::canonicalize,
    Intrinsic::launder_invariant_group, Intrinsic::ptr_annotation,
    Intrinsic::strip_invariant_group,   Intrinsic::threadlocal_address};

Value *makePair(IRBuilderBase &B, Type *T, Value *First, Value *Second) {
  return B.CreateInsertValue(B.CreateInsertValue(PoisonValue::get(T), First, 0),
                             Second, 1);
}

Value *toBits(IRBuilderBase &B, Value *X) {
  return B.CreateBitCast(X, B.getIntNTy(X->getType()->getScalarSizeInBits()));
}

/// Lowers llvm.is.fpclass. Each class of numbers is a range of bit patterns.
Value *testClass(IRBuilderBase &B, Value *X, uint64_t Classes) {
  const fltSemantics &Format = X->getType()->getFltSemantics();
  APInt Infinity = APFloat::getInf(Format).bitcastToAPInt();
  APInt Normal = APFloat::getSmallestNormalized(Format).bitcastToAPInt();
  APInt Quiet = APFloat::getQNaN(Format).bitcastToAPInt();
  APInt Sign = APInt::getSignMask(Infinity.getBitWidth());
  APInt Zero = APInt::getZero(Infinity.getBitWidth());
  const std::tuple<FPClassTest, FPClassTest, APInt, APInt> Ranges[] = {
      {fcPosZero, fcNegZero, Zero, Zero + 1},
      {fcPosSubnormal, fcNegSubnormal, Zero + 1, Normal},
      {fcPosNormal, fcNegNormal, Normal, Infinity},
      {fcPosInf, fcNegInf, Infinity, Infinity + 1},
      {fcSNan, fcSNan, Infinity + 1, Quiet},
      {fcQNan, fcQNan, Quiet, Sign}};
  Value *Bits = toBits(B, X), *Result = B.getFalse();
  for (const auto &[Positive, Negative, Begin, End] : Ranges) {
    if (!(Classes & (Positive | Negative)))
      continue;
    Value *Tested = !(Classes & Negative)   ? Bits
                    : !(Classes & Positive) ? B.CreateXor(Bits, Sign)
                                            : B.CreateAnd(Bits, ~Sign);
    Result = B.CreateOr(B.CreateICmpULT(B.CreateSub(Tested, B.getInt(Begin)),
                                        B.getInt(End - Begin)),
                        Result);
  }
  return Result;
}

/// Converts \p X to the integer type \p T. A value out of range becomes the
/// nearest integer of that type, and a NaN becomes 0.
Value *convertSaturating(IRBuilderBase &B, Value *X, Type *T, bool IsSigned) {
  unsigned Bits = T->getIntegerBitWidth();
  APInt Least = IsSigned ? APInt::getSignedMinValue(Bits) : APInt(Bits, 0);
  // One more than the largest integer. As a power of two it is exact, or else
  // infinite in a format whose finite values are all in range.
  APFloat Limit = scalbn(APFloat::getOne(X->getType()->getFltSemantics()),
                         Bits - IsSigned, APFloat::rmNearestTiesToEven);
  Constant *Low = IsSigned ? ConstantFP::get(X->getType(), -Limit)
                           : ConstantFP::getZero(X->getType());
  Value *Result = IsSigned ? B.CreateFPToSI(X, T) : B.CreateFPToUI(X, T);
  Result = B.CreateSelect(B.CreateFCmpOLE(X, Low), B.getInt(Least), Result);
  Result =
      B.CreateSelect(B.CreateFCmpOGE(X, ConstantFP::get(X->getType(), Limit)),
                     B.getInt(~Least), Result);
  return B.CreateSelect(B.CreateFCmpUNO(X, X), Constant::getNullValue(T),
                        Result);
}

Value *lowerFloat(IRBuilderBase &B, IntrinsicInst &Call) {
  SmallVector<Value *> Arguments(Call.args());
  Value *X = Arguments[0];
  Type *T = X->getType(), *Result = Call.getType();
  Intrinsic::ID ID = Call.getIntrinsicID();
  for (auto [Equivalent, Name] : OpenCLEquivalents)
    if (Equivalent == ID) {
      if (Arguments.back()->getType()->isIntegerTy())
        Arguments.back() =
            B.CreateSExtOrTrunc(Arguments.back(), B.getInt32Ty());
      return callOpenCL(B, Name, T, Arguments);
    }

  switch (ID) {
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return convertSaturating(B, X, Result, ID == Intrinsic::fptosi_sat);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return B.CreateFPToSI(callOpenCL(B, "rint", T, X), Result);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return B.CreateFPToSI(callOpenCL(B, "round", T, X), Result);
  case Intrinsic::sincos:
    return makePair(B, Result, callOpenCL(B, "sin", T, X),
                    callOpenCL(B, "cos", T, X));
  case Intrinsic::frexp:
  case Intrinsic::modf: {
    Type *Second = Result->getStructElementType(1);
    Value *Slot = IRBuilder<>(&Call.getFunction()->getEntryBlock().front())
                      .CreateAlloca(Second);
    Value *First =
        callOpenCL(B, ID == Intrinsic::modf ? "modf" : "frexp", T, {X, Slot});
    return makePair(B, Result, First, B.CreateLoad(Second, Slot));
  }
  case Intrinsic::minimum:
  case Intrinsic::maximum: {
    // Unlike fmin and fmax, these intrinsics propagate a NaN, and order -0
    // below +0.
    bool IsMin = ID == Intrinsic::minimum;
    Value *Y = Arguments[1];
    Value *Zero = B.CreateBinOp(IsMin ? Instruction::Or : Instruction::And,
                                toBits(B, X), toBits(B, Y));
    Value *Number =
        B.CreateSelect(B.CreateFCmpOEQ(X, Y), B.CreateBitCast(Zero, T),
                       callOpenCL(B, IsMin ? "fmin" : "fmax", T, Arguments));
    return B.CreateSelect(B.CreateFCmpUNO(X, Y), ConstantFP::getQNaN(T),
                          Number);
  }
  case Intrinsic::is_fpclass:
    return testClass(B, X, cast<ConstantInt>(Arguments[1])->getZExtValue());
  default:
    return nullptr;
  }
}

/// The wrapped result of an operation, and whether it overflowed.
std::pair<Value *, Value *> checkOverflow(IRBuilderBase &B,
                                          BinaryOpIntrinsic &Call) {
  Value *X = Call.getLHS(), *Y = Call.getRHS();
  Value *Result = B.CreateBinOp(Call.getBinaryOp(), X, Y);
  if (Call.getBinaryOp() == Instruction::Mul) {
    auto Widen = [&](Value *V) {
      return B.CreateIntCast(V, V->getType()->getExtendedType(),
                             Call.isSigned());
    };
    return {Result,
            B.CreateICmpNE(B.CreateMul(Widen(X), Widen(Y)), Widen(Result))};
  }
  bool Adds = Call.getBinaryOp() == Instruction::Add;
  if (!Call.isSigned())
    return {Result, Adds ? B.CreateICmpULT(Result, X) : B.CreateICmpULT(X, Y)};
  return {Result, B.CreateXor(Adds ? B.CreateICmpSLT(Result, X)
                                   : B.CreateICmpSGT(Result, X),
                              B.CreateIsNeg(Y))};
}

/// Reverses the order of the pieces of \p Width bits.
Value *reversePieces(IRBuilderBase &B, Value *X, unsigned Width) {
  unsigned Bits = X->getType()->getIntegerBitWidth();
  Value *Result = Constant::getNullValue(X->getType());
  for (unsigned At = 0; At < Bits; At += Width)
    Result = B.CreateOr(
        B.CreateShl(B.CreateAnd(B.CreateLShr(X, At), maxUIntN(Width)),
                    Bits - Width - At),
        Result);
  return Result;
}

Value *countBits(IRBuilderBase &B, Intrinsic::ID ID, Value *X) {
  unsigned Bits = X->getType()->getIntegerBitWidth();
  if (Bits > 64) {
    Value *Low = B.CreateTrunc(X, B.getInt64Ty());
    Value *High = B.CreateTrunc(B.CreateLShr(X, 64), B.getIntNTy(Bits - 64));
    auto CountIn = [&](Value *Part) {
      return B.CreateZExt(countBits(B, ID, Part), X->getType());
    };
    auto [First, Second] =
        ID == Intrinsic::ctlz ? std::pair(High, Low) : std::pair(Low, High);
    Value *InFirst = CountIn(First);
    Value *InBoth = B.CreateAdd(InFirst, CountIn(Second));
    return ID == Intrinsic::ctpop
               ? InBoth
               : B.CreateSelect(B.CreateIsNull(First), InBoth, InFirst);
  }
  unsigned Whole = Bits > 32 ? 64 : 32;
  Value *Wide = B.CreateZExt(X, B.getIntNTy(Whole));
  if (ID == Intrinsic::cttz && Bits < Whole)
    Wide = B.CreateOr(Wide, 1ULL << Bits);
  Value *Count = callOpenCL(B,
                            ID == Intrinsic::ctpop  ? "popcount"
                            : ID == Intrinsic::ctlz ? "clz"
                                                    : "ctz",
                            Wide->getType(), Wide);
  if (ID == Intrinsic::ctlz)
    Count = B.CreateSub(Count, B.getIntN(Whole, Whole - Bits));
  return B.CreateTrunc(Count, X->getType());
}

Value *lowerInteger(IRBuilderBase &B, IntrinsicInst &Call) {
  Value *X = Call.getArgOperand(0);
  Value *Y = Call.arg_size() > 1 ? Call.getArgOperand(1) : nullptr;
  Type *Result = Call.getType();
  unsigned Bits = X->getType()->getIntegerBitWidth();
  if (auto *MinMax = dyn_cast<MinMaxIntrinsic>(&Call))
    return B.CreateSelect(B.CreateICmp(MinMax->getPredicate(), X, Y), X, Y);
  if (auto *Compare = dyn_cast<CmpIntrinsic>(&Call))
    return B.CreateSub(
        B.CreateZExt(B.CreateICmp(Compare->getGTPredicate(), X, Y), Result),
        B.CreateZExt(B.CreateICmp(Compare->getLTPredicate(), X, Y), Result));
  if (auto *Checked = dyn_cast<BinaryOpIntrinsic>(&Call)) {
    auto [Wrapped, Overflows] = checkOverflow(B, *Checked);
    if (isa<WithOverflowInst>(Call))
      return makePair(B, Result, Wrapped, Overflows);
    Value *Limit = Checked->isSigned()
                       ? B.CreateXor(B.CreateAShr(X, Bits - 1),
                                     APInt::getSignedMaxValue(Bits))
                   : Checked->getBinaryOp() == Instruction::Add
                       ? Constant::getAllOnesValue(Result)
                       : Constant::getNullValue(Result);
    return B.CreateSelect(Overflows, Limit, Wrapped);
  }

  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::abs:
    return B.CreateSelect(B.CreateIsNeg(X), B.CreateNeg(X), X);
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return reversePieces(B, X, ID == Intrinsic::bswap ? 8 : 1);
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    return countBits(B, ID, X);
  case Intrinsic::fshl:
  case Intrinsic::fshr: {
    // One operand is shifted in two steps, because a shift by the whole width
    // is undefined.
    Value *By = B.CreateURem(Call.getArgOperand(2), B.getIntN(Bits, Bits));
    Value *Rest = B.CreateSub(B.getIntN(Bits, Bits - 1), By);
    bool IsLeft = ID == Intrinsic::fshl;
    Value *High =
        IsLeft ? B.CreateShl(X, By) : B.CreateShl(B.CreateShl(X, 1), Rest);
    return B.CreateOr(High, IsLeft ? B.CreateLShr(B.CreateLShr(Y, 1), Rest)
                                   : B.CreateLShr(Y, By));
  }
  default:
    return nullptr;
  }
}

/// The replacement for \p Call, or null if the call stays.
Value *lower(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (is_contained(Hints, ID))
    return PoisonValue::get(B.getPtrTy());
  if (Call.arg_empty())
    return nullptr;
  Value *X = Call.getArgOperand(0);
  if (is_contained(Identities, ID))
    return X;
  if (ID == Intrinsic::ptrmask) {
    Value *Cleared = B.CreateNot(Call.getArgOperand(1));
    return B.CreatePtrAdd(
        X,
        B.CreateNeg(B.CreateAnd(B.CreatePtrToInt(X, B.getInt64Ty()), Cleared)));
  }
  if (X->getType()->isFloatingPointTy() && !hasIllegalWidth(X->getType()))
    return lowerFloat(B, Call);
  return X->getType()->isIntegerTy() ? lowerInteger(B, Call) : nullptr;
}

/// The operand that the assembly statement \p Call returns unchanged if it has
/// no instructions, as `asm("" : "+r"(X))` does; or null.
Value *getTiedInput(CallInst &Call) {
  InlineAsm::ConstraintInfoVector Constraints =
      cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  if (Constraints.empty() || !Constraints[0].hasMatchingInput() ||
      Constraints[0].isIndirect || Constraints[1].Type == InlineAsm::isOutput)
    return nullptr;
  Value *Input = Call.getArgOperand(Constraints[0].MatchingInput - 1);
  return Input->getType() == Call.getType() ? Input : nullptr;
}

} // namespace

/// Programs use assembly statements without instructions to restrain the
/// optimiser. A fence restrains the driver's optimiser in their place.
void dropEmptyAssembly(Module &M) {
  for (CallInst *Call : collect<CallInst>(M)) {
    auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
    if (!Assembly || !Assembly->getAsmString().trim().empty())
      continue;
    Value *Result = getTiedInput(*Call);
    if (!Result && !Call->use_empty())
      continue;
    if (Assembly->getConstraintString().contains("~{memory}"))
      IRBuilder<>(Call).CreateFence(AtomicOrdering::AcquireRelease,
                                    SyncScope::SingleThread);
    replace(*Call, Result);
  }
}

void lowerIntrinsics(Module &M) {
  for (IntrinsicInst *Call : collect<IntrinsicInst>(M))
    if (Value *New = lower(*Call))
      replace(*Call, New);
}

/// For a driver that cannot read the clock. The runtime refuses a reading of 0.
void omitClock(Module &M) {
  for (CallInst *Call : callsOf(M, ReadClockName))
    replace(*Call, Constant::getNullValue(Call->getType()));
}

} // namespace offload::link
