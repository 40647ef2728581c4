//===- Initializers.cpp - Device variables with any initializer -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An initializer may have another type in the IR than its variable: an array
// that ends in zeros, a union, a struct with padding or bit-fields. clang then
// replaces the global that it has declared. If the old global has no use, it is
// erased without a replacement, so the offload entry that refers to it loses
// its address, and the host's pass fails with "the address is invalid". This
// mend gives each such global a use first.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "llvm/IR/Constants.h"

namespace offload::frontend {
namespace {

class Initializers final : public Mend {
public:
  using Mend::Mend;

  void visitVariable(VarDecl &Variable, const Place &) override {
    addUse(Variable);
  }

  /// The directive may follow a definition that clang has not generated yet.
  void visitDeclareTarget(const Decl &Marked, SourceLocation) override {
    if (const auto *Variable = dyn_cast<VarDecl>(&Marked))
      addUse(*Variable);
  }

private:
  void addUse(const VarDecl &Variable) {
    using Attr = OMPDeclareTargetDeclAttr;
    if (OnDevice || !Variable.isFileVarDecl() || !Variable.hasInit() ||
        Variable.isTemplated() || Variable.isInvalidDecl() ||
        Attr::getDeviceType(&Variable) != Attr::DT_Any)
      return;
    // A constant expression is a use, and leaves no trace in the output.
    if (llvm::Constant *Address = declareGlobal(Compiler, Variable))
      llvm::ConstantExpr::getPtrToInt(
          Address, llvm::Type::getInt64Ty(Address->getContext()));
  }
};

} // namespace

std::unique_ptr<Mend> createInitializers(CompilerInstance &Compiler) {
  return std::make_unique<Initializers>(Compiler);
}

} // namespace offload::frontend
