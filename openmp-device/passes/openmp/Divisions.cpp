//===- Divisions.cpp - Takes 64-bit divisions out of loops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpenMPPasses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// The low 32 bits of a divisor, and (2^32 - 1) / those bits.
struct Reciprocal {
  Value *Divisor = nullptr, *Factor = nullptr;
};

Reciprocal makeReciprocal(Value *Divisor, Instruction *Before) {
  IRBuilder<> B(Before);
  Value *Low = B.CreateTrunc(B.CreateFreeze(Divisor), B.getInt32Ty());
  // This division runs even if the loop's does not, so it must not be by 0.
  Value *Safe = B.CreateSelect(B.CreateIsNull(Low), B.getInt32(1), Low);
  return {Low, B.CreateUDiv(B.getInt32(UINT32_MAX), Safe)};
}

/// Multiplies by the reciprocal if both operands fit in 32 bits, and runs \p
/// Division only otherwise.
void multiplyInstead(Instruction &Division, Reciprocal By, bool WantsQuotient) {
  IRBuilder<> B(&Division);
  Type *Wide = B.getInt64Ty(), *Narrow = B.getInt32Ty();
  Value *Dividend = Division.getOperand(0);
  Value *Bits = B.CreateFreeze(B.CreateOr(Dividend, Division.getOperand(1)));
  Value *IsWide = B.CreateICmpUGT(Bits, B.getInt64(UINT32_MAX));

  // The estimated quotient is right, or too small by 1.
  Value *Low = B.CreateTrunc(Dividend, Narrow);
  Value *Product =
      B.CreateNUWMul(B.CreateZExt(Low, Wide), B.CreateZExt(By.Factor, Wide));
  Value *Estimate = B.CreateTrunc(B.CreateLShr(Product, 32), Narrow);
  Value *Rest = B.CreateSub(Low, B.CreateMul(Estimate, By.Divisor));
  Value *IsShort = B.CreateICmpUGE(Rest, By.Divisor);
  Value *Quick = B.CreateZExt(
      WantsQuotient
          ? B.CreateAdd(Estimate, B.CreateZExt(IsShort, Narrow))
          : B.CreateSelect(IsShort, B.CreateSub(Rest, By.Divisor), Rest),
      Wide);

  BasicBlock *Head = Division.getParent();
  Instruction *Slow = SplitBlockAndInsertIfThen(IsWide, &Division, false);
  B.SetInsertPoint(&Division);
  PHINode *Result = B.CreatePHI(Wide, 2);
  Division.replaceAllUsesWith(Result);
  Division.moveBefore(Slow->getIterator());
  Result->addIncoming(Quick, Head);
  Result->addIncoming(&Division, Slow->getParent());
}

/// The outermost loop around \p Division in which its divisor stays the same.
Loop *findInvariantLoop(Instruction &Division, const LoopInfo &Loops) {
  Loop *Found = nullptr;
  for (Loop *Next = Loops.getLoopFor(Division.getParent());
       Next && Next->isLoopInvariant(Division.getOperand(1));
       Next = Next->getParentLoop())
    if (Next->getLoopPredecessor())
      Found = Next;
  return Found;
}

} // namespace

// A loop nest with `collapse` divides in 64 bits in each iteration, and no GPU
// has an instruction for that. The values nearly always fit in 32 bits.
void hoistDivisions(Function &F) {
  SmallVector<Instruction *> Divisions;
  for (Instruction &I : instructions(F))
    if (I.isIntDivRem() && I.getType()->isIntegerTy(64) &&
        !isa<Constant>(I.getOperand(1)))
      Divisions.push_back(&I);
  if (Divisions.empty())
    return;

  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallDenseMap<std::pair<Value *, Loop *>, Reciprocal> Known;
  SmallVector<std::pair<Instruction *, Reciprocal>> Work;
  for (Instruction *Division : Divisions)
    if (Loop *Outermost = findInvariantLoop(*Division, Loops)) {
      Value *Divisor = Division->getOperand(1);
      Reciprocal &By = Known[{Divisor, Outermost}];
      if (!By.Factor)
        By = makeReciprocal(Divisor,
                            Outermost->getLoopPredecessor()->getTerminator());
      Work.emplace_back(Division, By);
    }
  for (auto [Division, By] : Work)
    multiplyInstead(*Division, By,
                    match(Division, m_IDiv(m_Value(), m_Value())));
}

} // namespace offload::link
