//===- AccessOrder.cpp - Keeps each item's accesses in order --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's vectoriser joins accesses such as A[2 * I] and A[2 * I + 1] by moving
// loads up to the first of them and stores down to the last. In a loop that is
// marked parallel it computes no dependences, not even within one iteration. So
// it may move a load above the same item's store. A loop in which that could
// happen loses its parallel mark here.
//
//===----------------------------------------------------------------------===//

#include "CPUPasses.h"
#include "Kernel.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"

#include <map>

using namespace llvm;

namespace zep::cpu {
namespace {

/// A load or store, and the indices of the accesses among which it may move.
struct MovableAccess {
  Instruction *Access;
  size_t Earliest, Latest;
};

/// Returns the loads and stores of \p Items in the order in which an iteration
/// runs them.
SmallVector<MovableAccess> findAccesses(Loop &Items, LoopInfo &Loops,
                                        ScalarEvolution &Evolution) {
  PredicatedScalarEvolution Addresses(Evolution, Items);
  // The accesses that the vectoriser may join, keyed by the object, the stride
  // and whether they are stores.
  std::map<std::tuple<const Value *, const SCEV *, bool>, SmallVector<size_t>>
      Groups;
  SmallVector<MovableAccess> All;
  LoopBlocksRPO Blocks(&Items);
  Blocks.perform(&Loops);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer)
        continue;
      const SCEVAddRecExpr *Address = Addresses.getAsAddRec(Pointer);
      auto *Step = dyn_cast_if_present<SCEVConstant>(
          Address ? Address->getStepRecurrence(Evolution) : nullptr);
      if (Step && Step->getAPInt().abs().ugt(
                      I.getDataLayout().getTypeAllocSize(getLoadStoreType(&I))))
        Groups[{getUnderlyingObject(Pointer), Step, isa<StoreInst>(I)}]
            .push_back(All.size());
      All.push_back({&I, All.size(), All.size()});
    }
  for (ArrayRef<size_t> Members : make_second_range(Groups))
    for (size_t Index : Members)
      if (isa<StoreInst>(All[Index].Access))
        All[Index].Latest = Members.back();
      else
        All[Index].Earliest = Members.front();
  return All;
}

/// Whether a later access may overtake a store that it depends on.
bool mayBeReordered(ArrayRef<MovableAccess> All, BatchAAResults &Aliases) {
  for (auto [Index, Store] : enumerate(All))
    if (isa<StoreInst>(Store.Access))
      for (const MovableAccess &Later : All.drop_front(Index + 1))
        if (Later.Earliest < Store.Latest &&
            !Aliases.isNoAlias(MemoryLocation::get(Store.Access),
                               MemoryLocation::get(Later.Access)))
          return true;
  return false;
}

} // namespace

PreservedAnalyses keepAccessOrder(Function &F,
                                  FunctionAnalysisManager &Analyses) {
  if (!isEntry(F))
    return PreservedAnalyses::all();
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  for (Loop *Items : Loops.getLoopsInPreorder()) {
    if (!Items->isInnermost() || !Items->isAnnotatedParallel())
      continue;
    SmallVector<MovableAccess> All = findAccesses(
        *Items, Loops, Analyses.getResult<ScalarEvolutionAnalysis>(F));
    BatchAAResults Aliases(Analyses.getResult<AAManager>(F));
    if (mayBeReordered(All, Aliases))
      for (const MovableAccess &Next : All)
        Next.Access->setMetadata(LLVMContext::MD_access_group, nullptr);
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace zep::cpu
