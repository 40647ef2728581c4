//===- LoopCounters.cpp - The last values of loop and simd counters -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The counters of `loop` and `simd` constructs get their last values without a
// clause. clang makes those of `loop` private, and maps neither kind on a
// combined `target` construct. This mend adds `lastprivate`, but only where the
// program may read the value, as the clause costs a transfer.
//
//===----------------------------------------------------------------------===//

#include "Captures.h"
#include "ClangInternals.h"
#include "Clauses.h"
#include "HostNotes.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/StringMap.h"

#include <set>

namespace offload::frontend {
namespace {

/// Looks for code in a function that may read the value that a directive leaves
/// in its counter. The traversal returns false if there is some. A read inside
/// `for (Counter = ...)` does not count, unless the directive is in that loop.
class CounterReadFinder final : public DynamicRecursiveASTVisitor {
public:
  CounterReadFinder(const VarDecl &Counter, const Stmt &Directive)
      : Counter(Counter), Directive(Directive) {}

  bool dataTraverseStmtPre(Stmt *S) override {
    if (S == &Directive) {
      IsReadByOuterLoop = !Loops.empty();
      return false;
    }
    auto *Loop = dyn_cast<ForStmt>(S);
    if (auto *Start = dyn_cast_if_present<BinaryOperator>(Loop ? Loop->getInit()
                                                               : nullptr);
        Start && Start->getOpcode() == BO_Assign &&
        getVariable(Start->getLHS()) == &Counter)
      Starts.insert({Start, Loop});
    return true;
  }
  bool dataTraverseStmtPost(Stmt *S) override {
    llvm::erase(Loops, S);
    if (Stmt *Loop = Starts.lookup(S))
      Loops.push_back(Loop);
    return !IsReadByOuterLoop;
  }
  /// The captures of a construct, and its `private` clauses, read nothing.
  bool TraverseCapturedStmt(CapturedStmt *Region) override {
    return TraverseStmt(Region->getCapturedStmt());
  }
  bool VisitStmt(Stmt *S) override {
    if (auto *D = dyn_cast<OMPExecutableDirective>(S))
      for (const auto *Clause : D->getClausesOfKind<OMPPrivateClause>())
        Harmless.insert_range(Clause->varlist());
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *E) override {
    if (E->getOpcode() == BO_Assign || (E->isAssignmentOp() && !Loops.empty()))
      Harmless.insert(E->getLHS()->IgnoreParens());
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator *E) override {
    if (E->isIncrementDecrementOp() && !Loops.empty())
      Harmless.insert(E->getSubExpr()->IgnoreParens());
    return true;
  }
  bool VisitImplicitCastExpr(ImplicitCastExpr *E) override {
    if (E->getCastKind() == CK_LValueToRValue && !Loops.empty())
      Harmless.insert(E->getSubExpr()->IgnoreParens());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return getVariable(Name) != &Counter || Harmless.contains(Name);
  }

private:
  const VarDecl &Counter;
  const Stmt &Directive;
  /// The assignments that start a loop over the counter, with those loops.
  llvm::DenseMap<Stmt *, Stmt *> Starts;
  /// The loops over the counter that the traversal is in.
  SmallVector<Stmt *> Loops;
  llvm::DenseSet<const Expr *> Harmless;
  bool IsReadByOuterLoop = false;
};

class LoopCounters final : public Mend {
public:
  explicit LoopCounters(CompilerInstance &Compiler) : Mend(Compiler) {
    for (const HostNote &Note : getHostNotes(Compiler, Topic))
      ReadOnHost.insert(Note.Key);
  }

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    OpenMPDirectiveKind Kind = D.getDirectiveKind();
    if (!At.Function || !(isOpenMPGenericLoopDirective(Kind) ||
                          (isOpenMPSimdDirective(Kind) &&
                           isOpenMPTargetExecutionDirective(Kind))))
      return;
    for (Expr *Counter : cast<OMPLoopDirective>(D).counters()) {
      VarDecl *Variable = getVariable(Counter);
      if (!Variable || isListed<OMPPrivateClause>(D, Variable))
        continue;
      // clang makes a reference to a member of `this` that serves as a counter.
      bool IsMember = isa<OMPCapturedExprDecl>(Variable);
      if (IsMember && isOpenMPSimdDirective(Kind)) {
        mapMember(D, *Variable);
        continue;
      }
      if (!isListed<OMPLastprivateClause, OMPLinearClause>(D, Variable) &&
          (IsMember ||
           (!isDeclaredIn(D, *Variable) && !isInUnusedCopy(*Variable, At) &&
            isRead(D, *Variable, At))))
        keepLastValue(D, *Variable, At);
    }
  }

