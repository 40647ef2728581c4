//===- ThreadVariables.cpp - Thread-local variables in device code --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIR-V has no thread-local storage. clang refuses some uses of it, but misses
// those in inline functions and templates, where all threads would share one
// variable. This mend replaces each thread-local or `threadprivate` variable
// with an undefined one. The link step refuses that, unless only dead code uses
// it.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"
#include "SourcePlaces.h"

#include "llvm/IR/Instructions.h"

namespace offload::frontend {
namespace {

llvm::Constant *getStandIn(llvm::GlobalValue &Variable) {
  return Variable.getParent()->getOrInsertGlobal(
      (ompabi::ThreadVariablePrefix + Variable.getName()).str(),
      Variable.getValueType());
}

void replaceCall(llvm::CallInst &Call, llvm::Value *Result) {
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

/// Replaces each call of \p Callee with the undefined stand-in for the variable
/// that is its argument \p Index.
void replaceLookups(llvm::Function &Callee, unsigned Index) {
  for (llvm::User *U : llvm::to_vector(Callee.users())) {
    auto &Call = *cast<llvm::CallInst>(U);
    llvm::Constant *StandIn = getStandIn(*cast<llvm::GlobalValue>(
        Call.getArgOperand(Index)->stripPointerCasts()));
    // Code may reach the variable through a wrapper, which has no file and line
    // for the link step's message.
    llvm::Function &Caller = *Call.getFunction();
    if (Caller.getName().starts_with("_ZTW"))
      for (llvm::User *Outer : llvm::to_vector(Caller.users()))
        if (auto *OuterCall = dyn_cast<llvm::CallInst>(Outer))
          replaceCall(*OuterCall, StandIn);
    replaceCall(Call, StandIn);
  }
}

struct ThreadVariables final : Mend {
  using Mend::Mend;

  void editModule(llvm::Module &M) override {
    if (!isForSPIRV())
      return;
    for (llvm::Function &F : M)
      if (F.getIntrinsicID() == llvm::Intrinsic::threadlocal_address)
        replaceLookups(F, /*Index=*/0);
      else if (F.getName() == "__kmpc_threadprivate_cached")
        replaceLookups(F, /*Index=*/2);
    // clang names a variable directly where it constructs it.
    for (llvm::GlobalVariable &Variable : M.globals())
      if (Variable.isThreadLocal() && !Variable.use_empty())
        Variable.replaceAllUsesWith(getStandIn(Variable));
  }
};

} // namespace

std::unique_ptr<Mend> createThreadVariables(CompilerInstance &Compiler) {
  return std::make_unique<ThreadVariables>(Compiler);
}

} // namespace offload::frontend
