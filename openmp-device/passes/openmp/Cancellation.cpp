//===- Cancellation.cpp - Lets threads leave a cancelled region -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

enum CancelKind {
#define OMP_CANCEL_KIND(Enum, Name, Directive, Value) Enum = (Value),
#include "llvm/Frontend/OpenMP/OMPKinds.def"
};

/// Whether \p I is `cancel parallel` or `cancellation point parallel`.
bool isRegionCancellation(Instruction &I) {
  using namespace PatternMatch;
  return (isCallTo(&I, "__kmpc_cancel") ||
          isCallTo(&I, "__kmpc_cancellationpoint")) &&
         match(I.getOperand(2), m_SpecificInt(OMP_CANCEL_KIND_parallel));
}

/// Makes the barriers of a region with `cancel parallel` cancellation points,
/// as clang does only for the host.
void leaveAtBarriers(Function &Outlined) {
  auto IsDestructor = [](Instruction &I) {
    return calleeOf(&I) && (calleeOf(&I)->getName().ends_with("D1Ev") ||
                            calleeOf(&I)->getName().ends_with("D2Ev"));
  };
  bool HasDestructors = any_of(instructions(Outlined), IsDestructor);
  // A thread that has just seen the cancellation leaves the region after its
  // barrier anyway.
  auto FollowsCancel = [](BasicBlock *Block) {
    BasicBlock *Before = Block->getSinglePredecessor();
    return Before && Before->getTerminator()->getSuccessor(0) == Block &&
           any_of(*Before, isRegionCancellation);
  };
  for (CallInst *Barrier : callsOf(*Outlined.getParent(), "__kmpc_barrier")) {
    if (Barrier->getFunction() != &Outlined ||
        FollowsCancel(Barrier->getParent()))
      continue;
    IRBuilder<> B(Barrier);
    Value *Cancelled = B.CreateIsNotNull(
        callHook(B, "cancellable_barrier", B.getInt32(HasDestructors)));
    Instruction *Leave = SplitBlockAndInsertIfThen(Cancelled, Barrier, true);
    ReplaceInstWithInst(Leave, ReturnInst::Create(B.getContext()));
    Barrier->eraseFromParent();
  }
}

} // namespace

void cancelAtBarriers(Module &M) {
  FunctionSet Cancellable;
  for (CallInst *Call : callsOf(M, "__kmpc_cancel"))
    if (isRegionCancellation(*Call))
      Cancellable.insert(Call->getFunction());
  for (Function *Outlined : Cancellable)
    leaveAtBarriers(*Outlined);
}

} // namespace offload::link
