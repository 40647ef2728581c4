//===- Iterators.cpp - Iterators in map, to and from clauses --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang accepts the modifier but generates no loop for it, so one value of the
// iterator stands for all. This mend puts the loops around a `target update`.
// For a map clause, loops before the directive list the items in an array,
// which a hint of MapHintABI.h passes to the runtime in place of the clause.
//
//===----------------------------------------------------------------------===//

#include "Captures.h"
#include "ClangInternals.h"
#include "Clauses.h"
#include "Sections.h"

#include "clang/AST/ExprOpenMP.h"

namespace offload::frontend {
namespace {

/// The iterators of \p Clause, or null.
template <class Kind> OMPIteratorExpr *getIterators(OMPClause *Clause) {
  auto *Typed = dyn_cast<Kind>(Clause);
  Expr *Modifier = Typed ? Typed->getIteratorModifier() : nullptr;
  return Modifier ? cast<OMPIteratorExpr>(Modifier->IgnoreParenImpCasts())
                  : nullptr;
}

class Iterators final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (OnDevice)
      return;
    if (isa<OMPTargetUpdateDirective>(D))
      repeatUpdate(D, At);
    else if (llvm::any_of(D.clauses(), getIterators<OMPMapClause>))
      listItems(D, At);
  }

  /// A mapper has no statements that could hold the loops.
  void visitMapper(OMPDeclareMapperDecl &Mapper) override {
    for (OMPClause *Clause : Mapper.clauselists())
      if (!OnDevice && getIterators<OMPMapClause>(Clause))
        refuse(Clause->getBeginLoc(),
               "clang generates no loop for an iterator in a mapper; put this "
               "clause on the constructs that map the type");
  }

private:
  void repeatUpdate(OMPExecutableDirective &D, const Place &At) const {
    for (OMPClause *Clause : D.clauses()) {
      OMPIteratorExpr *Ranges = getIterators<OMPToClause>(Clause);
      Ranges = Ranges ? Ranges : getIterators<OMPFromClause>(Clause);
      if (!Ranges)
        continue;
      // UpdateSyntax.cpp splits such a directive, unless it is an attribute.
      if (llvm::count_if(D.clauses(),
                         llvm::IsaPred<OMPToClause, OMPFromClause>) != 1)
        return refuse(Clause->getBeginLoc(),
                      "clang would apply this clause to one value of its "
                      "iterator only; give it a 'target update' of its own");
      SyntaxBuilder Build(Context, D.getBeginLoc());
      SmallVector<Stmt *> All;
      declareIterators(*Ranges, All);
      All.push_back(makeLoops(*Ranges, &D));
      replaceDirective(D, At, Build.block(All));
      removeIterator(*Clause);
    }
  }

  void listItems(OMPExecutableDirective &D, const Place &At) const {
    SmallVector<OMPClause *> Clauses;
    SmallVector<Stmt *> Before, After;
    SyntaxBuilder Build(Context, D.getBeginLoc());
    for (OMPClause *Clause : D.clauses()) {
      OMPIteratorExpr *Ranges = getIterators<OMPMapClause>(Clause);
      if (!Ranges) {
        Clauses.push_back(Clause);
        continue;
      }
      auto &Map = cast<OMPMapClause>(*Clause);
      declareIterators(*Ranges, Before);
      for (auto [Item, Mapper] : llvm::zip(Map.varlist(), Map.mapperlists())) {
        auto [List, Bytes] = fillList(Map, *Ranges, Item, At, Before);
        Clauses.push_back(makeHint(Context, D.getBeginLoc(),
                                   omptarget::hint::IteratedItems, List, Bytes,
                                   Item, Mapper));
        After.push_back(
            Build.call("free", Context.VoidTy,
                       Build.convert(List, Context.VoidPtrTy, CK_BitCast)));
      }
    }
    setClauses(Context, D, Clauses);
    Before.push_back(&D);
    Before.append(After);
    replaceDirective(D, At, Build.block(Before));
  }

  /// Adds code that allocates and fills an array of IteratedItems for \p Item.
  /// Returns the variables that hold its address and its size.
  std::pair<Expr *, Expr *> fillList(OMPMapClause &Map, OMPIteratorExpr &Ranges,
                                     Expr *Item, const Place &At,
                                     SmallVectorImpl<Stmt *> &Code) const {
    SyntaxBuilder Build(Context, Item->getExprLoc());
    auto Declare = [&](StringRef Name, Expr *Value) {
      VarDecl *New = Build.variable(At.Function, Name, Value->getType(), Value);
      Code.push_back(Build.declare(New));
      return Build.name(New);
    };
    Expr *Count = Build.number(1);
    for (unsigned I = 0; I < Ranges.numOfIterators(); ++I) {
      Expr *Turns = Build.convert(Ranges.getHelper(I).Upper, Context.LongTy);
      Expr *Runs = Build.test(Turns, BO_GT, Build.number(0));
      Count = Build.compute(Count, BO_Mul, Build.compute(Turns, BO_Mul, Runs));
    }
    Expr *Bytes = Declare(
        "bytes",
        Build.compute(Build.compute(Count, BO_Add, Build.number(1)), BO_Mul,
                      Build.number(sizeof(omptarget::IteratedItem))));
    QualType Words = Context.getPointerType(Context.LongTy);
    Expr *List = Declare(
        "list", Build.convert(Build.call("malloc", Context.VoidPtrTy, Bytes),
                              Words, CK_BitCast));
    Expr *Next = Declare("next", Build.load(List));
    auto Append = [&](ArrayRef<Expr *> Members) {
      assert(Members.size() * sizeof(int64_t) ==
                 sizeof(omptarget::IteratedItem) &&
             "each member is written");
      SmallVector<Stmt *> Stores;
      for (Expr *Value : Members)
        Stores.push_back(Build.assign(
            Build.unary(UO_Deref, Build.unary(UO_PostInc, Next, Words),
                        Context.LongTy),
            Value));
      return Build.block(Stores);
    };
    Expr *Zero = Build.number(0);
    Code.push_back(
        Append({Zero, Zero, Zero, Build.number(getMapType(Map)), Zero}));
    Code.push_back(makeLoops(Ranges, Append(describe(Item))));
    return {List, Bytes};
  }

