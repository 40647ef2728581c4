//===- Captures.cpp - Changes what a directive captures -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Captures.h"

#include "ClangInternals.h"

namespace offload::frontend {
namespace {

/// Returns \p Old, or a larger copy, as its captures are allocated with it.
CapturedStmt *withCapture(ASTContext &Context, CapturedStmt &Old,
                          VarDecl *Variable, bool IsCapturedOutside) {
  Stmt *Body = Old.getCapturedStmt();
  if (auto *Inner = dyn_cast<CapturedStmt>(Body))
    Body = withCapture(Context, *Inner, Variable, true);
  auto Captures = llvm::to_vector(Old.captures());
  auto Values = llvm::to_vector(Old.capture_inits());
  auto *Record = const_cast<RecordDecl *>(Old.getCapturedRecordDecl());
  if (!Old.capturesVariable(Variable)) {
    SourceLocation Where = Old.getBeginLoc();
    QualType Type = Variable->getType().getNonReferenceType();
    Captures.emplace_back(Where, CapturedStmt::VCK_ByRef, Variable);
    Values.push_back(new (Context) DeclRefExpr(
        Context, Variable, IsCapturedOutside, Type, VK_LValue, Where));
    auto *Field = FieldDecl::Create(Context, Record, Where, Where, nullptr,
                                    Context.getLValueReferenceType(Type),
                                    nullptr, nullptr, false, ICIS_NoInit);
    Field->setImplicit();
    Field->setAccess(AS_private);
    Record->addDecl(Field);
  }
  Old.getCapturedDecl()->setBody(Body);
  return CapturedStmt::Create(Context, Body, Old.getCapturedRegionKind(),
                              Captures, Values, Old.getCapturedDecl(), Record);
}

/// The pointer to \p Wanted in the tree below \p Root, or null.
Stmt **findSlot(Stmt *Root, const Stmt &Wanted) {
  if (Root)
    for (Stmt *&Child : Root->children())
      if (Stmt **Slot = Child == &Wanted ? &Child : findSlot(Child, Wanted))
        return Slot;
  return nullptr;
}

} // namespace

bool captures(const OMPExecutableDirective &D, const VarDecl *Variable) {
  auto *Region = dyn_cast<CapturedStmt>(D.getAssociatedStmt());
  return Region && Region->capturesVariable(Variable);
}

Expr *captureByReference(ASTContext &Context, OMPExecutableDirective &D,
                         VarDecl *Variable) {
  Expr *Outermost = nullptr;
  for (auto *Region = dyn_cast<CapturedStmt>(D.getAssociatedStmt()); Region;
       Region = dyn_cast<CapturedStmt>(Region->getCapturedStmt()))
    for (auto [Capture, Value, Field] :
         llvm::zip(Region->captures(), Region->capture_inits(),
                   Region->getCapturedRecordDecl()->fields())) {
      if (Capture.capturesThis() || Capture.capturesVariableArrayType() ||
          Capture.getCapturedVar() != Variable)
        continue;
      Capture = {Capture.getLocation(), CapturedStmt::VCK_ByRef, Variable};
      Value = Value->IgnoreImpCasts();
      Field->setType(Context.getLValueReferenceType(Value->getType()));
      Outermost = Outermost ? Outermost : Value;
    }
  return Outermost;
}

void addCapture(ASTContext &Context, OMPExecutableDirective &D,
                VarDecl *Variable, bool IsCapturedOutside) {
  if (auto *Region = dyn_cast<CapturedStmt>(D.getAssociatedStmt()))
    *D.children().begin() =
        withCapture(Context, *Region, Variable, IsCapturedOutside);
}

void replaceDirective(OMPExecutableDirective &D, const Place &At, Stmt *New) {
  assert(At.Function && "an executable directive stands in a function");
  OMPExecutableDirective *Outer =
      At.Directives.empty() ? nullptr : At.Directives.back();
  if (Outer && getBodySlot(*Outer) == &D) {
    getBodySlot(*Outer) = New;
    if (isa<CapturedStmt>(Outer->getAssociatedStmt()))
      Outer->getInnermostCapturedStmt()->getCapturedDecl()->setBody(New);
    return;
  }
  Stmt **Slot =
      findSlot(Outer ? getBodySlot(*Outer) : At.Function->getBody(), D);
  // A statement expression may stand in the initializer of a member.
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(At.Function))
    for (CXXCtorInitializer *One : Constructor->inits())
      Slot = Slot ? Slot : findSlot(One->getInit(), D);
  assert(Slot && "the directive stands at that place");
  *Slot = New;
}

} // namespace offload::frontend
