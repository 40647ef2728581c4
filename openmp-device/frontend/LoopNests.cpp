//===- LoopNests.cpp - Last values of non-rectangular loop nests ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang runs such a nest as the rectangle around it, and skips the holes: the
// positions at which the condition of an inner loop is false. It takes all last
// values from the rectangle's last position, which is often a hole, and it
// counts the holes as iterations in the values of `linear` variables.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SyntaxBuilder.h"

#include <functional>

namespace offload::frontend {
namespace {

/// Builds code that walks over the positions of a nest. A row is a run of
/// positions that differ only in the innermost loop with holes, and in the
/// loops inside it. The holes of a row are at its end, so a walk can take steps
/// that double for as long as they stay on one side of that border.
class HoleSkipper {
public:
  HoleSkipper(ASTContext &Context, OMPLoopDirective &D)
      : Context(Context), Build(Context, D.getBeginLoc()), D(D),
        Position(D.getIterationVariable()) {}

  /// Adds a variable that each thread declares before the loop.
  Expr *addVariable(QualType Type, Expr *Value = nullptr) {
    VarDecl *New = Build.variable(getVariable(Position)->getDeclContext(),
                                  "nest", Type, Value);
    Declarations.push_back(Build.declare(New));
    return Build.name(New);
  }

  /// Moves clang's iteration variable back from \p Last, until the outer
  /// \p Depth loops have an iteration there, and sets their counters.
  Stmt *search(Expr *Last, unsigned Depth) {
    Expr *Step = addVariable(Context.LongTy);
    Expr *Before = addVariable(Position->getType());
    Expr *Number = Build.convert(Position, Context.LongTy);
    SmallVector<Stmt *> Try = {Build.assign(Before, Position)};
    Expr *Stays = both(both(Build.test(Number, BO_GE, Step),
                            Build.comma(moveBack(Step), isHole(Depth))),
                       isInSameRow(Depth, Try));
    Try.push_back(Build.branch(
        Stays, Build.assign(Step, Build.compute(Step, BO_Add, Step)),
        Build.block({Build.assign(Position, Before), moveBack(Build.number(1)),
                     Build.assign(Step, Build.number(1))})));
    Expr *CanMove = Build.test(Number, BO_GT, Build.number(0));
    return Build.block(
        {Build.assign(Position, Last), Build.assign(Step, Build.number(1)),
         Build.loop(both(isHole(Depth), CanMove), Build.block(Try))});
  }

  /// Runs \p Statement with clang's iteration variable set to the number of
  /// iterations before the current position. Each thread goes on counting from
  /// its previous position.
  Expr *withIterationNumber(Stmt *Statement) {
    unsigned Depth = D.getLoopsNumber();
    Expr *Zero = Build.number(0), *One = Build.number(1);
    // `Count` of the positions below `Seen` are iterations.
    Expr *Seen = addVariable(Context.LongTy, Zero);
    Expr *Count = addVariable(Context.LongTy, Zero);
    Expr *Goal = addVariable(Context.LongTy);
    Expr *Step = addVariable(Context.LongTy);
    Expr *Skips = addVariable(Context.LongTy);
    auto IsHoleAt = [&](Expr *Where) {
      return Build.convert(
          Build.comma(Build.assign(Position, Where), isHole(Depth)),
          Context.LongTy);
    };
    auto Add = [&](Expr *Sum, Expr *Amount) {
      return Build.assign(Sum, Build.compute(Sum, BO_Add, Amount));
    };
    SmallVector<Stmt *> Try = {Build.assign(Skips, IsHoleAt(Seen))};
    Expr *Far = Build.compute(Build.compute(Seen, BO_Add, Step), BO_Sub, One);
    Expr *IsUniform = both(both(Build.test(Far, BO_LT, Goal),
                                Build.test(IsHoleAt(Far), BO_EQ, Skips)),
                           isInSameRow(Depth, Try));
    Try.push_back(Build.branch(
        Build.test(Build.test(Step, BO_EQ, One), BO_LOr, IsUniform),
        Build.block(
            {Add(Count, Build.compute(Step, BO_Mul,
                                      Build.compute(One, BO_Sub, Skips))),
             Add(Seen, Step), Add(Step, Step)}),
        Build.assign(Step, One)));
    return Build.run(
        {Build.assign(Goal, Position), Build.assign(Step, One),
         // A nonmonotonic schedule may go back.
         Build.branch(Build.test(Goal, BO_LT, Seen),
                      Build.block({Build.assign(Seen, Zero),
                                   Build.assign(Count, Zero)})),
         Build.loop(Build.test(Seen, BO_LT, Goal), Build.block(Try)),
         Build.assign(Position, Count), Statement, IsHoleAt(Goal)});
  }

