//===- FaultChecks.cpp - Keeps a failing kernel from ending the process ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

struct Frame {
  uint64_t Bytes = 256;
  bool Unbounded = false;
};

/// More than \p I can add to its function's frame: a variable, the copies that
/// a call makes, and a spill slot.
uint64_t frameBytes(const Instruction &I) {
  const DataLayout &Layout = I.getDataLayout();
  uint64_t Bytes = 16;
  if (I.getType()->isSized())
    Bytes += 2 * Layout.getTypeAllocSize(I.getType());
  if (const auto *Variable = dyn_cast<AllocaInst>(&I))
    Bytes += Variable->getAlign().value() +
             Variable->getAllocationSize(Layout).value_or(TypeSize::getZero());
  if (const auto *Call = dyn_cast<CallInst>(&I))
    for (const Use &Operand : Call->args()) {
      Type *Ty = Call->getParamByValType(Operand.getOperandNo());
      if (Ty || Operand->getType()->isSized())
        Bytes += 8 + Layout.getTypeAllocSize(Ty ? Ty : Operand->getType());
    }
  return Bytes;
}

Frame guard(Function &F, bool Recursive) {
  Frame Result{.Unbounded = Recursive};
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    Result.Bytes += frameBytes(*I);
    IRBuilder<> B(I);
    auto *Call = dyn_cast<CallInst>(I);
    if (auto *Variable = dyn_cast<AllocaInst>(I);
        Variable && !Variable->isStaticAlloca()) {
      Value *Bytes = B.CreateMul(
          B.CreateZExtOrTrunc(Variable->getArraySize(), B.getInt64Ty()),
          B.getInt64(F.getDataLayout().getTypeAllocSize(
              Variable->getAllocatedType())));
      callService(B, Service::CheckStack, Bytes);
      Result.Unbounded = true;
    } else if (isa<UnreachableInst>(I)) {
      callFail(B, Fault::Unreachable);
    } else if (Call && Call->getIntrinsicID() == Intrinsic::trap) {
      callFail(B, Fault::Trap);
    } else if (Call && Call->isIndirectCall()) {
      B.SetInsertPoint(SplitBlockAndInsertIfThen(
          B.CreateIsNull(Call->getCalledOperand()), Call, true));
      callFail(B, Fault::NullCall);
      // The function may be another module's.
      Result.Unbounded = true;
    }
  }
  if (Recursive) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    callService(B, Service::CheckStack, B.getInt64(0));
  }
  return Result;
}

} // namespace

void addGuards(Module &M, MutableArrayRef<Kernel> Kernels) {
  CallGraph Calls(M);
  DenseMap<Function *, Frame> Frames;
  for (Function &F : M)
    if (!F.isDeclaration())
      Frames[&F] = guard(F, Calls.isRecursive(&F));
  // Between two checks, no function is on the stack twice.
  for (Kernel &K : Kernels)
    for (Function *F : Calls.reachedFrom(K.Entry)) {
      Frame Each = Frames.lookup(F);
      K.Plan.FrameBytes += Each.Bytes;
      K.Plan.Unbounded |= Each.Unbounded;
    }
}

} // namespace zep::cpu
