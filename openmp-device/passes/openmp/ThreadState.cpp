//===- ThreadState.cpp - Passes each thread's state along -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIR-V has no variable that is private to a work item and that all functions
// can name. So the state is a local of the kernel and a parameter elsewhere,
// which also lets the optimiser remove it.
//
//===----------------------------------------------------------------------===//

#include "RuntimeHooks.h"
#include "Stages.h"

using namespace omplower;

namespace {

/// Replaces \p Old, but for its calls, by a function with more parameters.
Function *extend(Function &Old, ArrayRef<Type *> More) {
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  append_range(Parameters, More);
  Function *New = Function::Create(
      FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg()),
      Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->takeName(&Old);
  New->copyAttributesFrom(&Old);
  New->copyMetadata(&Old, 0);
  New->removeFnAttr(Attribute::Memory);
  New->splice(New->end(), &Old);
  for (auto [From, To] : zip(Old.args(), New->args())) {
    From.replaceAllUsesWith(&To);
    To.takeName(&From);
  }
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
  return New;
}

void extendCall(CallInst *Call, Function *Callee, ArrayRef<Value *> More) {
  SmallVector<Value *> Arguments(Call->args());
  Arguments.insert(Arguments.begin() + (Callee->arg_size() - More.size()),
                   More.begin(), More.end());
  CallInst *New = IRBuilder<>(Call).CreateCall(Callee, Arguments);
  New->setCallingConv(Call->getCallingConv());
  if (!Callee->isVarArg())
    New->setAttributes(
        Call->getAttributes().removeFnAttributes(Call->getContext()));
  Call->replaceAllUsesWith(New);
  Call->eraseFromParent();
}

} // namespace

void omplower::passThreadState(Module &M,
                               const MapVector<Function *, uint32_t> &Traits) {
  IRBuilder<> B(M.getContext());
  FunctionSet WantMemory =
      callersOf(M, {"llvm_omp_target_dynamic_shared_alloc"});
  // A function's thread, and its kernel's traits.
  MapVector<Function *, std::array<Value *, 2>> State;

  for (auto [Kernel, Bits] : Traits) {
    Value *Memory = ConstantPointerNull::get(B.getPtrTy());
    if (WantMemory.contains(Kernel)) {
      Kernel = extend(*Kernel, B.getPtrTy(LocalSpace));
      Memory = std::prev(Kernel->arg_end());
    }
    B.SetInsertPoint(Kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    callHook(B, "start", B.CreateAddrSpaceCast(Memory, B.getPtrTy()));
    State[Kernel] = {reserve(B, omphooks::ThreadSize), B.getInt32(Bits)};
  }

  removeUnusedFunctions(M, [](Function &) { return false; });
  FunctionSet Extended;
  for (Function *F : callersOf(M, {"__omp_rt_thread", "__omp_rt_traits"})) {
    if (F->isDeclaration() || isKernel(*F))
      continue;
    F = extend(*F, {B.getPtrTy(), B.getInt32Ty()});
    State[F] = {F->getArg(F->arg_size() - 2), F->getArg(F->arg_size() - 1)};
    Extended.insert(F);
  }

  for (auto &[F, Own] : State)
    for (Instruction &I : make_early_inc_range(instructions(*F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      // The call's type is still the old one.
      auto *Callee =
          Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
      if (Extended.contains(Callee)) {
        extendCall(Call, Callee, Own);
      } else if (bool Thread = isCallTo(&I, "__omp_rt_thread");
                 Thread || isCallTo(&I, "__omp_rt_traits")) {
        I.replaceAllUsesWith(Own[Thread ? 0 : 1]);
        I.eraseFromParent();
      }
    }
}
