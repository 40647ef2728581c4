//===- Divisions.cpp - Takes 64-bit divisions out of loops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Divisions.h"
#include "IRUtils.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"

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

/// The low 32 bits of a divisor, and a float slightly below their reciprocal.
struct Reciprocal {
  Value *Divisor = nullptr, *Factor = nullptr;

  /// The quotient of the 32-bit \p Dividend, or a little less. It is exact for
  /// a dividend below 2^18.
  Value *estimate(IRBuilderBase &B, Value *Dividend) const {
    Type *Float = B.getFloatTy();
    Value *Half = B.CreateFMul(Factor, ConstantFP::get(Float, 0.5));
    Value *Product =
        B.CreateIntrinsic(Intrinsic::fmuladd, Float,
                          {B.CreateUIToFP(Dividend, Float), Factor, Half});
    return B.CreateFreeze(B.CreateFPToUI(Product, B.getInt32Ty()));
  }
};

/// Keeps our arithmetic from forbidding contraction in the whole kernel.
void relax(IRBuilderBase &B) {
  FastMathFlags Flags;
  Flags.setAllowContract();
  Flags.setAllowReciprocal();
  B.setFastMathFlags(Flags);
}

Reciprocal makeReciprocal(Value *Divisor, Instruction *Before) {
  // More than the errors of two conversions, of a division that is off by the
  // 2.5 ulp that OpenCL allows, and of an unfused `mad`.
  constexpr double Margin = 0x1p-20;
  IRBuilder<> B(Before);
  relax(B);
  Value *Low = B.CreateTrunc(B.CreateFreeze(Divisor), B.getInt32Ty());
  return {Low, B.CreateFDiv(ConstantFP::get(B.getFloatTy(), 1 - Margin),
                            B.CreateUIToFP(Low, B.getFloatTy()))};
}

/// The estimate for \p Dividend, and what it leaves over.
DivisionResult guess(IRBuilderBase &B, Value *Dividend, Reciprocal By) {
  Value *Quotient = By.estimate(B, Dividend);
  return {Quotient, B.CreateSub(Dividend, B.CreateMul(Quotient, By.Divisor))};
}

/// Fills the empty block \p Again with a loop that corrects \p Guess, which
/// comes from the block \p From. The loop ends with a jump to \p Tail.
DivisionResult correct(DivisionResult Guess, Reciprocal By, BasicBlock *From,
                       BasicBlock *Again, BasicBlock *Tail) {
  IRBuilder<> B(Again);
  relax(B);
  PHINode *Taken = B.CreatePHI(B.getInt32Ty(), 2);
  PHINode *Untaken = B.CreatePHI(B.getInt32Ty(), 2);
  Value *Least =
      B.CreateZExt(B.CreateICmpUGE(Untaken, By.Divisor), B.getInt32Ty());
  Value *More =
      B.CreateBinaryIntrinsic(Intrinsic::umax, By.estimate(B, Untaken), Least);
  Value *Sum = B.CreateAdd(Taken, More);
  Value *Less = B.CreateSub(Untaken, B.CreateMul(More, By.Divisor));
  B.CreateCondBr(B.CreateICmpUGE(Less, By.Divisor), Again, Tail);
  Taken->addIncoming(Guess.Quotient, From);
  Taken->addIncoming(Sum, Again);
  Untaken->addIncoming(Guess.Remainder, From);
  Untaken->addIncoming(Less, Again);
  return {Sum, Less};
}

/// Replaces \p Old by the value that is \p Narrow from the blocks of its phi,
/// and \p Wide from one more. Uses that truncate it stay in 32 bits.
void merge(Instruction &Old, PHINode &Narrow, Value *Wide, BasicBlock *From) {
  IRBuilder<> Slow(From->getTerminator()), B(&Narrow);
  PHINode *High = B.CreatePHI(B.getInt32Ty(), 3);
  for (BasicBlock *Quick : Narrow.blocks())
    High->addIncoming(B.getInt32(0), Quick);
  High->addIncoming(Slow.CreateTrunc(Slow.CreateLShr(Wide, 32), B.getInt32Ty()),
                    From);
  Narrow.addIncoming(Slow.CreateTrunc(Wide, B.getInt32Ty()), From);

  for (User *U : make_early_inc_range(Old.users()))
    if (isa<TruncInst>(U) && U->getType() == Narrow.getType())
      replace(*cast<Instruction>(U), &Narrow);
  B.SetInsertPoint(Narrow.getParent()->getFirstNonPHIIt());
  Old.replaceAllUsesWith(
      B.CreateOr(B.CreateShl(B.CreateZExt(High, Old.getType()), 32),
                 B.CreateZExt(&Narrow, Old.getType())));
}

