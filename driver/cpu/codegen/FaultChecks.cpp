//===- FaultChecks.cpp - Keeps a failing kernel from ending the process ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"
#include "Kernel.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// An upper bound on the stack that one call of a function takes.
struct Frame {
  uint64_t Bytes = 256;
  /// Whether the function may need more stack, by an amount that is unknown.
  bool Unbounded = false;
};

/// Returns an upper bound on what \p I adds to its function's frame: a
/// variable, the copies that a call makes, and a spill slot.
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

/// Adds the checks to \p F, and returns an estimate of its frame.
Frame addChecks(Function &F, bool Recursive) {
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
      // The callee may be in another module, where we cannot see its frame.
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

void checkFaults(Module &M) {
  CallGraph Calls(M);
  DenseMap<Function *, Frame> Frames;
  for (Function &F : M)
    if (!F.isDeclaration())
      Frames[&F] = addChecks(F, Calls.isRecursive(&F));
  // No function is on the stack twice between two checks of the stack, so the
  // sum of all frames is enough until the next check.
  for (Function *Entry : findEntries(M)) {
    Frame Total{.Bytes = 0};
    for (Function *F : Calls.reachedFrom(Entry)) {
      Frame Each = Frames.lookup(F);
      Total.Bytes += Each.Bytes;
      Total.Unbounded |= Each.Unbounded;
    }
    setNumber(*Entry, FrameBytesAttribute, Total.Bytes);
    setNumber(*Entry, UnboundedAttribute, Total.Unbounded);
  }
}

} // namespace zep::cpu
