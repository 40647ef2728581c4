//===- TypeInfos.cpp - typeid on the device -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For a GPU, clang makes every `typeid` a null reference, so comparing types
// gives any result. This mend defines a std::type_info for each type that is
// known when the file is compiled. Virtual tables still have none, so the
// `typeid` of a polymorphic object becomes an undefined symbol, which the link
// step refuses if the program can reach it.
//
//===----------------------------------------------------------------------===//

#include "SyntaxBuilder.h"

#include "clang/AST/Mangle.h"
#include "llvm/IR/Constants.h"

namespace offload::frontend {
namespace {

class TypeInfos final : public Mend {
public:
  using Mend::Mend;

  void visitTypeid(Stmt *&Slot) override {
    auto &E = *cast<CXXTypeidExpr>(Slot);
    if (!isForSPIRV() || E.isInstantiationDependent())
      return;
    std::string Symbol = "__dynamic_typeid";
    bool IsStatic = !E.isPotentiallyEvaluated() || E.isMostDerived(Context);
    QualType Type = E.isTypeOperand() ? E.getTypeOperand(Context)
                                      : E.getExprOperand()->getType();
    if (IsStatic) {
      llvm::raw_string_ostream Stream(Symbol = "");
      Qualifiers Dropped;
      std::unique_ptr<MangleContext>(Context.createMangleContext())
          ->mangleCXXRTTI(Context.getUnqualifiedArrayType(Type, Dropped),
                          Stream);
    }
    SyntaxBuilder Build(Context, E.getBeginLoc());
    Info &Known = Infos[Symbol];
    if (!Known.Variable)
      Known = {Build.external(Symbol, E.getType()), IsStatic,
               !isExternallyVisible(Type->getLinkage())};
    Slot = Build.name(Known.Variable);
  }

  void editModule(llvm::Module &M) override {
    for (const auto &[Symbol, Known] : Infos)
      if (llvm::GlobalVariable *Variable = M.getNamedGlobal(Symbol);
          Variable && Known.IsStatic)
        define(*Variable, Known.IsInternal);
  }

private:
  /// A std::type_info is a pointer to a virtual table, which no member of it
  /// needs, and the type's name. After a `*`, the name's address is compared.
  static void define(llvm::GlobalVariable &Variable, bool IsInternal) {
    llvm::Constant *Text = llvm::ConstantDataArray::getString(
        Variable.getContext(),
        ((IsInternal ? "*" : "") + Variable.getName().substr(strlen("_ZTI")))
            .str());
    auto *Name =
        new llvm::GlobalVariable(*Variable.getParent(), Text->getType(), true,
                                 llvm::GlobalValue::PrivateLinkage, Text);
    Variable.replaceInitializer(llvm::ConstantStruct::getAnon(
        {llvm::Constant::getNullValue(Name->getType()), Name}));
    Variable.setConstant(true);
    Variable.setLinkage(IsInternal ? llvm::GlobalValue::InternalLinkage
                                   : llvm::GlobalValue::LinkOnceODRLinkage);
  }

  struct Info {
    VarDecl *Variable = nullptr;
    bool IsStatic = false, IsInternal = false;
  };
  /// By the symbol's name.
  std::map<std::string, Info> Infos;
};

} // namespace

std::unique_ptr<Mend> createTypeInfos(CompilerInstance &Compiler) {
  return std::make_unique<TypeInfos>(Compiler);
}

} // namespace offload::frontend
