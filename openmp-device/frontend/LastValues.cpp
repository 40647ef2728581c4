//===- LastValues.cpp - lastprivate and linear on target constructs -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a combined construct, these clauses imply map(tofrom). clang passes a
// scalar by value instead, and gives the region a copy of whatever is
// firstprivate too, so the last value never reaches the host. This mend adds
// the map clause. If the loop reads the first value of a pointer, the runtime
// translates that pointer both ways; see MemberPointers.cpp.
//
//===----------------------------------------------------------------------===//

#include "Captures.h"
#include "ClangInternals.h"
#include "Clauses.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {
namespace {

class LastValues final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (!isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    llvm::SetVector<VarDecl *> Variables;
    auto AddItems = [&](auto Clauses) {
      for (const auto *Clause : Clauses)
        for (const Expr *Item : Clause->varlist())
          if (VarDecl *Variable = getVariable(Item))
            Variables.insert(Variable);
    };
    AddItems(D.getClausesOfKind<OMPLastprivateClause>());
    AddItems(D.getClausesOfKind<OMPLinearClause>());
    for (VarDecl *Variable : Variables)
      map(D, Variable);
  }

private:
  void map(OMPExecutableDirective &D, VarDecl *Variable) const {
    bool IsLinked = OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(
                        Variable) == OMPDeclareTargetDeclAttr::MT_Link;
    // `map(P[0:N])` maps what the pointer points to, and not the pointer.
    bool IsMapped = Variable->getType().getNonReferenceType()->isPointerType()
                        ? isListed<OMPMapClause>(D, Variable)
                        : isMapBase(D, Variable);
    if (IsMapped && !IsLinked)
      return;
    Expr *Original = captureByReference(Context, D, Variable);
    if (!Original)
      return;
    if (IsLinked)
      mapLinked(D, Variable, Original, IsMapped);
    else
      addClause(Context, D, makeMap(Context, Original, Variable, Variable));
    if (!OnDevice)
      for (OMPClause *Clause : D.clauses())
        if (auto *First = dyn_cast<OMPFirstprivateClause>(Clause);
            First && names(First->varlist(), Variable))
          bypassTask(D, *First, Original);
  }

  /// clang never makes a kernel argument of the item of a `link` variable, even
  /// if the region captures the variable. So the capture gets an item that
  /// clang takes for another variable's. A second item, apart from the capture,
  /// attaches the pointer through which functions reach the variable.
  void mapLinked(OMPExecutableDirective &D, VarDecl *Variable, Expr *Original,
                 bool IsMapped) const {
    VarDecl *Other = SyntaxBuilder(Context, D.getBeginLoc())
                         .placeholder(Variable->getName());
    for (const auto *Clause : D.getClausesOfKind<OMPMapClause>())
      replaceKey(*Clause, Variable, Other);
    if (!IsMapped)
      addClause(Context, D, makeMap(Context, Original, Other, Variable));
    addClause(Context, D, makeMap(Context, Original, Variable, Other));
  }

  /// Under `nowait` or `depend`, the region's task has a copy of a firstprivate
  /// variable, and a run on the host would leave the last value in that copy.
  /// So the task passes the original on under another name.
  void bypassTask(OMPExecutableDirective &D, OMPFirstprivateClause &Clause,
                  Expr *Original) const {
    VarDecl *Variable = getVariable(Original);
    SourceLocation Where = Original->getExprLoc();
    auto &Task = *cast<CapturedStmt>(D.getAssociatedStmt());
    auto &Region = *cast<CapturedStmt>(Task.getCapturedStmt());
    VarDecl *Alias =
        SyntaxBuilder(Context, Where)
            .variable(Task.getCapturedDecl()->getParent(), "original",
                      Context.getLValueReferenceType(Original->getType()),
                      Original);
    for (CapturedStmt::Capture &Capture : Task.captures())
      if (Capture.capturesVariable() && Capture.getCapturedVar() == Variable) {
        Capture = {Where, CapturedStmt::VCK_ByRef, Alias};
        addPreInit(Context, Clause, *Alias);
        for (Expr *&Value : Region.capture_inits())
          if (getVariable(Value) == Variable)
            Value = new (Context) DeclRefExpr(
                Context, Alias, true, Original->getType(), VK_LValue, Where);
      }
  }
};

} // namespace

std::unique_ptr<Mend> createLastValues(CompilerInstance &Compiler) {
  return std::make_unique<LastValues>(Compiler);
}

} // namespace offload::frontend
