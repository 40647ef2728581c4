//===- Loads.cpp - Lets the loads of a thread overlap ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A GPU runs a thread's instructions in order, so a load overlaps with another
// only if it is issued before the other's result is used. ptxas moves loads up,
// but not across a branch, such as that at the end of a loop's iteration.
//
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace zep::cuda {
namespace {

/// The most instructions in a loop that is unrolled 4 times, and 8 times. With
/// an unknown trip count, 8 times would leave too much to the remainder.
constexpr size_t MaxSize = 100, MaxSizeForEight = 48, MaxSizeForEightOfAny = 12;

/// LLVM unrolls a shorter loop completely, if that pays.
constexpr unsigned MinTripCount = 32;

/// Whether \p L loads, and has nothing that a load could not be moved across.
bool onlyLoads(const Loop &L) {
  bool Loads = false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (I.mayHaveSideEffects() ||
          (Call && (!isa<IntrinsicInst>(Call) || Call->isConvergent())))
        return false;
      Loads |= isa<LoadInst>(I);
    }
  return Loads;
}

/// Whether \p Count divides by a variable.
bool needsDivision(const SCEV *Count) {
  return SCEVExprContains(Count, [](const SCEV *Part) {
    const auto *Quotient = dyn_cast<SCEVUDivExpr>(Part);
    return Quotient && !isa<SCEVConstant>(Quotient->getRHS());
  });
}

/// The most loads that move above one division, as each holds registers.
constexpr unsigned MaxHoistedLoads = 16;

/// The longest chain of instructions that moves with a load, for its address.
constexpr unsigned MaxAddressDepth = 4;

/// Whether ptxas turns \p I into code with a branch for rare operands.
bool branchesInside(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return (I.getOpcode() == Instruction::FDiv ||
          (Call && Call->getIntrinsicID() == Intrinsic::sqrt)) &&
         (!I.hasApproxFunc() || I.getType()->isDoubleTy());
}

/// Whether the operands of \p I exist before \p Place, or can be computed
/// there.
bool canPrecede(const Instruction &I, const Instruction &Place,
                unsigned Depth) {
  return all_of(I.operand_values(), [&](const Value *V) {
    const auto *Operand = dyn_cast<Instruction>(V);
    if (!Operand || Operand->getParent() != Place.getParent() ||
        Operand->comesBefore(&Place))
      return true;
    return Depth && Operand->getType()->isIntOrPtrTy() &&
           isa<GetElementPtrInst, CastInst, BinaryOperator>(Operand) &&
           canPrecede(*Operand, Place, Depth - 1);
  });
}

void moveWithOperands(Instruction &I, Instruction &Place) {
  if (I.getParent() != Place.getParent() || I.comesBefore(&Place))
    return;
  for (Value *Operand : I.operand_values())
    if (auto *Needed = dyn_cast<Instruction>(Operand))
      moveWithOperands(*Needed, Place);
  I.moveBefore(Place.getIterator());
}

} // namespace

void hoistLoads(Function &F) {
  for (BasicBlock &Block : F) {
    // The first division since the last instruction with a side effect.
    Instruction *Division = nullptr;
    unsigned Hoisted = 0;
    for (Instruction &I : make_early_inc_range(Block)) {
      if (I.mayHaveSideEffects() || Hoisted == MaxHoistedLoads) {
        Division = nullptr;
        Hoisted = 0;
      }
      if (!Division && branchesInside(I)) {
        Division = &I;
      } else if (Division && isa<LoadInst>(I) &&
                 canPrecede(I, *Division, MaxAddressDepth)) {
        moveWithOperands(I, *Division);
        ++Hoisted;
      }
    }
  }
}

void chooseUnrolling(Function &F, FunctionAnalysisManager &Analyses) {
  if (!F.getParent()->getTargetTriple().isNVPTX())
    return;
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    // A GPU's lanes are its threads. Vectors in one thread would only add code
    // to pack them, and loops for the remainder.
    addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
    size_t Size = 0;
    for (BasicBlock *Block : L->blocks())
      Size += Block->size();
    if (!L->isInnermost() || Size > MaxSize || !L->getExitingBlock() ||
        !L->isRotatedForm() || !onlyLoads(*L) ||
        hasUnrollTransformation(L) != TM_Unspecified)
      continue;
    // A loop without effects may be taken to end. LLVM needs to know that to
    // count iterations whose stride is a variable.
    addStringMetadataToLoop(L, "llvm.loop.mustprogress", 1);
    Evolution.forgetLoop(L);
    unsigned Most = Evolution.getSmallConstantMaxTripCount(L);
    if (!Evolution.hasLoopInvariantBackedgeTakenCount(L) ||
        (Most && Most < MinTripCount))
      continue;
    // The results of a division would leave an outer loop, and hold registers
    // all through it. Fewer threads then fit on a core.
    if (!L->isOutermost() && needsDivision(Evolution.getBackedgeTakenCount(L)))
      continue;
    bool IsKnown = Evolution.getSmallConstantTripCount(L);
    addStringMetadataToLoop(
        L, "llvm.loop.unroll.count",
        Size <= (IsKnown ? MaxSizeForEight : MaxSizeForEightOfAny) ? 8 : 4);
  }
}

} // namespace zep::cuda
