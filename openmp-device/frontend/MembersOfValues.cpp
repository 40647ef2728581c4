//===- MembersOfValues.cpp - `f().x` in a target region -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang checks each member expression of a region as if it stood in a map
// clause. So it refuses a member of a call's result, of a cast or of a
// conditional. This mend holds that error back, and reports it only if it is
// about a real clause. clang does not look inside such an expression for what
// to map implicitly, so the mend does that too.
//
//===----------------------------------------------------------------------===//

#include "Clauses.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/DiagnosticSema.h"
#include "llvm/ADT/MapVector.h"

namespace offload::frontend {
namespace {

constexpr unsigned NotMappable =
    diag::err_omp_non_lvalue_in_map_or_motion_clauses;

/// The text of each error that is held back, by its location.
using HeldErrors = llvm::MapVector<SourceLocation, std::string>;

/// Passes all diagnostics on, except for NotMappable.
class ErrorHolder final : public DiagnosticConsumer {
public:
  ErrorHolder(DiagnosticsEngine &Engine, std::shared_ptr<HeldErrors> Held)
      : Next(*Engine.getClient()), Owner(Engine.takeClient()),
        Held(std::move(Held)) {
    NumWarnings = Next.getNumWarnings();
    NumErrors = Next.getNumErrors();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    // The notes after a diagnostic belong to it.
    if (Level != DiagnosticsEngine::Note)
      IsHolding = Info.getID() == NotMappable;
    if (!IsHolding) {
      DiagnosticConsumer::HandleDiagnostic(Level, Info);
      Next.HandleDiagnostic(Level, Info);
    } else if (Level != DiagnosticsEngine::Note) {
      SmallString<80> Text;
      Info.FormatDiagnostic(Text);
      Held->try_emplace(Info.getLocation(), Text.str());
    }
  }
  void BeginSourceFile(const LangOptions &Language,
                       const Preprocessor *PP) override {
    Next.BeginSourceFile(Language, PP);
  }
  void EndSourceFile() override { Next.EndSourceFile(); }
  void finish() override { Next.finish(); }

private:
  DiagnosticConsumer &Next;
  /// Null if the engine did not own `Next`.
  std::unique_ptr<DiagnosticConsumer> Owner;
  std::shared_ptr<HeldErrors> Held;
  bool IsHolding = false;
};

/// Collects what stands inside the member expressions that clang has refused.
struct RefusedMemberFinder final : DynamicRecursiveASTVisitor {
  explicit RefusedMemberFinder(const HeldErrors &Held) : Held(Held) {}

  bool TraverseMemberExpr(MemberExpr *E) override {
    bool IsRefused = Held.contains(E->getExprLoc());
    if (IsRefused)
      Refused.push_back(E->getExprLoc());
    else if (Depth && isa<CXXThisExpr>(E->getBase()->IgnoreParenImpCasts()))
      OwnMembers.push_back(E);
    Depth += IsRefused;
    TraverseStmt(E->getBase());
    Depth -= IsRefused;
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    if (Depth && getVariable(E))
      Variables.push_back(E);
    return true;
  }

  const HeldErrors &Held;
  /// How many refused expressions the traversal is in.
  unsigned Depth = 0;
  SmallVector<SourceLocation> Refused;
  SmallVector<MemberExpr *> OwnMembers;
  SmallVector<DeclRefExpr *> Variables;
};

class MembersOfValues final : public Mend {
public:
  explicit MembersOfValues(CompilerInstance &Compiler) : Mend(Compiler) {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    // A remark reaches the consumer, and does not fail the compilation.
    Engine.setSeverity(NotMappable, diag::Severity::Remark, {});
    Engine.setClient(new ErrorHolder(Engine, Held), /*ShouldOwnClient=*/true);
  }

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (Held->empty() ||
        !isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    RefusedMemberFinder Finder(*Held);
    Finder.TraverseStmt(D.getRawStmt());
    // The clauses of a combined construct may hold expressions of the region.
    for (OMPClause *Clause : D.clauses())
      if (!isa<OMPMapClause, OMPIsDevicePtrClause, OMPHasDeviceAddrClause>(
              Clause))
        for (Stmt *Part : Clause->children())
          Finder.TraverseStmt(Part);
    Harmless.insert_range(Finder.Refused);
    for (MemberExpr *Member : Finder.OwnMembers)
      if (auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
          Field && !Field->isBitField() && !mapsOwnMember(D, *Field))
        addClause(Context, D, makeMap(Context, Member, nullptr, Field));
    for (DeclRefExpr *Name : Finder.Variables)
      if (VarDecl *Variable = getVariable(Name);
          OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable) ==
              OMPDeclareTargetDeclAttr::MT_Link &&
          !D.getCapturedStmt(llvm::omp::OMPD_target)
               ->capturesVariable(Variable) &&
          !isMapBase(D, Variable))
        addClause(Context, D, makeMap(Context, Name, Variable, Variable));
  }

  void finish() override {
    for (const auto &[Where, Text] : *Held)
      if (!Harmless.contains(Where))
        refuse(Where, Text);
  }

private:
  /// Whether a clause maps \p Field of `this`, a part of it, or the whole
  /// object.
  static bool mapsOwnMember(OMPExecutableDirective &D, const FieldDecl &Field) {
    for (const auto *Clause : D.getClausesOfKind<OMPMapClause>())
      for (auto [Key, Parts, Mapper] : Clause->component_lists())
        if (const ValueDecl *Base = Parts.back().getAssociatedDeclaration();
            !Base || Base == &Field)
          return true;
    return false;
  }

  /// The diagnostics engine outlives the mend.
  std::shared_ptr<HeldErrors> Held = std::make_shared<HeldErrors>();
  llvm::DenseSet<SourceLocation> Harmless;
};

} // namespace

std::unique_ptr<Mend> createMembersOfValues(CompilerInstance &Compiler) {
  return std::make_unique<MembersOfValues>(Compiler);
}

} // namespace offload::frontend