  /// The members of the IteratedItem for \p Item, as integers.
  SmallVector<Expr *> describe(Expr *Item) const {
    SyntaxBuilder Build(Context, Item->getExprLoc());
    auto ToNumber = [&](Expr *Pointer) {
      return Build.convert(Pointer, Context.LongTy, CK_PointerToIntegral);
    };
    Item = Item->IgnoreParens();
    Expr *Begin = nullptr, *Count = Build.number(1);
    QualType Element = Item->getType();
    if (auto *Shape = dyn_cast<OMPArrayShapingExpr>(Item)) {
      Begin = ToNumber(Shape->getBase());
      Element = Shape->getBase()->getType()->getPointeeType();
      for (Expr *Extent : Shape->getDimensions())
        Count = Build.compute(Count, BO_Mul, Extent);
    }
    // clang has checked that the section is contiguous.
    for (ArraySectionExpr *Section : getDimensions(Item)) {
      SectionBounds Bounds(Context, *Section);
      Element = Bounds.Element;
      Begin = Build.compute(
          Begin ? Begin : ToNumber(Section->getBase()), BO_Add,
          Build.compute(Bounds.First, BO_Mul, Build.sizeOf(Element)));
      Count = Build.compute(Count, BO_Mul,
                            Bounds.Count ? Bounds.Count : Build.number(0));
    }
    ItemBase Base = findBase(Item);
    Expr *Start = Base.Pointer               ? Base.Pointer
                  : Base.Object->isPRValue() ? Base.Object
                                             : Build.address(Base.Object);
    return {Base.Pointer ? ToNumber(Build.address(Base.Pointer))
                         : Build.number(0),
            ToNumber(Start), Begin ? Begin : ToNumber(Build.address(Item)),
            Build.compute(Count, BO_Mul, Build.sizeOf(Element)),
            Build.number(Base.Object && Base.Object->getType()->isArrayType())};
  }

  static int64_t getMapType(const OMPMapClause &Map) {
    using enum llvm::omp::OpenMPOffloadMappingFlags;
    OpenMPMapClauseKind Kind = Map.getMapType();
    auto Has = [&](OpenMPMapModifierKind Modifier) {
      return llvm::is_contained(Map.getMapTypeModifiers(), Modifier);
    };
    std::pair<bool, llvm::omp::OpenMPOffloadMappingFlags> Flags[] = {
        {Kind == OMPC_MAP_to || Kind == OMPC_MAP_tofrom, OMP_MAP_TO},
        {Kind == OMPC_MAP_from || Kind == OMPC_MAP_tofrom, OMP_MAP_FROM},
        {Kind == OMPC_MAP_delete, OMP_MAP_DELETE},
        {Has(OMPC_MAP_MODIFIER_always), OMP_MAP_ALWAYS},
        {Has(OMPC_MAP_MODIFIER_close), OMP_MAP_CLOSE},
        {Has(OMPC_MAP_MODIFIER_present), OMP_MAP_PRESENT},
        {Has(OMPC_MAP_MODIFIER_ompx_hold), OMP_MAP_OMPX_HOLD}};
    int64_t Type = 0;
    for (auto [Applies, Flag] : Flags)
      Type |= Applies ? llvm::to_underlying(Flag) : 0;
    return Type;
  }

  void declareIterators(OMPIteratorExpr &Ranges,
                        SmallVectorImpl<Stmt *> &Code) const {
    SyntaxBuilder Build(Context, Ranges.getBeginLoc());
    for (unsigned I = 0; I < Ranges.numOfIterators(); ++I)
      Code.append({Build.declare(Ranges.getIteratorDecl(I)),
                   Build.declare(Ranges.getHelper(I).CounterVD)});
  }

  /// Runs \p Body for each combination of the iterators' values.
  Stmt *makeLoops(OMPIteratorExpr &Ranges, Stmt *Body) const {
    SyntaxBuilder Build(Context, Ranges.getBeginLoc());
    for (unsigned I = Ranges.numOfIterators(); I-- > 0;) {
      auto [Counter, Count, SetIterator, Advance] = Ranges.getHelper(I);
      Expr *Done = Build.name(Counter);
      Expr *Remains = Build.test(Build.convert(Done, Context.LongTy), BO_LT,
                                 Build.convert(Count, Context.LongTy));
      Body = Build.block(
          {Build.assign(Done, Build.number(0)),
           Build.loop(Remains, Build.block({SetIterator, Body, Advance}))});
    }
    return Body;
  }
};

} // namespace

std::unique_ptr<Mend> createIterators(CompilerInstance &Compiler) {
  return std::make_unique<Iterators>(Compiler);
}

} // namespace offload::frontend
