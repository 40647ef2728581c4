//===- Structors.cpp - Constructors that are defined outside their class --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A constructor or destructor has several symbols, such as one for complete
// objects and one for bases. If it is defined outside its class and is not
// `declare target`, the device's pass generates only the first symbol that
// device code uses. This mend has clang keep all of them ready, as it does for
// an inline function, so each is generated when it is used.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {
namespace {

struct Structors final : Mend {
  using Mend::Mend;

  void visitDefinition(FunctionDecl &Function) override {
    DeclContext *Around = Function.getLexicalDeclContext();
    if (!isForSPIRV() || Around->isRecord() || Function.isInvalidDecl() ||
        !isa<CXXConstructorDecl, CXXDestructorDecl>(Function) ||
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&Function))
      return;
    // For one call of the code generator, the function looks like an inline
    // `declare target` function in its class.
    bool WasInline = Function.isInlined();
    Function.setImplicitlyInline();
    Function.setLexicalDeclContext(Function.getDeclContext());
    Function.addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
        Context, OMPDeclareTargetDeclAttr::MT_To,
        OMPDeclareTargetDeclAttr::DT_Any, /*IndirectExpr=*/nullptr,
        /*Indirect=*/false, /*Level=*/-1));
    if (!Context.DeclMustBeEmitted(&Function))
      generate(Compiler, Function);
    Function.dropAttr<OMPDeclareTargetDeclAttr>();
    Function.setLexicalDeclContext(Around);
    Function.setImplicitlyInline(WasInline);
  }
};

} // namespace

std::unique_ptr<Mend> createStructors(CompilerInstance &Compiler) {
  return std::make_unique<Structors>(Compiler);
}

} // namespace offload::frontend