/// Replaces \p Division, and a remainder that is computed from it, by:
///
///   Quotient = estimate(Low), Rest = Low - Quotient * Divisor;
///   if (an operand exceeds 32 bits, or the device is a CPU) divide;
///   else while (Rest >= Divisor) take max(estimate(Rest), 1) more;
void multiplyInstead(Instruction &Division, Reciprocal By) {
  IRBuilder<> B(&Division);
  relax(B);
  Value *Dividend = Division.getOperand(0), *Divisor = Division.getOperand(1);
  Value *Bits = B.CreateFreeze(B.CreateOr(Dividend, Divisor));
  Value *High = B.CreateTrunc(B.CreateLShr(Bits, 32), B.getInt32Ty());
  Value *Divides = B.CreateOr(B.CreateIsNotNull(High), isOnCPU(B));
  Value *Low = B.CreateFreeze(B.CreateTrunc(Dividend, B.getInt32Ty()));
  DivisionResult Guess = guess(B, Low, By);
  Value *IsRare =
      B.CreateOr(Divides, B.CreateICmpUGE(Guess.Remainder, By.Divisor));

  BasicBlock *Head = Division.getParent();
  Instruction *Rare = SplitBlockAndInsertIfThen(IsRare, &Division, false);
  BasicBlock *Choice = Rare->getParent(), *Tail = Division.getParent();
  auto AddBlock = [&](StringRef Name) {
    return BasicBlock::Create(B.getContext(), Name, Tail->getParent(), Tail);
  };
  BasicBlock *Again = AddBlock("again"), *Slow = AddBlock("divide");
  ReplaceInstWithInst(Rare, BranchInst::Create(Slow, Again, Divides));

  DivisionResult Corrected = correct(Guess, By, Choice, Again, Tail);

  B.SetInsertPoint(Slow);
  // Intel's compiler would move much of this division ahead of the loop, where
  // every thread pays for it. So the divisor is made to look variable: no
  // square ends in exactly three zero bits.
  Value *Never =
      B.CreateAnd(B.CreateNot(isOnCPU(B)),
                  B.CreateICmpEQ(B.CreateMul(Low, Low), B.getInt32(8)));
  Value *Varying = B.CreateSelect(Never, Dividend, Divisor);
  Instruction *Exact = B.Insert(Division.clone());
  Exact->setOperand(1, Varying);
  B.CreateBr(Tail);
  auto Merge = [&](Instruction &Old, bool IsQuotient, Value *Wide) {
    PHINode *Narrow = IRBuilder<>(&Tail->front()).CreatePHI(B.getInt32Ty(), 3);
    Narrow->addIncoming(IsQuotient ? Guess.Quotient : Guess.Remainder, Head);
    Narrow->addIncoming(IsQuotient ? Corrected.Quotient : Corrected.Remainder,
                        Again);
    merge(Old, *Narrow, Wide, Slow);
  };
  bool IsQuotient = match(&Division, m_IDiv(m_Value(), m_Value()));
  SmallVector<Instruction *> Remainders;
  for (User *Product : Division.users())
    for (User *U : Product->users())
      if (IsQuotient &&
          match(U, m_Sub(m_Specific(Dividend),
                         m_c_Mul(m_Specific(&Division), m_Specific(Divisor)))))
        Remainders.push_back(cast<Instruction>(U));
  B.SetInsertPoint(Slow->getTerminator());
  for (Instruction *Remainder : Remainders)
    Merge(*Remainder, false,
          B.CreateSub(Dividend, B.CreateMul(Exact, Divisor)));
  Merge(Division, IsQuotient, Exact);
  Division.eraseFromParent();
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

/// Whether \p Block is entered only on a CPU.
bool isOnlyForCPU(BasicBlock &Block) {
  BasicBlock *From = Block.getSinglePredecessor();
  Value *Condition = nullptr;
  return From &&
         match(
             From->getTerminator(),
             m_Br(m_Value(Condition), m_SpecificBB(&Block), m_BasicBlock())) &&
         calleeOf(Condition) &&
         getInstructionName(*calleeOf(Condition)) == SpecConstantName;
}

} // namespace

DivisionResult divideQuickly(IRBuilderBase &Builder, Value *Dividend,
                             Value *Divisor, bool IsRare) {
  assert(Dividend->getType()->isIntegerTy(32) && "the dividend has 32 bits");
  if (isa<Constant>(Divisor))
    return {Builder.CreateUDiv(Dividend, Divisor),
            Builder.CreateURem(Dividend, Divisor)};
  Instruction *Rest = &*Builder.GetInsertPoint();
  Reciprocal By = makeReciprocal(Divisor, Rest);
  BasicBlock *Head = Rest->getParent(), *Tail = Head->splitBasicBlock(Rest);
  BasicBlock *Again =
      BasicBlock::Create(Head->getContext(), "again", Head->getParent(), Tail);
  Head->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Rest);
  IRBuilder<> B(Head);
  relax(B);
  if (IsRare) {
    B.CreateBr(Again);
    return correct({B.getInt32(0), Dividend}, By, Head, Again, Tail);
  }
  DivisionResult Guess = guess(B, Dividend, By);
  B.CreateCondBr(B.CreateICmpUGE(Guess.Remainder, By.Divisor), Again, Tail);
  DivisionResult Corrected = correct(Guess, By, Head, Again, Tail);
  auto Join = [&](Value *Quick, Value *Late) {
    PHINode *Phi = Builder.CreatePHI(Quick->getType(), 2);
    Phi->addIncoming(Quick, Head);
    Phi->addIncoming(Late, Again);
    return Phi;
  };
  return {Join(Guess.Quotient, Corrected.Quotient),
          Join(Guess.Remainder, Corrected.Remainder)};
}

// A nest with `collapse` that omp-step-nests has left alone divides in 64 bits
// in each iteration, and no GPU has an instruction for that. The values nearly
// always fit in 32 bits.
void hoistDivisions(Function &F) {
  SmallVector<Instruction *> Divisions;
  for (Instruction &I : instructions(F))
    if (I.isIntDivRem() && I.getType()->isIntegerTy(64) &&
        !isa<Constant>(I.getOperand(1)) && !isOnlyForCPU(*I.getParent()))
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
    multiplyInstead(*Division, By);
}

} // namespace offload::link
