//===- Rows.cpp - Restores a flattened loop nest --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP's `collapse`, and much code written for GPUs, computes coordinates as
// `I / Width` and `I % Width`. Such a loop divides in each iteration, and its
// addresses do not look consecutive. A *row* is a run of iterations with the
// same quotient. Within it, the remainder counts up by one.
//
//===----------------------------------------------------------------------===//

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "LoopAnalyses.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Rows that are known to be shorter than this would not fill the vector loop.
constexpr unsigned ShortestRowBits = 6;

/// A quotient or remainder of a counter, perhaps written as a shift or a mask.
struct Coordinate {
  Instruction *Operation;
  /// The length of a whole row.
  Value *Width;
  bool IsRemainder;
  bool IsSigned = false;
  /// The counter's value in the loop's first iteration.
  Value *Start = nullptr;
};

std::optional<Coordinate> matchCoordinate(Instruction &I, const Loop &L) {
  using namespace PatternMatch;
  if (!isa<BinaryOperator>(I) || !I.getType()->isIntegerTy() ||
      I.getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  Value *Right = I.getOperand(1);
  auto *Known = dyn_cast<ConstantInt>(Right);
  if (I.isIntDivRem() && L.isLoopInvariant(Right) &&
      (!Known || Known->getValue().getActiveBits() > ShortestRowBits))
    return Coordinate{
        &I, Right, match(&I, m_IRem(m_Value(), m_Value())),
        is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode())};
  if (!Known)
    return std::nullopt;
  const APInt &Number = Known->getValue();
  uint64_t Bits = 0;
  if (I.getOpcode() == Instruction::And)
    Bits = std::max(Number.countr_one(), Number.countr_zero());
  else if (match(&I, m_Shr(m_Value(), m_Value())))
    Bits = Number.getZExtValue();
  if (Bits < ShortestRowBits || Bits >= Number.getBitWidth())
    return std::nullopt;
  return Coordinate{&I, ConstantInt::get(I.getType(), 1ULL << Bits),
                    I.getOpcode() == Instruction::And && Number[0]};
}

/// How many more values after \p Counter lie in the same row of \p Axis. A row
/// also ends where the counter wraps around, and negative values have none.
Value *restOfRow(IRBuilderBase &B, const Coordinate &Axis, Value *Counter) {
  auto *T = cast<IntegerType>(Counter->getType());
  Value *Largest = B.getInt(T->getMask().lshr(Axis.IsSigned));
  Value *Rest = B.CreateBinaryIntrinsic(
      Intrinsic::umin, B.CreateSub(Largest, Counter),
      B.CreateAdd(Axis.Width, B.CreateNot(B.CreateURem(Counter, Axis.Width))));
  if (Axis.IsSigned)
    Rest = B.CreateSelect(B.CreateIsNeg(B.CreateOr(Counter, Axis.Width)),
                          ConstantInt::get(T, 0), Rest);
  return B.CreateZExt(Rest, B.getInt64Ty());
}

