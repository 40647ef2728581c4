//===- Reachability.cpp - What a function may come to use -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reachability.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace zep::compiler {

/// Adds the operands of \p U that are, or may refer to, global values.
template <typename SetT> static void addOperands(SetT &Set, User &U) {
  for (Value *Operand : U.operand_values())
    if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
      Set.insert(cast<Constant>(Operand));
}

Reachability::Reachability(Module &M, bool FollowInitializers)
    : FollowInitializers(FollowInitializers) {
  for (Function &F : M)
    if (F.hasAddressTaken())
      AddressTaken.push_back(&F);
}

Reachability::ConstantSet Reachability::from(Function &Root) {
  ConstantSet Found;
  Found.insert(&Root);
  for (size_t I = 0; I < Found.size(); ++I)
    if (auto *F = dyn_cast<Function>(Found[I]))
      Found.insert_range(usedBy(*F));
    else if (FollowInitializers || !isa<GlobalValue>(Found[I]))
      addOperands(Found, *Found[I]);
  return Found;
}

ArrayRef<Constant *> Reachability::usedBy(Function &F) {
  auto [Entry, IsNew] = Uses.try_emplace(&F);
  if (IsNew)
    for (Instruction &I : instructions(F)) {
      addOperands(Entry->second, I);
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
        Entry->second.insert_range(AddressTaken);
    }
  return Entry->second.getArrayRef();
}

} // namespace zep::compiler
