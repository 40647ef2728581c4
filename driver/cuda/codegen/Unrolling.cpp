//===- Unrolling.cpp - Lets the loads of a loop overlap -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A GPU runs a thread's instructions in order, so an iteration's loads cannot
// start before the previous iteration has ended, unless the loop is unrolled.
// LLVM unrolls only the smallest loops, and then forbids ptxas to go further.
//
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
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

} // namespace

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
    bool IsKnown = Evolution.getSmallConstantTripCount(L);
    addStringMetadataToLoop(
        L, "llvm.loop.unroll.count",
        Size <= (IsKnown ? MaxSizeForEight : MaxSizeForEightOfAny) ? 8 : 4);
  }
}

} // namespace zep::cuda
