//===- BarrierUtils.h - Helpers for adding barriers to loops ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_SHAPING_H
#define ZEP_CPU_CODEGEN_SHAPING_H

#include "ItemCode.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"

namespace zep::cpu {

inline llvm::Function *barrierOf(llvm::Function &F) {
  return compiler::declarePrimitive(*F.getParent(), Primitive::Barrier);
}

inline bool hasBarrier(llvm::BasicBlock *Block) {
  llvm::Function *Barrier = barrierOf(*Block->getParent());
  return any_of(*Block,
                [&](llvm::Instruction &I) { return isCallTo(I, Barrier); });
}

inline void addBarrier(llvm::BasicBlock *Block) {
  llvm::IRBuilder<>(&*Block->getFirstNonPHIIt())
      .CreateCall(barrierOf(*Block->getParent()));
}

inline bool hasCycle(llvm::Function &F) {
  llvm::SmallVector<
      std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      Edges;
  FindFunctionBackedges(F, Edges);
  return !Edges.empty();
}

/// \p V and all that it is computed from.
inline llvm::SmallSetVector<llvm::Value *, 16> inputsOf(llvm::Value *V) {
  llvm::SmallSetVector<llvm::Value *, 16> Inputs;
  Inputs.insert(V);
  for (size_t Next = 0; Next < Inputs.size(); ++Next)
    if (auto *I = llvm::dyn_cast<llvm::Instruction>(Inputs[Next]))
      Inputs.insert_range(I->operand_values());
  return Inputs;
}

inline bool dependsOn(llvm::Value *V, llvm::Function &Item, unsigned Param) {
  return inputsOf(V).contains(Item.getArg(Param));
}

/// What \p Phi, of a loop's header, grows by in each turn, or null.
inline llvm::Value *stepOf(llvm::PHINode &Phi, llvm::BasicBlock *Latch) {
  auto *Next =
      llvm::dyn_cast<llvm::Instruction>(Phi.getIncomingValueForBlock(Latch));
  if (!Next || Next->getNumOperands() != 2 ||
      !is_contained(Next->operands(), &Phi) ||
      !(llvm::isa<llvm::GetElementPtrInst>(Next)
            ? Next->getOperand(0) == &Phi
            : Next->getOpcode() == llvm::Instruction::Add))
    return nullptr;
  return Next->getOperand(Next->getOperand(0) == &Phi);
}

} // namespace zep::cpu

#endif
