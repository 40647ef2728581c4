//===- TypeNames.cpp - Both passes give a local type the same name --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel in a template is named after the template's arguments. clang numbers
// lambdas, unnamed classes and local classes of one name in the order in which
// it happens to mangle them, which differs between the passes. The host then
// launches a kernel that is missing, or the kernel of another type. This mend
// assigns the numbers in an order that both passes share.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

namespace offload::frontend {
namespace {

class TypeNames final : public Mend {
public:
  using Mend::Mend;

  /// Numbers a lambda by its line, as the passes may see different lambdas.
  void visitCompletedTag(TagDecl &Type) override {
    auto *Class = dyn_cast<CXXRecordDecl>(&Type);
    if (!Class || !Class->isLambda() || Class->isDependentContext() ||
        Class->getLambdaManglingNumber() != 0)
      return;
    constexpr unsigned PerLine = 100;
    CXXRecordDecl::LambdaNumbering Numbering = Class->getLambdaNumbering();
    Numbering.HasKnownInternalLinkage = true;
    Numbering.ManglingNumber =
        1 + PerLine * Context.getSourceManager().getPresumedLineNumber(
                          Class->getLocation());
    while (!Taken.insert({getScope(*Class), Numbering.ManglingNumber}).second)
      ++Numbering.ManglingNumber;
    Class->setLambdaNumbering(Numbering);
  }

  /// Numbers the other classes in the order of the source, by mangling the name
  /// of a function that takes each.
  void visitTag(TagDecl &Type, const Place &At) override {
    if (!Context.getLangOpts().CPlusPlus || Type.isExternallyVisible() ||
        (!At.Function && Type.hasNameForLinkage()))
      return;
    // One counter serves the whole file, and the passes read different system
    // headers. So the types in those headers must not advance it.
    if (Context.getSourceManager().isInSystemHeader(Type.getLocation()) &&
        !(At.Function && At.Function->isTemplateInstantiation()))
      return;
    QualType Signature = Context.getFunctionType(
        Context.VoidTy, {Context.getCanonicalTagType(&Type)}, {});
    auto *User = FunctionDecl::Create(Context, Context.getTranslationUnitDecl(),
                                      {}, {}, &Context.Idents.get("user"),
                                      Signature, nullptr, SC_Static);
    User->setParams(ParmVarDecl::Create(Context, User, {}, {}, nullptr,
                                        Context.getCanonicalTagType(&Type),
                                        nullptr, SC_None, nullptr));
    mangle(Compiler, *User);
  }

private:
  /// The function whose name is part of the lambda's, or null.
  static const Decl *getScope(const CXXRecordDecl &Class) {
    const DeclContext *Scope = Class.getDeclContext();
    while (Scope && !isa<FunctionDecl>(Scope))
      Scope = Scope->getParent();
    return cast_if_present<FunctionDecl>(Scope);
  }

  llvm::DenseSet<std::pair<const Decl *, unsigned>> Taken;
};

} // namespace

std::unique_ptr<Mend> createTypeNames(CompilerInstance &Compiler) {
  return std::make_unique<TypeNames>(Compiler);
}

} // namespace offload::frontend
