//===- IRUtils.cpp - Small helpers for finding and editing IR -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace offload::link {

SmallVector<CallInst *> callsOf(Module &M, StringRef Name) {
  SmallVector<CallInst *> Calls;
  if (Function *F = M.getFunction(Name))
    for (Use &U : F->uses())
      if (auto *Call = dyn_cast<CallInst>(U.getUser());
          Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

SmallVector<CallInst *> callsIn(Function &F, StringRef Prefix) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (calleeOf(&I) && calleeOf(&I)->getName().starts_with(Prefix))
      Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

bool isAcquire(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isAcquireOrStronger(Load->getOrdering());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return isAcquireOrStronger(Update->getOrdering());
  const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  return Swap && isAcquireOrStronger(Swap->getMergedOrdering());
}

AllocaInst *allocateBytes(IRBuilderBase &B, uint64_t Size) {
  return new AllocaInst(ArrayType::get(B.getInt8Ty(), Size), 0, nullptr,
                        Align(16), "",
                        B.GetInsertBlock()->getParent()->begin()->begin());
}

SmallVector<AllocaInst *> variablesOf(Function &F) {
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      if (Variable->isStaticAlloca())
        Variables.push_back(Variable);
  return Variables;
}

void gatherVariables(Function &F) {
  for (AllocaInst *Variable : variablesOf(F))
    Variable->moveBefore(F.getEntryBlock().begin());
}

void promoteLocals(Function &F) {
  SmallVector<AllocaInst *> Variables = variablesOf(F);
  erase_if(Variables, [](AllocaInst *V) { return !isAllocaPromotable(V); });
  if (Variables.empty())
    return;
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
}

void inlineCall(CallInst &Call) {
  InlineFunctionInfo Info;
  InlineFunction(Call, Info);
}

void inlineInto(Function &Caller, function_ref<bool(Function *)> Wanted) {
  SmallVector<CallBase *> Work;
  for (Instruction &I : instructions(Caller))
    if (calleeOf(&I))
      Work.push_back(cast<CallBase>(&I));
  while (!Work.empty()) {
    CallBase *Call = Work.pop_back_val();
    Function *Callee = Call->getCalledFunction();
    InlineFunctionInfo Info;
    if (Callee && !Callee->isDeclaration() && Wanted(Callee) &&
        InlineFunction(*Call, Info).isSuccess())
      append_range(Work, Info.InlinedCallSites);
  }
}

} // namespace offload::link