  void editModule(llvm::Module &M) override {
    if (!OnDevice)
      for (const std::string &Key : ReadOnHost)
        addHostNote(M, Topic, Key);
  }

private:
  static constexpr llvm::StringLiteral Topic = "counters";

  static bool isDeclaredIn(OMPExecutableDirective &D, const VarDecl &Variable) {
    auto *Region = dyn_cast<CapturedStmt>(D.getAssociatedStmt());
    return Region &&
           Region->getCapturedDecl()->Encloses(Variable.getDeclContext());
  }

  /// Whether \p D has \p Counter as a variable of its own.
  static bool owns(OMPExecutableDirective &D, const VarDecl &Counter) {
    return isDeclaredIn(D, Counter) || isCounter(D, &Counter) ||
           isListed<OMPPrivateClause>(D, &Counter);
  }

  /// Whether a region or a task around \p At makes \p Counter firstprivate, and
  /// names it nowhere but in loops that count with it.
  static bool isInUnusedCopy(const VarDecl &Counter, const Place &At) {
    bool IsCopied = false;
    for (OMPExecutableDirective *Outer : llvm::reverse(At.Directives)) {
      OpenMPDirectiveKind Kind = Outer->getDirectiveKind();
      if (owns(*Outer, Counter) || (!IsCopied && captures(*Outer, &Counter)))
        break;
      if (isOpenMPTargetExecutionDirective(Kind))
        return IsCopied ||
               (!isMapBase(*Outer, &Counter) &&
                !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(
                    &Counter));
      // A task shares a variable that the threads around it share.
      if (isOpenMPParallelDirective(Kind))
        IsCopied = false;
      else if (isOpenMPTaskingDirective(Kind) && Counter.hasLocalStorage() &&
               !isListed<OMPSharedClause>(*Outer, &Counter))
        IsCopied = true;
    }
    return IsCopied;
  }

  /// In a region the host's pass decides, because the passes must agree on the
  /// kernel's arguments even if they see different code after the region.
  bool isRead(OMPExecutableDirective &D, const VarDecl &Counter,
              const Place &At) {
    PresumedLoc Where =
        Context.getSourceManager().getPresumedLoc(D.getBeginLoc());
    std::string Key;
    llvm::raw_string_ostream Stream(Key);
    Stream << Where.getLine() << ":" << Where.getColumn() << " "
           << Counter.getName() << " ";
    At.Function->getNameForDiagnostic(Stream, Context.getPrintingPolicy(),
                                      /*Qualified=*/true);
    Key += " " + std::to_string(Occurrences[Key]++);
    if (OnDevice && (At.isInRegion() ||
                     isOpenMPTargetExecutionDirective(D.getDirectiveKind())))
      return ReadOnHost.contains(Key);
    bool IsRead =
        !Counter.hasLocalStorage() || Counter.getType()->isReferenceType() ||
        !CounterReadFinder(Counter, D).TraverseStmt(getScope(Counter));
    if (IsRead)
      ReadOnHost.insert(Key);
    return IsRead;
  }

  /// The body of the function or lambda that declares \p Local.
  static Stmt *getScope(const VarDecl &Local) {
    const DeclContext *Scope = Local.getDeclContext();
    while (isa<CapturedDecl>(Scope))
      Scope = Scope->getParent();
    return cast<Decl>(Scope)->getBody();
  }

  /// `simd` writes the last value of such a member through `this`, but clang
  /// does not map the member.
  void mapMember(OMPExecutableDirective &D, VarDecl &Reference) const {
    if (auto *Member =
            dyn_cast<MemberExpr>(Reference.getInit()->IgnoreImpCasts()))
      addClause(Context, D,
                makeMap(Context, Member, nullptr, Member->getMemberDecl()));
  }

