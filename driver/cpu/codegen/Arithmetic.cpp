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

/// Replaces \p F by libm's function \p Name, and erases it.
static void bindToLibm(Function &F, StringRef Name) {
  auto *Callee =
      cast<Function>(F.getParent()
                         ->getOrInsertFunction(
                             getLibmName(Name, F.getReturnType()->isFloatTy()),
                             F.getFunctionType())
                         .getCallee());
  // No kernel can read errno, so the only effect is lgamma_r's second result.
  Callee->setMemoryEffects(MemoryEffects::argMemOnly(
      Name == "lgamma_r" ? ModRefInfo::Mod : ModRefInfo::NoModRef));
  Callee->setDoesNotThrow();
  Callee->setWillReturn();
  // Attributes on the calls would hide what is known of the callee.
  for (User *Call : F.users())
    cast<CallInst>(Call)->setAttributes({});
  F.replaceAllUsesWith(Callee);
  F.eraseFromParent();
}

void bindLibm(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    StringRef Name = compiler::getMathName(F);
    // A CPU has no approximate instructions for the native functions.
    Name.consume_front("native_");
    if (!Name.empty())
      bindToLibm(F, Name);
  }
}

void makeDivisionsSafe(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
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
    // The test looks at the divisor alone, so that it can leave a loop.
    if (Signed) {
      Value *MinusOne = B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T));
      Traps = B.CreateOr(Traps, MinusOne);
      if (I.getOpcode() == Instruction::SDiv) {
        IRBuilder<> After(I.getNextNode());
        Value *Negated = After.CreateNeg(&I);
        Value *Result = After.Insert(SelectInst::Create(MinusOne, Negated, &I));
        I.replaceUsesWithIf(Result, [&](Use &U) {
          return U.getUser() != Negated && U.getUser() != Result;
        });
      }
    }
    I.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
  }
}

} // namespace zep::cpu
