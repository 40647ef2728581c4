//===- LastValues.cpp - lastprivate and linear on target constructs -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a combined construct, these clauses imply map(tofrom). clang passes a
// scalar by value instead, and gives the region a copy of whatever is
// firstprivate too, so the last value never reaches the host.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SyntaxBuilder.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

/// Looks for a use of a variable that comes after a statement, be it in the
/// next iteration of a loop around the statement.
struct LaterUseFinder final : DynamicRecursiveASTVisitor {
  LaterUseFinder(const VarDecl &Variable, const Stmt &Earlier)
      : Variable(Variable), Earlier(Earlier) {}

  bool dataTraverseStmtPre(Stmt *S) override {
    if (S == &Earlier) {
      IsPast = true;
      IsRepeated = !OpenLoops.empty();
      return false;
    }
    if (auto *Loop = dyn_cast<ForStmt>(S))
      LoopBodies.insert(Loop->getBody());
    else if (auto *Loop = dyn_cast<CXXForRangeStmt>(S))
      LoopBodies.insert(Loop->getBody());
    else if (auto *Loop = dyn_cast<WhileStmt>(S))
      LoopBodies.insert(Loop->getBody());
    else if (auto *Loop = dyn_cast<DoStmt>(S))
      LoopBodies.insert(Loop->getBody());
    if (LoopBodies.contains(S))
      OpenLoops.push_back(S);
    if (auto *Set = dyn_cast<BinaryOperator>(S);
        Set && Set->getOpcode() == BO_Assign &&
        getVariable(Set->getLHS()) == &Variable && !OpenLoops.empty() &&
        llvm::is_contained(OpenLoops.back()->children(), S))
      OpenLoops.clear();
    return true;
  }
  bool dataTraverseStmtPost(Stmt *S) override {
    llvm::erase(OpenLoops, S);
    return true;
  }
  bool VisitVarDecl(VarDecl *Declared) override {
    if (Declared == &Variable)
      OpenLoops.clear();
    return true;
  }
  /// The captures of a construct are no uses.
  bool TraverseCapturedStmt(CapturedStmt *Region) override {
    return TraverseStmt(Region->getCapturedStmt());
  }
  /// Stops the traversal, which then returns false.
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return !IsPast || getVariable(Name) != &Variable;
  }

  const VarDecl &Variable;
  const Stmt &Earlier;
  llvm::DenseSet<Stmt *> LoopBodies;
  /// Those that were entered since the variable last got a new value.
  SmallVector<Stmt *> OpenLoops;
  bool IsPast = false, IsRepeated = false;
};

/// Finds whether the first mention of a variable after a statement reads it.
struct NextReadFinder final : DynamicRecursiveASTVisitor {
  NextReadFinder(const VarDecl &Variable, const Stmt &Earlier)
      : Variable(Variable), Earlier(Earlier) {}

  bool TraverseStmt(Stmt *S) override {
    if (S == &Earlier) {
      IsPast = true;
      return true;
    }
    // Clauses and captures name a variable without reading it.
    if (auto *D = dyn_cast_if_present<OMPExecutableDirective>(S))
      return !D->hasAssociatedStmt() || TraverseStmt(D->getRawStmt());
    return DynamicRecursiveASTVisitor::TraverseStmt(S);
  }
  bool VisitImplicitCastExpr(ImplicitCastExpr *Cast) override {
    IsRead = IsPast && Cast->getCastKind() == CK_LValueToRValue &&
             getVariable(Cast->getSubExpr()) == &Variable;
    return !IsRead;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return !IsPast || getVariable(Name) != &Variable;
  }

  const VarDecl &Variable;
  const Stmt &Earlier;
  bool IsPast = false, IsRead = false;
};

class LastValues final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    SmallVector<OMPClause *> Clauses(D.clauses());
    auto Map = [&](const Expr *Item, bool ReadsOriginal) {
      VarDecl *Variable = getVariable(Item);
      if (!Variable)
        return;
      // The kernel would have a parameter for which the host passes nothing.
      if (OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable) ==
              OMPDeclareTargetDeclAttr::MT_Link &&
          D.getCapturedStmt(llvm::omp::OMPD_target)->capturesVariable(Variable))
        return refuse(Item->getExprLoc(),
                      "clang cannot give a 'link' variable its last value "
                      "here; use a local variable, and assign it afterwards");
      if (isMapped(D, Variable))
        return;
      // The loop needs the device's address, and the host needs its own.
      if (ReadsOriginal && Item->getType()->isPointerType())
        return checkUnused(*Item, D, At);
      Expr *Original = captureByReference(D, Variable);
      if (!Original)
        return;
      Clauses.push_back(makeMap(Original, Variable));
      if (auto *First = findFirstprivate(D, Variable); First && !OnDevice)
        bypassTask(D, *First, Original);
    };
    for (auto *Clause : D.getClausesOfKind<OMPLastprivateClause>())
      for (const Expr *Item : Clause->varlist())
        Map(Item, findFirstprivate(D, getVariable(Item)));
    for (auto *Clause : D.getClausesOfKind<OMPLinearClause>())
      for (const Expr *Item : Clause->varlist())
        Map(Item, true);
    // The counters of a simd loop are linear or lastprivate without a clause.
    // Under `nowait` the host may be using them for its next loop already.
    bool IsSimd = isOpenMPSimdDirective(D.getDirectiveKind());
    bool MapsCounters = IsSimd && !D.hasClausesOfKind<OMPNowaitClause>();
    if (MapsCounters)
      for (const Expr *Counter : cast<OMPLoopDirective>(D).counters())
        if (Counter->getType()->isIntegerType() &&
            !isListed<OMPPrivateClause>(D, Counter) &&
            !isListed<OMPLastprivateClause>(D, Counter) &&
            !isListed<OMPLinearClause>(D, Counter))
          Map(Counter, false);
    if (!MapsCounters && At.Function &&
        (IsSimd || isOpenMPGenericLoopDirective(D.getDirectiveKind())))
      checkCounters(cast<OMPLoopDirective>(D), *At.Function);
    if (Clauses.size() != D.getNumClauses())
      setClauses(Context, D, Clauses);
  }

