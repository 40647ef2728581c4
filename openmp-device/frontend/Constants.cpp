//===- Constants.cpp - Constants that are not declare target --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang defines a global variable on the device only if it is `declare target`.
// So a function that reads a constant table, or binds a reference to
// std::numbers::pi, fails to link. The host cannot change such a variable, so
// this mend gives the device a copy of its own.
//
//===----------------------------------------------------------------------===//

#include "DeviceCode.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

/// Marks each constant whose storage some code needs, and the constants that
/// those point to.
class ConstantMarker final : public DynamicRecursiveASTVisitor {
public:
  explicit ConstantMarker(ASTContext &Context) : Context(Context) {
    ShouldVisitImplicitCode = true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    // A region gets a captured variable from the host.
    if (!E->refersToEnclosingVariableOrCapture())
      mark(E->getDecl(), E->isNonOdrUse());
    return true;
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    mark(E->getMemberDecl(), E->isNonOdrUse());
    return true;
  }
  /// Clauses and captures name the host's variables.
  bool dataTraverseStmtPre(Stmt *S) override {
    auto *D = dyn_cast<OMPExecutableDirective>(S);
    if (!D || !isOpenMPTargetExecutionDirective(D->getDirectiveKind()))
      return true;
    TraverseStmt(D->getRawStmt());
    return false;
  }

private:
  void mark(ValueDecl *Named, NonOdrUseReason Reason) {
    auto *Variable = dyn_cast<VarDecl>(Named);
    Variable = Variable ? Variable->getDefinition() : nullptr;
    if (!Variable || !isUnmarkedConstant(*Variable))
      return;
    // clang replaces the name of a scalar with its value.
    if (Reason == NOUR_Unevaluated ||
        (Reason == NOUR_Constant && Variable->getType()->isScalarType()))
      return;
    for (VarDecl *One : Variable->redecls())
      One->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
          Context, OMPDeclareTargetDeclAttr::MT_To,
          OMPDeclareTargetDeclAttr::DT_NoHost, /*IndirectExpr=*/nullptr,
          /*Indirect=*/false, /*Level=*/-1));
    TraverseStmt(const_cast<Expr *>(Variable->getAnyInitializer()));
  }

  bool isUnmarkedConstant(const VarDecl &Variable) const {
    const VarDecl *Initialized = nullptr;
    const Expr *Value = Variable.getAnyInitializer(Initialized);
    QualType Type = Variable.getType();
    // Another definition may replace a weak one.
    return Value && Variable.isFileVarDecl() && !Variable.isTemplated() &&
           !Variable.getTLSKind() && !Variable.isWeak() &&
           !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&Variable) &&
           !Context.getBaseElementType(Type).isVolatileQualified() &&
           Type.isConstantStorage(Context, /*ExcludeCtor=*/true,
                                  /*ExcludeDtor=*/false) &&
           (Initialized->hasConstantInitialization() ||
            Value->isConstantInitializer(Context, /*ForRef=*/false));
  }

  ASTContext &Context;
};

class Constants final : public Mend {
public:
  using Mend::Mend;

  /// clang's code generator looks at the skipped variables again after this.
  void finish() override {
    // With shared memory, HostVariables.cpp lets the device use the host's.
    if (!OnDevice || requiresSharedMemory(Context))
      return;
    ConstantMarker Marker(Context);
    DeviceCode Code(Context);
    for (Stmt *Body : Code.Bodies)
      Marker.TraverseStmt(Body);
  }
};

} // namespace

std::unique_ptr<Mend> createConstants(CompilerInstance &Compiler) {
  return std::make_unique<Constants>(Compiler);
}

} // namespace offload::frontend
