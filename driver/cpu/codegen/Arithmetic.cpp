//===- Arithmetic.cpp - Mathematics and division on a CPU -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "Modules.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace zep::cpu {

static std::string getLibmName(StringRef Name, bool IsFloat) {
  if (Name == "lgamma_r")
    return IsFloat ? "lgammaf_r" : "lgamma_r";
  return Name.str() + (IsFloat ? "f" : "");
}

void bindLibm(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    StringRef Name = compiler::getMathName(F);
    // A CPU has no approximate instructions for the native functions.
    Name.consume_front("native_");
    if (!Name.empty())
      compiler::bindMathFunction(
          F, getLibmName(Name, F.getReturnType()->isFloatTy()));
  }
}

void makeDivisionsSafe(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!I.isIntDivRem())
      continue;
    IRBuilder<> B(&I);
    Type *T = I.getType();
    bool Signed = I.getOpcode() == Instruction::SDiv ||
                  I.getOpcode() == Instruction::SRem;
    Value *Divisor = I.getOperand(1);
    if (auto *Known = dyn_cast<ConstantInt>(Divisor);
        Known && !Known->isZero() && !Known->isMinusOne())
      continue;
    Divisor = B.CreateFreeze(Divisor);
    Value *Traps = B.CreateIsNull(Divisor);
    if (Signed) {
      I.setOperand(0, B.CreateFreeze(I.getOperand(0)));
      Value *Lowest = B.CreateICmpEQ(
          I.getOperand(0),
          ConstantInt::get(T, APInt::getSignMask(T->getScalarSizeInBits())));
      Value *MinusOne = B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T));
      Traps = B.CreateOr(Traps, B.CreateAnd(Lowest, MinusOne));
    }
    I.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
  }
}

} // namespace zep::cpu
