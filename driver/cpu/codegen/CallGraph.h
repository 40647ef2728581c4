//===- CallGraph.h - Which functions may call which -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_CALLGRAPH_H
#define ZEP_CPU_CODEGEN_CALLGRAPH_H

#include "Symbols.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace zep::cpu {

/// The calls of a module, as they were when this object was constructed. The
/// null function stands for a call through a pointer, as in
/// CallInst::getCalledFunction. It calls every function that is exported or
/// whose address is taken.
class CallGraph {
public:
  using FunctionSet = llvm::SmallSetVector<llvm::Function *, 8>;

  explicit CallGraph(llvm::Module &M) {
    for (llvm::Function &F : M) {
      if (F.hasAddressTaken() || F.hasFnAttribute(compiler::ExportedAttribute))
        addEdge(nullptr, &F);
      for (llvm::Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<llvm::CallInst>(&I))
          addEdge(&F, Call->getCalledFunction());
    }
  }

  /// Returns \p F and every function that may run during a call of \p F.
  FunctionSet reachedFrom(llvm::Function *F) const { return walk(Callees, F); }

  /// Returns \p Targets and every function that may reach one of them. Nulls
  /// among \p Targets are ignored.
  FunctionSet reaching(llvm::ArrayRef<llvm::Function *> Targets) const {
    llvm::SmallVector<llvm::Function *> Present(Targets);
    llvm::erase(Present, nullptr);
    return walk(Callers, Present);
  }

  bool isRecursive(llvm::Function *F) const {
    return walk(Callees, Callees.lookup(F).getArrayRef()).contains(F);
  }

private:
  using Edges = llvm::DenseMap<llvm::Function *, FunctionSet>;

  void addEdge(llvm::Function *From, llvm::Function *To) {
    Callees[From].insert(To);
    Callers[To].insert(From);
  }

  static FunctionSet walk(const Edges &Graph,
                          llvm::ArrayRef<llvm::Function *> Roots) {
    FunctionSet Seen(Roots.begin(), Roots.end());
    for (size_t I = 0; I < Seen.size(); ++I)
      if (auto Found = Graph.find(Seen[I]); Found != Graph.end())
        Seen.insert_range(Found->second);
    return Seen;
  }

  Edges Callees, Callers;
};

/// Returns the calls in \p F of any function in \p Callees.
inline llvm::SmallVector<llvm::CallInst *>
callsOf(llvm::Function &F, const CallGraph::FunctionSet &Callees) {
  llvm::SmallVector<llvm::CallInst *> Calls;
  for (llvm::Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<llvm::CallInst>(&I))
      if (Callees.contains(Call->getCalledFunction()))
        Calls.push_back(Call);
  return Calls;
}

} // namespace zep::cpu

#endif
