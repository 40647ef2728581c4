//===- Uses.cpp - What code does with a pointer ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Uses.h"
#include "IRUtils.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload::link {

static bool searchUses(Value *Pointer, bool EnterCallees,
                       function_ref<bool(Use &)> Matches) {
  SmallSetVector<Value *, 16> Pointers;
  Pointers.insert(Pointer);
  for (size_t I = 0; I < Pointers.size(); ++I)
    for (Use &U : Pointers[I]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(
              U.getUser()))
        Pointers.insert(U.getUser());
      else if (EnterCallees && getReceiver(U))
        Pointers.insert(getReceiver(U));
      else if (Matches(U))
        return true;
    }
  return false;
}

bool anyLocalUse(Value *Pointer, function_ref<bool(Use &)> Matches) {
  return searchUses(Pointer, /*EnterCallees=*/false, Matches);
}

bool anyUse(Value *Pointer, function_ref<bool(Use &)> Matches) {
  return searchUses(Pointer, /*EnterCallees=*/true, Matches);
}

Argument *getReceiver(const Use &U) {
  Function *Callee = calleeOf(U.getUser());
  return Callee && !Callee->isDeclaration() &&
                 U.getOperandNo() < Callee->arg_size()
             ? Callee->getArg(U.getOperandNo())
             : nullptr;
}

bool onlyReads(const Use &U) {
  if (auto *Copy = dyn_cast<MemTransferInst>(U.getUser()))
    return &U == &Copy->getRawSourceUse();
  return isa<LoadInst, ICmpInst, LifetimeIntrinsic>(U.getUser());
}

} // namespace offload::link
