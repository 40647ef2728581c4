//===- LoopAnalyses.h - What a pass needs to know of loops ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_LOOPANALYSES_H
#define ZEP_CPU_CODEGEN_LOOPANALYSES_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace zep::cpu {

/// Scalar evolution, and the analyses that it needs.
struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function &F)
      : Dominators(F), Loops(Dominators),
        LibraryInfo(F.getParent()->getTargetTriple()), Library(LibraryInfo),
        Assumptions(F), Evolution(F, Library, Assumptions, Dominators, Loops) {}

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::TargetLibraryInfoImpl LibraryInfo;
  llvm::TargetLibraryInfo Library;
  llvm::AssumptionCache Assumptions;
  llvm::ScalarEvolution Evolution;
};

} // namespace zep::cpu

#endif
