//===- WholeObjects.cpp - A region in a member function maps *this --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP maps all of `*this` for such a region. Once the region names a member,
// clang maps only the members that it names, and no bit-field. So a member
// function that the region calls reads garbage. This mend adds a hint, for
// which the runtime maps the rest of the object.
//
//===----------------------------------------------------------------------===//

#include "Clauses.h"
#include "Sections.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

/// The members that lead from `this` to a part of the object.
using MemberPath = SmallVector<const ValueDecl *, 2>;

/// Looks for a use of `this` that may reach beyond the parts in `Mapped`. The
/// traversal returns false if there is one.
struct UnmappedPartFinder final : DynamicRecursiveASTVisitor {
  bool TraverseMemberExpr(MemberExpr *E) override {
    MemberPath Path;
    Expr *Base = E;
    while (auto *Member = dyn_cast<MemberExpr>(Base)) {
      Path.insert(Path.begin(), Member->getMemberDecl());
      Base = Member->getBase()->IgnoreParenImpCasts();
    }
    auto IsPrefix = [&](ArrayRef<const ValueDecl *> Part) {
      return ArrayRef(Path).take_front(Part.size()) == Part;
    };
    return (isa<CXXThisExpr>(Base) && llvm::any_of(Mapped, IsPrefix)) ||
           TraverseStmt(Base);
  }
  bool VisitCXXThisExpr(CXXThisExpr *E) override {
    Found = E;
    return false;
  }
  /// The captures of a nested construct use nothing.
  bool TraverseCapturedStmt(CapturedStmt *Region) override {
    return TraverseStmt(Region->getCapturedStmt());
  }

  SmallVector<MemberPath> Mapped;
  CXXThisExpr *Found = nullptr;
};

class WholeObjects final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (OnDevice || !isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    UnmappedPartFinder Finder;
    bool MapsMembers = false;
    for (const auto *Clause : D.getClausesOfKind<OMPMapClause>())
      for (auto [Key, Parts, Mapper] : Clause->component_lists()) {
        Expr *Root = Parts.back().getAssociatedExpression();
        // The program maps `this[:1]` itself.
        if (isa<CXXThisExpr>(Root))
          return;
        auto *Member = dyn_cast<MemberExpr>(Root);
        if (!Member ||
            !isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
          continue;
        MemberPath &Path = Finder.Mapped.emplace_back();
        for (const auto &Part : llvm::reverse(Parts)) {
          if (!isa<MemberExpr>(Part.getAssociatedExpression()))
            break;
          Path.push_back(Part.getAssociatedDeclaration());
        }
        MapsMembers |=
            !findBase(Parts.front().getAssociatedExpression()).Pointer;
      }
    // Without a member's item, clang maps the whole object.
    if (!MapsMembers || Finder.TraverseStmt(D.getRawStmt()))
      return;
    SyntaxBuilder Build(Context, D.getBeginLoc());
    addClause(
        Context, D,
        makeHint(Context, D.getBeginLoc(), omptarget::hint::Object,
                 Finder.Found,
                 Build.sizeOf(Finder.Found->getType()->getPointeeType())));
  }
};

} // namespace

std::unique_ptr<Mend> createWholeObjects(CompilerInstance &Compiler) {
  return std::make_unique<WholeObjects>(Compiler);
}

} // namespace offload::frontend
