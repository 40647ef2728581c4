//===- MemorySpaces.cpp - omp_default_mem_space for an older libomp -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In clang's <omp.h> the default memory space is 99. Debian 12 pairs that
// header with libomp 19, in which it is 0, and whose omp_init_allocator aborts
// on 99. To a newer libomp 0 means no space in particular, which gives default
// memory too. So this mend has the host pass 0.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "llvm/IR/IRBuilder.h"

namespace offload::frontend {
namespace {

struct MemorySpaces final : Mend {
  using Mend::Mend;

  void editModule(llvm::Module &M) override {
    constexpr uint64_t DefaultSpace = 99;
    llvm::Function *Make = M.getFunction("omp_init_allocator");
    if (isForSPIRV() || !Make || !Make->isDeclaration())
      return;
    for (llvm::User *U : Make->users()) {
      auto *Call = dyn_cast<llvm::CallBase>(U);
      if (!Call || Call->getCalledOperand() != Make || Call->arg_empty() ||
          !Call->getArgOperand(0)->getType()->isIntegerTy(64))
        continue;
      llvm::IRBuilder<> B(Call);
      llvm::Value *Space = Call->getArgOperand(0);
      Call->setArgOperand(
          0, B.CreateSelect(B.CreateICmpEQ(Space, B.getInt64(DefaultSpace)),
                            B.getInt64(0), Space));
    }
  }
};

} // namespace

std::unique_ptr<Mend> createMemorySpaces(CompilerInstance &Compiler) {
  return std::make_unique<MemorySpaces>(Compiler);
}

} // namespace offload::frontend
