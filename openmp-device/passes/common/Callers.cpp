//===- Callers.cpp - Questions about the call graph -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "IRUtils.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

namespace offload::link {

FunctionSet withCallers(FunctionSet Found) {
  for (size_t I = 0; I < Found.size(); ++I)
    for (User *U : Found[I]->users())
      if (calleeOf(U) == Found[I])
        Found.insert(cast<CallInst>(U)->getFunction());
  return Found;
}

FunctionSet callersOf(Module &M, ArrayRef<StringRef> Names) {
  FunctionSet Named;
  for (StringRef Name : Names)
    if (Function *F = M.getFunction(Name))
      Named.insert(F);
  return withCallers(std::move(Named));
}

std::vector<SmallVector<Function *>> findCallCycles(Module &M) {
  std::vector<SmallVector<Function *>> Cycles;
  CallGraph Calls(M);
  for (auto Cycle = scc_begin(&Calls); !Cycle.isAtEnd(); ++Cycle)
    if (Cycle.hasCycle())
      Cycles.emplace_back(map_range(
          *Cycle, [](CallGraphNode *Node) { return Node->getFunction(); }));
  return Cycles;
}

void removeUnusedFunctions(Module &M, function_ref<bool(Function &)> Keep) {
  SmallSetVector<Constant *, 32> Needed;
  for (GlobalValue &Global : M.global_values())
    if (auto *F = dyn_cast<Function>(&Global);
        !Global.hasLocalLinkage() || (F && Keep(*F)))
      Needed.insert(&Global);
  auto AddOperands = [&](User &Of) {
    for (Value *Operand : Of.operands())
      if (auto *C = dyn_cast_if_present<Constant>(Operand);
          C && !isa<ConstantData>(C))
        Needed.insert(C);
  };
  for (size_t I = 0; I < Needed.size(); ++I) {
    AddOperands(*Needed[I]);
    if (auto *F = dyn_cast<Function>(Needed[I]))
      for (Instruction &Each : instructions(*F))
        AddOperands(Each);
  }

  SmallVector<GlobalValue *> Unused;
  for (GlobalValue &Global : M.global_values())
    if (!Needed.contains(&Global))
      Unused.push_back(&Global);
  for (GlobalValue *Global : Unused) {
    if (auto *F = dyn_cast<Function>(Global))
      F->dropAllReferences();
    else
      Global->dropAllReferences();
  }
  for (GlobalValue *Global : Unused) {
    Global->removeDeadConstantUsers();
    Global->eraseFromParent();
  }
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty() && !Keep(F))
      F.eraseFromParent();
}

} // namespace offload::link
