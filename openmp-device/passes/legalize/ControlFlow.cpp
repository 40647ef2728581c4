//===- ControlFlow.cpp - Control flow that Intel's compiler gets right ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LegalizePasses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/BreakCriticalEdges.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace offload::link {

/// Intel's compiler may place a part of an irreducible loop after the barrier
/// that follows the loop. Some lanes of a sub-group then pass the barrier
/// alone.
void makeReducible(Function &F, FunctionAnalysisManager &Analyses) {
  ReversePostOrderTraversal<const Function *> Blocks(&F);
  if (!containsIrreducibleCFG<const BasicBlock *>(
          Blocks, Analyses.getResult<LoopAnalysis>(F)))
    return;
  FunctionPassManager Passes;
  Passes.addPass(LowerSwitchPass());
  // LLVM 22 loses values of phis if a block branches to two entries of a loop.
  Passes.addPass(BreakCriticalEdgesPass());
  Passes.addPass(FixIrreduciblePass());
  Passes.run(F, Analyses);
}

/// Intel's compiler of 2022 crashes if several cases of a switch lead to one
/// phi.
void separateCasesFromPhis(Function &F) {
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    if (!isa<SwitchInst>(Block->getTerminator()))
      continue;
    SmallPtrSet<BasicBlock *, 8> Seen;
    for (BasicBlock *Next : successors(Block))
      if (isa<PHINode>(Next->front()) && !Seen.insert(Next).second)
        SplitBlockPredecessors(Next, Block, "");
  }
}

} // namespace offload::link