private:
  template <class Kind>
  static bool isListed(OMPExecutableDirective &D, const Expr *Item) {
    return llvm::any_of(D.getClausesOfKind<Kind>(), [&](const Kind *Clause) {
      return names(Clause->varlist(), getVariable(Item));
    });
  }

  static bool isMapped(OMPExecutableDirective &D, const VarDecl *Variable) {
    return llvm::any_of(
        D.getClausesOfKind<OMPMapClause>(), [&](const OMPMapClause *Clause) {
          return llvm::is_contained(Clause->all_decls(), Variable);
        });
  }

  static OMPFirstprivateClause *findFirstprivate(OMPExecutableDirective &D,
                                                 const VarDecl *Variable) {
    for (OMPClause *Clause : D.clauses())
      if (auto *First = dyn_cast<OMPFirstprivateClause>(Clause);
          First && names(First->varlist(), Variable))
        return First;
    return nullptr;
  }

  /// Under `nowait` and the like, the region's task has a copy of a
  /// firstprivate variable, and a run on the host would leave the last value
  /// there. So the task passes the original on under another name.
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

  /// The counters of `loop` are lastprivate without a clause too, but clang
  /// does not capture them, so there is nothing to map. Refuses those, and
  /// other unmapped ones, if the host reads them next.
  void checkCounters(OMPLoopDirective &D, const FunctionDecl &Function) const {
    for (const Expr *Counter : D.counters()) {
      VarDecl *Variable = getVariable(Counter);
      if (!Variable || isListed<OMPPrivateClause>(D, Counter) ||
          isListed<OMPLastprivateClause>(D, Counter) ||
          isListed<OMPLinearClause>(D, Counter))
        continue;
      NextReadFinder Finder(*Variable, D);
      Finder.TraverseStmt(Function.getBody());
      if (Finder.IsRead)
        refuse(D.getBeginLoc(),
               "the host reads '" + Variable->getName() +
                   "' after this loop, but clang would not give it its last "
                   "value; add 'lastprivate(" +
                   Variable->getName() + ")'");
    }
  }

  /// Refuses a pointer whose last value the host may read.
  void checkUnused(const Expr &Item, OMPExecutableDirective &D,
                   const Place &At) const {
    VarDecl &Variable = *getVariable(&Item);
    LaterUseFinder Finder(Variable, D);
    if (!At.Function || !Variable.hasLocalStorage() ||
        Variable.getType()->isReferenceType() ||
        !Finder.TraverseStmt(At.Function->getBody()) || Finder.IsRepeated)
      refuse(Item.getExprLoc(),
             "the last value of this pointer is an address on the device, and "
             "cannot return to the host; use an integer index instead");
  }

  /// Returns the variable as the code around \p D names it, or null if the
  /// region has no need to capture it.
  Expr *captureByReference(OMPExecutableDirective &D, VarDecl *Variable) {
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

  OMPClause *makeMap(Expr *Item, ValueDecl *Variable) const {
    SourceLocation Where = Item->getExprLoc();
    OMPClauseMappableExprCommon::MappableExprComponentList Parts;
    Parts.emplace_back(Item, Variable, false);
    SmallVector<OpenMPMapModifierKind> Modifiers(NumberOfOMPMapClauseModifiers,
                                                 OMPC_MAP_MODIFIER_unknown);
    Expr *NoMapper = nullptr;
    return OMPMapClause::Create(
        Context, {Where, Where, Where}, Item, Variable, Parts, NoMapper,
        nullptr, Modifiers, SmallVector<SourceLocation>(Modifiers.size()), {},
        {}, OMPC_MAP_tofrom, /*TypeIsImplicit=*/true, Where);
  }
};

} // namespace

std::unique_ptr<Mend> createLastValues(CompilerInstance &Compiler) {
  return std::make_unique<LastValues>(Compiler);
}

} // namespace offload::frontend
