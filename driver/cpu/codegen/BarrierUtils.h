//===- BarrierUtils.h - Helpers for passes that add barriers ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_BARRIERUTILS_H
#define ZEP_CPU_CODEGEN_BARRIERUTILS_H

#include "Kernel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"

namespace zep::cpu {

/// The functions with which the items of a shared grid-stride loop decide
/// whether it repeats. Each item calls the first, void (i1), before the loop's
/// barrier. After the barrier the second, i1 (), tells whether any item passed
/// true. cpu-split-at-barriers lowers both.
constexpr llvm::StringLiteral VoteName = "zep.cpu.vote",
                              TallyName = "zep.cpu.tally";

/// Whether the source code of \p Entry has barriers. Only then does a decision
/// about a barrier need Divergence to trust loads.
inline bool synchronizes(const llvm::Function &Entry) {
  return Entry.hasFnAttribute(SynchronizesAttribute);
}

inline llvm::Function *barrierOf(llvm::Function &F) {
  return compiler::declarePrimitive(*F.getParent(), Primitive::Barrier);
}

inline bool hasBarrier(llvm::BasicBlock *Block) {
  llvm::Function *Barrier = barrierOf(*Block->getParent());
  return any_of(*Block,
                [&](llvm::Instruction &I) { return isCallTo(I, Barrier); });
}

/// Inserts a barrier at the start of \p Block.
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

/// Returns \p V and every value that it is computed from.
inline llvm::SmallSetVector<llvm::Value *, 16> inputsOf(llvm::Value *V) {
  llvm::SmallSetVector<llvm::Value *, 16> Inputs;
  Inputs.insert(V);
  for (size_t Next = 0; Next < Inputs.size(); ++Next)
    if (auto *I = llvm::dyn_cast<llvm::Instruction>(Inputs[Next]))
      Inputs.insert_range(I->operand_values());
  return Inputs;
}

/// Whether \p V is computed from parameter \p Param of \p Item.
inline bool dependsOn(llvm::Value *V, llvm::Function &Item, unsigned Param) {
  return inputsOf(V).contains(Item.getArg(Param));
}

/// Returns the amount by which \p Phi, in a loop's header, grows in each
/// iteration, or null if \p Phi is not a counter.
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
