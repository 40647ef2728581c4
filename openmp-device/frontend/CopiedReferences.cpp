//===- CopiedReferences.cpp - firstprivate references and members ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A region gets a firstprivate scalar by value, and clang moves that value to
// shared memory if other threads may see it. If the variable is a reference, or
// a member of `this`, clang moves the value's address instead, which the region
// then takes for the value. This mend adds the missing load.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace offload::frontend {
namespace {

class CopiedReferences final : public Mend {
public:
  using Mend::Mend;

  void editModule(llvm::Module &M) override {
    if (llvm::Function *Allocate = M.getFunction("__kmpc_alloc_shared"))
      for (llvm::User *Use : Allocate->users())
        if (auto *Call = dyn_cast<llvm::CallInst>(Use))
          moveValue(*Call);
  }

private:
  /// clang moves an argument with a load, the \p Allocation and a store.
  static void moveValue(llvm::CallInst &Allocation) {
    auto *Load = dyn_cast_if_present<llvm::LoadInst>(Allocation.getPrevNode());
    auto *Store =
        dyn_cast_if_present<llvm::StoreInst>(Allocation.getNextNode());
    if (!Load || !Store || Store->getValueOperand() != Load ||
        Store->getPointerOperand() != &Allocation)
      return;
    if (llvm::AllocaInst *Argument = findReferent(*Load->getPointerOperand()))
      Store->setOperand(0, llvm::IRBuilder<>(Store).CreateLoad(
                               Argument->getAllocatedType(), Argument));
  }

  /// The stack slot that \p Reference is bound to. Null if it is no reference,
  /// but itself the slot of an argument.
  static llvm::AllocaInst *findReferent(llvm::Value &Reference) {
    if (!isa<llvm::AllocaInst>(Reference))
      return nullptr;
    for (llvm::User *Use : Reference.users())
      if (auto *Binding = dyn_cast<llvm::StoreInst>(Use);
          Binding && Binding->getPointerOperand() == &Reference)
        return dyn_cast<llvm::AllocaInst>(Binding->getValueOperand());
    return nullptr;
  }
};

} // namespace

std::unique_ptr<Mend> createCopiedReferences(CompilerInstance &Compiler) {
  return std::make_unique<CopiedReferences>(Compiler);
}

} // namespace offload::frontend