  SmallVector<Stmt *> Declarations;

private:
  Expr *both(Expr *A, Expr *B) const { return Build.test(A, BO_LAnd, B); }

  Expr *moveBack(Expr *Step) const {
    return Build.assign(Position, Build.compute(Position, BO_Sub, Step));
  }

  /// Adds statements that remember the current row to \p Before, and returns a
  /// test of whether the counters are in that row.
  Expr *isInSameRow(unsigned Depth, SmallVectorImpl<Stmt *> &Before) {
    Expr *Same = Build.test(Build.number(0), BO_EQ, Build.number(0));
    for (Expr *Counter : D.counters().take_front(getDeepestDependent(Depth))) {
      // C++ iterators have no plain comparison, so the steps stay at 1.
      if (!Counter->getType()->isScalarType())
        return Build.test(Build.number(0), BO_NE, Build.number(0));
      Expr *Now = getPrivateName(Counter);
      Expr *Row = addVariable(Counter->getType().getUnqualifiedType());
      Before.push_back(Build.assign(Row, Now));
      Same = both(Same, Build.test(Row, BO_EQ, Now));
    }
    return Same;
  }

  /// Whether the current position is a hole. Also sets the counters.
  Expr *isHole(unsigned Depth) const {
    assert(Depth <= D.getLoopsNumber() && "the loops are in the nest");
    Expr *Runs = Build.test(Build.number(0), BO_EQ, Build.number(0));
    for (Expr *Condition : D.finals_conditions().take_front(Depth))
      if (Condition)
        Runs = both(Runs, Condition);
    Expr *Hole = Build.unary(UO_LNot, Runs, Context.getLogicalOperationType());
    for (Expr *Update : llvm::reverse(D.updates().take_front(Depth)))
      Hole = Build.comma(Update, Hole);
    return Hole;
  }

  /// The index of the innermost loop with holes among the outer \p Depth, or 0.
  unsigned getDeepestDependent(unsigned Depth) const {
    for (unsigned Loop = Depth; Loop-- > 0;)
      if (D.finals_conditions()[Loop])
        return Loop;
    return 0;
  }

  /// Names the private copy of \p Counter. If the counter is a global, clang
  /// finds the copy only through a name that is marked as captured.
  Expr *getPrivateName(Expr *Counter) const {
    return new (Context)
        DeclRefExpr(Context, getVariable(Counter), true, Counter->getType(),
                    VK_LValue, Counter->getExprLoc());
  }