/// Puts a loop over rows around \p L, whose last iteration has the number
/// \p Last, and leaves \p L the iterations of one row.
void addRowLoop(Loop &L, ArrayRef<Coordinate> Axes, Value *Last) {
  BasicBlock *Preheader = L.getLoopPreheader(), *Header = L.getHeader();
  BasicBlock *Latch = L.getLoopLatch(), *Exit = L.getExitBlock();
  LLVMContext &Context = Header->getContext();
  BasicBlock *Row = BasicBlock::Create(Context, "row", Header->getParent());
  BasicBlock *End = BasicBlock::Create(Context, "row.end", Header->getParent());
  Preheader->getTerminator()->setSuccessor(0, Row);
  Exit->replacePhiUsesWith(Latch, End);

  IRBuilder<> B(Row);
  for (PHINode &Phi : Header->phis()) {
    auto *Outer = cast<PHINode>(B.Insert(Phi.clone()));
    Outer->replaceIncomingBlockWith(Latch, End);
    Phi.setIncomingValueForBlock(Preheader, Outer);
    Phi.replaceIncomingBlockWith(Preheader, Row);
  }
  PHINode *Done = B.CreatePHI(B.getInt64Ty(), 2, "done");
  PHINode *Column =
      IRBuilder<>(&Header->front()).CreatePHI(B.getInt64Ty(), 2, "column");
  Value *Left = B.CreateSub(Last, Done), *LastColumn = Left;
  for (const Coordinate &Axis : Axes) {
    Type *T = Axis.Operation->getType();
    Value *Counter = B.CreateAdd(Axis.Start, B.CreateTrunc(Done, T));
    LastColumn = B.CreateBinaryIntrinsic(Intrinsic::umin, LastColumn,
                                         restOfRow(B, Axis, Counter));
    Instruction *First = B.Insert(Axis.Operation->clone());
    First->setOperand(0, Counter);
    First->dropPoisonGeneratingFlags();
    IRBuilder<> Inside(Axis.Operation);
    Axis.Operation->replaceAllUsesWith(
        Axis.IsRemainder
            ? Inside.CreateAdd(First, Inside.CreateTrunc(Column, T))
            : First);
    Axis.Operation->eraseFromParent();
  }
  B.CreateBr(Header);

  auto *Back = cast<BranchInst>(Latch->getTerminator());
  B.SetInsertPoint(Back);
  Column->addIncoming(B.getInt64(0), Row);
  Value *Columns = B.CreateAdd(Column, B.getInt64(1));
  Column->addIncoming(Columns, Latch);
  Back->setCondition(B.CreateICmpEQ(Column, LastColumn));
  Back->setSuccessor(0, End);
  Back->setSuccessor(1, Header);

  B.SetInsertPoint(End);
  Done->addIncoming(B.getInt64(0), Preheader);
  Done->addIncoming(B.CreateAdd(Done, Columns), End);
  B.CreateCondBr(B.CreateICmpEQ(LastColumn, Left), Exit, Row);
}

/// Returns whether \p L has changed.
bool splitIntoRows(Loop &L, ScalarEvolution &Evolution) {
  if (!L.isInnermost() || !L.isLoopSimplifyForm() ||
      L.getExitingBlock() != L.getLoopLatch() ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    return false;
  SCEVExpander Expander(Evolution, "rows");
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  const SCEV *Last = Evolution.getBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Last) ||
      Last->getType()->getIntegerBitWidth() > 64 ||
      !Expander.isSafeToExpandAt(Last, Before))
    return false;

  SmallVector<Coordinate> Axes;
  for (Instruction &I : *L.getHeader()) {
    std::optional<Coordinate> Axis = matchCoordinate(I, L);
    const auto *Counter =
        Axis ? dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(I.getOperand(0)))
             : nullptr;
    if (!Counter || Counter->getLoop() != &L ||
        !Counter->getStepRecurrence(Evolution)->isOne() ||
        !Expander.isSafeToExpandAt(Counter->getStart(), Before))
      continue;
    Axis->Start = Expander.expandCodeFor(Counter->getStart(), nullptr, Before);
    Axes.push_back(*Axis);
  }
  if (Axes.empty())
    return false;
  Last = Evolution.getNoopOrZeroExtend(Last,
                                       Type::getInt64Ty(Before->getContext()));
  addRowLoop(L, Axes, Expander.expandCodeFor(Last, nullptr, Before));
  return true;
}

} // namespace

void splitRows(Function &F) {
  if (!isEntry(F) || !isForOneItem(F) || !hasCycle(F))
    return;
  // In a nest of three, the remainder is a counter that is divided again.
  for (bool Changed = true; Changed;) {
    LoopAnalyses Analyses(F);
    Changed = any_of(Analyses.Loops.getLoopsInPreorder(), [&](Loop *L) {
      return splitIntoRows(*L, Analyses.Evolution);
    });
  }
}

} // namespace zep::cpu
