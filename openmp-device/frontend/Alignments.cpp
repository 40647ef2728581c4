//===- Alignments.cpp - alignas on locals that threads may share ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// If the address of a local variable escapes, clang takes its memory from
// __kmpc_alloc_shared, and forgets its alignment. The link step, which places
// such variables, honours the alignment of that call's result.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "llvm/IR/InstrTypes.h"

namespace offload::frontend {
namespace {

class Alignments final : public Mend {
public:
  using Mend::Mend;

  void visitVariable(VarDecl &Variable, const Place &) override {
    if (!isForSPIRV() || !Variable.hasLocalStorage() ||
        Variable.getType()->isIncompleteType())
      return;
    constexpr int64_t GuaranteedAlignment = 16;
    CharUnits Alignment = Context.getDeclAlign(&Variable);
    if (Alignment.getQuantity() <= GuaranteedAlignment)
      return;
    llvm::Align &Largest = Wanted[getStem(Variable.getName())];
    Largest = std::max(Largest, Alignment.getAsAlign());
    keepValueNames(Compiler);
  }

  void editModule(llvm::Module &M) override {
    llvm::Function *Allocate = M.getFunction("__kmpc_alloc_shared");
    if (!Allocate)
      return;
    for (llvm::User *Call : Allocate->users())
      if (auto Found = Wanted.find(getStem(Call->getName()));
          Found != Wanted.end())
        cast<llvm::CallBase>(Call)->addRetAttr(
            llvm::Attribute::getWithAlignment(M.getContext(), Found->second));
  }

private:
  /// clang names the call after the variable, and LLVM may append a number.
  static StringRef getStem(StringRef Name) { return Name.rtrim("0123456789"); }

  /// The largest alignment for each name. Another variable of the same name
  /// just gets more alignment than it needs.
  llvm::StringMap<llvm::Align> Wanted;
};

} // namespace

std::unique_ptr<Mend> createAlignments(CompilerInstance &Compiler) {
  return std::make_unique<Alignments>(Compiler);
}

} // namespace offload::frontend
