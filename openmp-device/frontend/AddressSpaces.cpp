//===- AddressSpaces.cpp - One address space on the device ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For SPIR-V, clang keeps locals, globals and other pointers in three address
// spaces, and forgets many of the casts between them. The result is invalid IR,
// for code as plain as `P == &Local`. With one address space there are no casts
// to forget, and the link step works out storage classes itself.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace offload::frontend {
namespace {

class AddressSpaces final : public Mend {
public:
  explicit AddressSpaces(CompilerInstance &Compiler) : Mend(Compiler) {
    if (!isForSPIRV())
      return;
    // Only the memory that a team shares keeps an address space of its own.
    static LangASMap Flat = {};
    for (LangAS Shared : {LangAS::cuda_shared, LangAS::opencl_local})
      Flat[unsigned(Shared)] = 3;
    setAddressSpaces(Compiler.getTarget(), Flat, Layout);
  }

  void start() override {
    if (isForSPIRV())
      keepValueNames(Compiler);
  }

  void editModule(llvm::Module &M) override {
    if (!isForSPIRV())
      return;
    // LLVM's SPIR-V target has replaced the data layout of the constructor.
    M.setDataLayout(Layout);
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : instructions(F))
        markVirtualTableLoad(I);
    // No mend reads the names of values after this, and they enlarge the
    // object.
    for (llvm::Function &F : M)
      for (llvm::BasicBlock &Block : F) {
        Block.setName("");
        for (llvm::Instruction &I : Block)
          I.setName("");
      }
  }

private:
  /// With one address space, a virtual call looks like any indirect call. The
  /// link step recognises it by this metadata on the load of the callee.
  static void markVirtualTableLoad(llvm::Instruction &I) {
    auto *Load = dyn_cast<llvm::LoadInst>(&I);
    auto *Slot = dyn_cast_if_present<llvm::GetElementPtrInst>(
        Load ? Load->getPointerOperand() : nullptr);
    if (Slot && Slot->getName().starts_with("vfn") &&
        Slot->getPointerOperand()->getName().starts_with("vtable"))
      Load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(I.getContext(), {}));
  }

  static constexpr llvm::StringLiteral Layout =
      "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
      "v1024:1024-n8:16:32:64";
};

} // namespace

std::unique_ptr<Mend> createAddressSpaces(CompilerInstance &Compiler) {
  return std::make_unique<AddressSpaces>(Compiler);
}

} // namespace offload::frontend
