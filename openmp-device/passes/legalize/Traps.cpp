//===- Traps.cpp - Ends a thread that traps -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceRuntime.h"
#include "LegalizePasses.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {
namespace {

bool isTrap(const IntrinsicInst &Call) {
  return is_contained(
      {Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
      Call.getIntrinsicID());
}

/// Replaces \p Last, and all that follows in its block, by a return.
Instruction *returnAt(Instruction &Last) {
  BasicBlock *Block = Last.getParent();
  changeToUnreachable(&Last);
  Type *T = Block->getParent()->getReturnType();
  ReplaceInstWithInst(
      Block->getTerminator(),
      ReturnInst::Create(T->getContext(),
                         T->isVoidTy() ? nullptr : Constant::getNullValue(T)));
  return Block->getTerminator();
}

/// SPIR-V has no trap. The bundled driver treats OpUnreachable as one, but
/// Intel's compiler deletes the branches that lead to it. So a volatile
/// variable selects between OpUnreachable and a return, and on Intel's GPUs
/// only the return is left.
void lowerTrap(Instruction &Trap) {
  IRBuilder<> B(&Trap.getFunction()->getEntryBlock().front());
  Value *Opaque = B.CreateAlloca(B.getInt32Ty());
  Instruction *Return = returnAt(Trap);
  B.SetInsertPoint(Return);
  B.CreateStore(B.getInt32(1), Opaque, /*isVolatile=*/true);
  SplitBlockAndInsertIfThen(B.CreateIsNotNull(B.CreateLoad(
                                B.getInt32Ty(), Opaque, /*isVolatile=*/true)),
                            Return, /*Unreachable=*/true);
}

} // namespace

/// Replaces the program's traps by calls of the runtime, which leaves a message
/// for the host and then traps itself.
void reportTraps(Module &M) {
  for (IntrinsicInst *Call : collect<IntrinsicInst>(M))
    if (isTrap(*Call) && !Call->getFunction()->hasFnAttribute(RuntimeMark)) {
      IRBuilder<> B(Call);
      replace(*Call, callRuntime(B, "__omp_trap"));
    }
}

void lowerTraps(Function &F) {
  // On Intel's GPUs a function that traps returns, so its caller must too.
  for (BasicBlock &Block : F)
    if (auto *End = dyn_cast<UnreachableInst>(Block.getTerminator()))
      if (auto *Call = dyn_cast_if_present<CallInst>(End->getPrevNode());
          Call && !isa<IntrinsicInst>(Call))
        returnAt(*End);
  // Lowering a trap erases the later traps of its block.
  SmallVector<WeakVH> Traps;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I); Call && isTrap(*Call))
      Traps.emplace_back(Call);
  for (Value *Trap : Traps)
    if (Trap)
      lowerTrap(*cast<Instruction>(Trap));
  EliminateUnreachableBlocks(F);
}

} // namespace offload::link
