//===- Iterators.cpp - Iterators in map, to and from clauses --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang accepts the modifier but generates no loop for it, so one value of the
// iterator stands for all. A directive that has no body and only that clause
// gets the loops around it.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SyntaxBuilder.h"

#include "clang/AST/ExprOpenMP.h"

namespace offload::frontend {
namespace {

class Iterators final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    for (OMPClause *Clause : D.clauses())
      if (auto *Map = dyn_cast<OMPMapClause>(Clause))
        iterate(D, *Map, At);
      else if (auto *To = dyn_cast<OMPToClause>(Clause))
        iterate(D, *To, At);
      else if (auto *From = dyn_cast<OMPFromClause>(Clause))
        iterate(D, *From, At);
  }

private:
  template <class Kind>
  void iterate(OMPExecutableDirective &D, Kind &Clause, const Place &At) {
    Expr *Modifier = Clause.getIteratorModifier();
    if (OnDevice || !Modifier)
      return;
    Stmt **Slot = At.Function ? findSlot(At.Function->getBody(), D) : nullptr;
    if (!Slot || !D.isStandaloneDirective() ||
        llvm::count_if(
            D.clauses(),
            llvm::IsaPred<OMPMapClause, OMPToClause, OMPFromClause>) != 1)
      return refuse(
          Clause.getBeginLoc(),
          "clang would apply this clause to one value of its iterator "
          "only; give it a 'target update', 'target enter data' or "
          "'target exit data' of its own");
    auto *Ranges = cast<OMPIteratorExpr>(Modifier->IgnoreParenImpCasts());
    SyntaxBuilder Build(Context, D.getBeginLoc());
    for (unsigned I = Ranges->numOfIterators(); I-- > 0;) {
      auto [Counter, Count, SetIterator, Advance] = Ranges->getHelper(I);
      Expr *Done = Build.name(Counter);
      Expr *Remains = Build.test(Build.convert(Done, Context.LongTy), BO_LT,
                                 Build.convert(Count, Context.LongTy));
      *Slot = Build.block(
          {Build.declare(Ranges->getIteratorDecl(I)), Build.declare(Counter),
           Build.assign(Done, Build.number(0)),
           Build.loop(Remains, Build.block({SetIterator, *Slot, Advance}))});
    }
    removeIterator(Clause);
  }

  /// Where the statement above \p Wanted points to it.
  static Stmt **findSlot(Stmt *Root, const Stmt &Wanted) {
    if (auto *Outer = dyn_cast_if_present<OMPExecutableDirective>(Root))
      Root = Outer->hasAssociatedStmt() ? Outer->getRawStmt() : nullptr;
    if (isa_and_present<OMPExecutableDirective>(Root))
      return findSlot(Root, Wanted);
    if (Root)
      for (Stmt *&Child : Root->children())
        if (Stmt **Slot = Child == &Wanted ? &Child : findSlot(Child, Wanted))
          return Slot;
    return nullptr;
  }
};

} // namespace

std::unique_ptr<Mend> createIterators(CompilerInstance &Compiler) {
  return std::make_unique<Iterators>(Compiler);
}

} // namespace offload::frontend