  ASTContext &Context;
  SyntaxBuilder Build;
  OMPLoopDirective &D;
  Expr *Position;
};

class LoopNests final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &Directive,
                      const Place &) override {
    auto *D = dyn_cast<OMPLoopDirective>(&Directive);
    if (!D || llvm::none_of(D->finals_conditions(), std::identity()))
      return;

    SyntaxBuilder Build(Context, D->getBeginLoc());
    HoleSkipper Skipper(Context, *D);
    Expr *Position = D->getIterationVariable();
    Expr *Last = Skipper.addVariable(Position->getType());
    SmallVector<Stmt *> Setup = {Build.assign(Last, D->getLastIteration())};
    bool Changed = mendCounters(*D, Skipper, Last);
    bool HasLinear = mendLinear(*D, Skipper);
    if (HasLinear || hasOtherLastValues(*D)) {
      Changed = true;
      // clang declares the iteration variable too, but maybe only after this
      // code. It ignores the second declaration.
      Setup.push_back(Build.declare(getVariable(Position)));
      Setup.push_back(Skipper.search(Last, D->getLoopsNumber()));
      Setup.push_back(endAtPosition(*D, Skipper));
    }
    if (!Changed)
      return;

    SmallVector<Stmt *> All;
    if (auto *Several = dyn_cast_if_present<CompoundStmt>(D->getPreInits()))
      llvm::append_range(All, Several->body());
    else if (D->getPreInits())
      All.push_back(D->getPreInits());
    All.append(Skipper.Declarations);
    All.append(Setup);
    setPreInits(*D, Build.block(All));
  }

private:
  /// Returns whether there are `linear` variables other than the counters.
  static bool mendLinear(OMPLoopDirective &D, HoleSkipper &Skipper) {
    bool Found = false;
    for (OMPClause *Clause : D.clauses())
      if (auto *Linear = dyn_cast<OMPLinearClause>(Clause))
        for (auto [Item, Update] :
             llvm::zip(Linear->varlist(), Linear->updates()))
          if (!isCounter(D, getVariable(Item))) {
            Update = Skipper.withIterationNumber(Update);
            Found = true;
          }
    return Found;
  }

  static bool hasOtherLastValues(OMPLoopDirective &D) {
    for (auto *Clause : D.getClausesOfKind<OMPLastprivateClause>())
      for (const Expr *Item : Clause->varlist())
        if (!isCounter(D, getVariable(Item)))
          return true;
    return false;
  }

  /// Gives each counter the value that the last run of its own loop leaves in
  /// it. Returns whether any counter needed that.
  bool mendCounters(OMPLoopDirective &D, HoleSkipper &Skipper, Expr *Last) {
    SyntaxBuilder Build(Context, D.getBeginLoc());
    bool Changed = false;
    auto MendOne = [&](unsigned Depth, Stmt *Loop) {
      auto *For = dyn_cast<ForStmt>(Loop);
      if (!For || isa<DeclStmt>(For->getInit()) ||
          !D.finals_conditions()[Depth])
        return false;
      setFinal(D, Depth,
               Build.run({Skipper.search(Last, Depth), D.inits()[Depth],
                          Build.loop(For->getCond(), For->getInc())}));
      Changed = true;
      return false;
    };
    if (isOpenMPSimdDirective(D.getDirectiveKind()) ||
        D.hasClausesOfKind<OMPLastprivateClause>())
      OMPLoopBasedDirective::doForAllLoops(D.getRawStmt(),
                                           /*TryImperfectlyNestedLoops=*/true,
                                           D.getLoopsNumber(), MendOne);
    return Changed;
  }

  /// Makes the current position the last of the loop.
  Stmt *endAtPosition(OMPLoopDirective &D, HoleSkipper &Skipper) {
    SyntaxBuilder Build(Context, D.getBeginLoc());
    Expr *Position = D.getIterationVariable();
    Expr *Limit = D.getLastIteration()->IgnoreImpCasts();
    if (getVariable(Limit))
      return Build.assign(Limit, Position);

    // With constant bounds, the limit is the expression `Product - 1`. All of
    // clang's helper expressions share the product's node, which becomes `End +
    // 1`.
    auto *Product = cast<BinaryOperator>(
        cast<BinaryOperator>(Limit)->getLHS()->IgnoreParenImpCasts());
    auto Constant = [&](int64_t Value) {
      return Build.convert(Build.number(Value), Product->getType());
    };
    Expr *End = Skipper.addVariable(
        Product->getType(),
        Constant(Limit->EvaluateKnownConstInt(Context).getExtValue()));
    Product->setLHS(Build.load(End));
    Product->setOpcode(BO_Add);
    Product->setRHS(Constant(1));
    return Build.assign(End, Position);
  }
};

} // namespace

std::unique_ptr<Mend> createLoopNests(CompilerInstance &Compiler) {
  return std::make_unique<LoopNests>(Compiler);
}

} // namespace offload::frontend
