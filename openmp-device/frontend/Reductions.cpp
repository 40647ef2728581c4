//===- Reductions.cpp - Reductions for which clang writes invalid IR ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In a region with `cancel`, a helper function of each reduction has a branch
// into the region's function. Our device runtime never calls that helper, so
// this mend empties it.
//
// To combine an array of bool, clang emits atomic operations on the type i1.
// This mend widens them to i8.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace offload::frontend {
namespace {

class Reductions final : public Mend {
public:
  using Mend::Mend;

  void editModule(llvm::Module &M) override {
    for (llvm::Function &F : M) {
      if (isForSPIRV() &&
          F.getName().starts_with("_omp_reduction_inter_warp_copy_func")) {
        F.dropAllReferences();
        llvm::IRBuilder<>(llvm::BasicBlock::Create(M.getContext(), "", &F))
            .CreateUnreachable();
      }
      for (llvm::Instruction *I :
           llvm::to_vector(llvm::make_pointer_range(llvm::instructions(F))))
        if (I->isAtomic())
          widenBit(*I);
    }
  }

private:
  static void widenBit(llvm::Instruction &Atomic) {
    llvm::IRBuilder<> B(&Atomic);
    auto NarrowUses = [&](llvm::Instruction &Bit) {
      B.SetInsertPoint(Bit.getNextNode());
      auto *Narrow = B.Insert(new llvm::TruncInst(
          llvm::PoisonValue::get(B.getInt8Ty()), B.getInt1Ty()));
      Bit.replaceAllUsesWith(Narrow);
      Bit.mutateType(B.getInt8Ty());
      Narrow->setOperand(0, &Bit);
    };
    if (isa<llvm::LoadInst>(Atomic) && Atomic.getType()->isIntegerTy(1))
      return NarrowUses(Atomic);
    if (!isa<llvm::AtomicCmpXchgInst>(Atomic) ||
        !Atomic.getOperand(1)->getType()->isIntegerTy(1))
      return;
    for (unsigned Operand : {1, 2})
      Atomic.setOperand(
          Operand, B.CreateZExt(Atomic.getOperand(Operand), B.getInt8Ty()));
    Atomic.mutateType(llvm::StructType::get(B.getInt8Ty(), B.getInt1Ty()));
    for (llvm::User *Part : Atomic.users())
      if (cast<llvm::ExtractValueInst>(Part)->getIndices()[0] == 0)
        NarrowUses(*cast<llvm::Instruction>(Part));
  }
};

} // namespace

std::unique_ptr<Mend> createReductions(CompilerInstance &Compiler) {
  return std::make_unique<Reductions>(Compiler);
}

} // namespace offload::frontend
