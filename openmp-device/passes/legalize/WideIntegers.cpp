//===- WideIntegers.cpp - Operations on integers of more than 64 bits -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// spirv-legalize-integers splits additions, multiplications, shifts and
// comparisons into words. This pass writes the other operations in those terms.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;

namespace offload::link {
namespace {

bool isWideInteger(const Value *V) {
  return V->getType()->isIntegerTy() && V->getType()->getIntegerBitWidth() > 64;
}

/// Converts the 64 bits that start at the highest 1, and scales the result. The
/// lowest of these bits also stands for all below it, so the rounding is exact.
Value *convertToFloat(IRBuilderBase &B, Value *X, Type *To, bool IsSigned) {
  unsigned Bits = X->getType()->getIntegerBitWidth();
  Value *IsNegative = IsSigned ? B.CreateIsNeg(X) : B.getFalse();
  X = B.CreateSelect(IsNegative, B.CreateNeg(X), X);
  Value *Zeros =
      B.CreateBinaryIntrinsic(Intrinsic::ctlz, B.CreateOr(X, 1), B.getFalse());
  X = B.CreateShl(X, Zeros);
  Value *Top = B.CreateOr(
      B.CreateTrunc(B.CreateLShr(X, Bits - 64), B.getInt64Ty()),
      B.CreateZExt(B.CreateIsNotNull(B.CreateShl(X, 64)), B.getInt64Ty()));
  // A half would overflow before it is scaled.
  Type *Exact = To->isDoubleTy() ? To : B.getFloatTy();
  Value *Result = B.CreateLdexp(
      B.CreateUIToFP(Top, Exact),
      B.CreateSub(B.getInt32(Bits - 64), B.CreateTrunc(Zeros, B.getInt32Ty())));
  return B.CreateFPTrunc(
      B.CreateSelect(IsNegative, B.CreateFNeg(Result), Result), To);
}

/// Shifts the significand of \p X to where its exponent puts it.
Value *convertToInteger(IRBuilderBase &B, Value *X, Type *To) {
  const fltSemantics &Format = X->getType()->getFltSemantics();
  unsigned Width = APFloat::getSizeInBits(Format);
  unsigned Fraction = APFloat::semanticsPrecision(Format) - 1;
  Value *Signed = B.CreateBitCast(X, B.getIntNTy(Width));
  Value *Bits =
      B.CreateAnd(B.CreateZExt(Signed, B.getInt64Ty()), maxIntN(Width));
  Value *Significand =
      B.CreateOr(B.CreateAnd(Bits, maxUIntN(Fraction)), 1ULL << Fraction);
  Value *Shift =
      B.CreateSub(B.CreateLShr(Bits, Fraction),
                  B.getInt64(APFloat::semanticsMaxExponent(Format) + Fraction));
  Value *Small = B.CreateLShr(
      Significand, B.CreateBinaryIntrinsic(Intrinsic::umin, B.CreateNeg(Shift),
                                           B.getInt64(63)));
  Value *Large =
      B.CreateShl(B.CreateZExt(Significand, To), B.CreateZExt(Shift, To));
  Value *Size =
      B.CreateSelect(B.CreateIsNeg(Shift), B.CreateZExt(Small, To), Large);
  return B.CreateSelect(B.CreateIsNeg(Signed), B.CreateNeg(Size), Size);
}

/// Makes \p Switch choose by the number of the case that matches.
void numberCases(SwitchInst &Switch) {
  IRBuilder<> B(&Switch);
  Value *Chosen = B.getInt32(0);
  for (auto Case : Switch.cases()) {
    ConstantInt *Number = B.getInt32(Case.getCaseIndex() + 1);
    Chosen = B.CreateSelect(
        B.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue()), Number,
        Chosen);
    Case.setValue(Number);
  }
  Switch.setCondition(Chosen);
}

void expandWideOperation(Instruction &I) {
  IRBuilder<> B(&I);
  Value *X = I.getOperand(0);
  if (auto *Switch = dyn_cast<SwitchInst>(&I))
    numberCases(*Switch);
  else if (I.getOpcode() == Instruction::UDiv ||
           I.getOpcode() == Instruction::SDiv)
    expandDivision(cast<BinaryOperator>(&I));
  else if (I.isIntDivRem())
    expandRemainder(cast<BinaryOperator>(&I));
  else if (isa<SIToFPInst, UIToFPInst>(I) && !hasIllegalWidth(I.getType()))
    replace(I, convertToFloat(B, X, I.getType(), isa<SIToFPInst>(I)));
  else if (isa<FPToSIInst, FPToUIInst>(I) && !hasIllegalWidth(X->getType()))
    replace(I, convertToInteger(B, X, I.getType()));
  else if (isa<IntToPtrInst>(I))
    I.setOperand(0, B.CreateTrunc(X, B.getInt64Ty()));
  else if (isa<PtrToIntInst>(I))
    replace(I, B.CreateZExt(B.CreatePtrToInt(X, B.getInt64Ty()), I.getType()));
}

} // namespace

void expandWideOperations(Module &M) {
  for (Instruction *I : collect<Instruction>(M))
    if (I->getNumOperands() &&
        (isWideInteger(I) || isWideInteger(I->getOperand(0))))
      expandWideOperation(*I);
}

} // namespace offload::link
