//===- ThreadState.cpp - Passes each thread's state along -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIR-V has no variable that is private to a work item and that all functions
// can name. So the state is a local of the kernel and a parameter elsewhere,
// which also lets the optimiser remove it.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Replaces \p Old by a function that also has the parameters \p More. The
/// calls keep their old arguments until addArguments replaces them.
Function *addParameters(Function &Old, ArrayRef<Type *> More) {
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

void addArguments(CallInst *Call, Function *Callee, ArrayRef<Value *> More) {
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

/// Replaces each call of __omp_rt_thread and __omp_rt_traits by a value that
/// the kernel passes down. A kernel that uses dynamic group memory also gets a
/// last parameter for that memory, and one with dynamic locals their buffer.
void passThreadState(Module &M) {
  IRBuilder<> B(M.getContext());
  FunctionSet WantMemory =
      callersOf(M, {"llvm_omp_target_dynamic_shared_alloc", TeamMemoryName});
  FunctionSet WantBuffer = callersOf(M, {"__omp_rt_push_dynamic"});
  // For each function, the address of the thread's state and the kernel's
  // traits.
  MapVector<Function *, std::array<Value *, 2>> State;

  for (Function *Kernel :
       to_vector(make_pointer_range(make_filter_range(M, isKernel)))) {
    Value *Memory = ConstantPointerNull::get(B.getPtrTy());
    bool WantsBuffer = WantBuffer.contains(Kernel);
    if (WantMemory.contains(Kernel)) {
      Kernel = addParameters(*Kernel, B.getPtrTy(LocalSpace));
      Memory = std::prev(Kernel->arg_end());
    }
    B.SetInsertPoint(Kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Memory = B.CreateAddrSpaceCast(Memory, B.getPtrTy());
    callHook(B, "start", Memory);
    if (WantsBuffer) {
      AllocaInst *Buffer = allocateBytes(B, omphooks::DynamicBufferSize);
      Buffer->setAlignment(Align(omphooks::DynamicBufferAlignment));
      callHook(B, "start_dynamic", Buffer);
    }
    for (CallInst *Call : callsIn(*Kernel, TeamMemoryName))
      replace(*Call, Memory);
    State[Kernel] = {allocateBytes(B, omphooks::ThreadSize),
                     B.getInt32(getTraits(*Kernel))};
  }

  removeUnusedFunctions(M, [](Function &) { return false; });
  FunctionSet Extended;
  for (Function *F : callersOf(M, {"__omp_rt_thread", "__omp_rt_traits"})) {
    if (F->isDeclaration() || isKernel(*F))
      continue;
    F = addParameters(*F, {B.getPtrTy(), B.getInt32Ty()});
    State[F] = {F->getArg(F->arg_size() - 2), F->getArg(F->arg_size() - 1)};
    Extended.insert(F);
  }

  for (auto &[F, Own] : State)
    for (Instruction &I : make_early_inc_range(instructions(*F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      // calleeOf would return null, as the call still has the callee's old
      // type.
      auto *Callee =
          Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
      if (Extended.contains(Callee)) {
        addArguments(Call, Callee, Own);
      } else if (bool Thread = isCallTo(&I, "__omp_rt_thread");
                 Thread || isCallTo(&I, "__omp_rt_traits")) {
        I.replaceAllUsesWith(Own[Thread ? 0 : 1]);
        I.eraseFromParent();
      }
    }
}

} // namespace offload::link