  void keepLastValue(OMPExecutableDirective &D, VarDecl &Counter,
                     const Place &At) {
    if (!Counter.getType().getNonReferenceType()->isScalarType() ||
        !capture(D, Counter, At)) {
      if (At.isInRegion() ||
          isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
        refuse(D.getBeginLoc(),
               "clang would not give '" + Counter.getName() +
                   "' its last value after this loop; name it in "
                   "'lastprivate' if the program reads that value, or else in "
                   "'private'");
      return;
    }
    // The host may use the counter for its next loop, or leave the function. So
    // a deferred region must not write the counter later.
    SmallVector<OMPClause *> Clauses(D.clauses());
    if (isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      llvm::erase_if(Clauses, llvm::IsaPred<OMPNowaitClause>);
    Clauses.push_back(makeLastprivate(D, Counter));
    setClauses(Context, D, Clauses);
  }

  /// Lets \p D reach \p Counter through the directives around it. Returns false
  /// if that is not possible.
  bool capture(OMPExecutableDirective &D, VarDecl &Counter, const Place &At) {
    if (captures(D, &Counter)) {
      addCapture(Context, D, &Counter, /*IsCapturedOutside=*/true);
      return true;
    }
    if (isa<OMPCapturedExprDecl>(Counter))
      return false;
    // The device has its own copy of a `declare target` variable.
    if (auto Kind =
            OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&Counter))
      return Kind != OMPDeclareTargetDeclAttr::MT_Link;

    SmallVector<OMPExecutableDirective *> Lacking = {&D};
    bool IsCaptured = false, IsReached = false;
    for (OMPExecutableDirective *Outer : llvm::reverse(At.Directives)) {
      IsReached = captures(*Outer, &Counter) || owns(*Outer, Counter);
      IsCaptured = IsReached && !isDeclaredIn(*Outer, Counter);
      if (IsReached)
        break;
      if (isa<CapturedStmt>(Outer->getAssociatedStmt()))
        Lacking.push_back(Outer);
    }
    if (!IsReached && Counter.hasLocalStorage() &&
        getScope(Counter) != At.Function->getBody()) {
      auto *Lambda = dyn_cast<CXXRecordDecl>(At.Function->getParent());
      IsCaptured =
          Lambda && llvm::any_of(Lambda->captures(), [&](auto &One) {
            return One.capturesVariable() && One.getCapturedVar() == &Counter;
          });
      if (!IsCaptured)
        return false;
    }
    // Outside of regions, a global variable needs no capture.
    while (
        !IsReached && !Counter.hasLocalStorage() && !Lacking.empty() &&
        !isOpenMPTargetExecutionDirective(Lacking.back()->getDirectiveKind()))
      Lacking.pop_back();
    for (OMPExecutableDirective *One : Lacking)
      addCapture(Context, *One, &Counter, IsCaptured || One != Lacking.back());
    return true;
  }

  OMPClause *makeLastprivate(OMPExecutableDirective &D,
                             VarDecl &Counter) const {
    SourceLocation Where = D.getBeginLoc();
    SyntaxBuilder Build(Context, Where);
    DeclContext *Owner = D.getInnermostCapturedStmt()->getCapturedDecl();
    auto MakeVariable = [&](StringRef Name) {
      return Build.name(
          Build.variable(Owner, Name, Counter.getType().getNonReferenceType()));
    };
    Expr *From = MakeVariable("from"), *To = MakeVariable("to");
    auto *Clause = OMPLastprivateClause::Create(
        Context, Where, Where, Where, Build.name(&Counter), From, To,
        Build.assign(To, From), OMPC_LASTPRIVATE_unknown, {}, {}, nullptr,
        nullptr);
    Clause->setPrivateCopies(MakeVariable(Counter.getName()));
    return Clause;
  }

  /// The counters that the host's pass has found to be read.
  std::set<std::string> ReadOnHost;
  /// Tells apart the directives that one macro expands to.
  llvm::StringMap<unsigned> Occurrences;
};

} // namespace

std::unique_ptr<Mend> createLoopCounters(CompilerInstance &Compiler) {
  return std::make_unique<LoopCounters>(Compiler);
}

} // namespace offload::frontend
