//===- Updates.cpp - target update of sections that are not contiguous ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang drops a step that is not a constant, takes some sections for contiguous
// that are not, scales bounds by the wrong dimension, and mixes up the items of
// one directive. So each item is restated as sections of bytes, from which
// clang writes exactly the rows of SectionABI.h.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SectionABI.h"
#include "SyntaxBuilder.h"

#include "clang/AST/ExprOpenMP.h"

namespace offload::frontend {
namespace {

using ItemPart = OMPClauseMappableExprCommon::MappableComponent;

/// The dimensions of \p Item, the outermost first. To clang, a subscript after
/// a section is a section too.
SmallVector<ArraySectionExpr *> getDimensions(Expr *Item) {
  SmallVector<ArraySectionExpr *> All;
  while (auto *One = dyn_cast<ArraySectionExpr>(Item->IgnoreParenImpCasts())) {
    All.insert(All.begin(), One);
    Item = One->getBase();
  }
  return All;
}

/// Restates one item as the list of parts that clang generates code from.
class RestatedItem {
public:
  RestatedItem(ASTContext &Context, Expr *Item)
      : Context(Context), Where(Item->getExprLoc()), Build(Context, Where),
        Byte(StringLiteral::Create(
            Context, "", StringLiteralKind::Ordinary, false,
            Context.getStringLiteralArrayType(Context.CharTy, 0), Where)) {
    Expr *Base =
        Build.convert(describe(Item->IgnoreParens()),
                      Context.getPointerType(Context.CharTy), CK_BitCast);
    // Messages print the first part, so it looks like the user's item.
    Parts.emplace_back(PseudoObjectExpr::Create(Context, Item, Byte, 0),
                       nullptr, true);
    for (auto [Offset, Count, Stride] : llvm::reverse(Rows))
      Parts.emplace_back(new (Context)
                             ArraySectionExpr(Byte, Offset, Count, Stride,
                                              Context.ArraySectionTy, VK_LValue,
                                              OK_Ordinary, Where, Where, Where),
                         nullptr, true);
    // A variable of its own keeps clang from grouping it with other items.
    Variable = Build.variable(Context.getTranslationUnitDecl(), "section",
                              Context.CharTy);
    Parts.emplace_back(Build.unary(UO_Deref, Base, Context.CharTy), Variable,
                       true);
  }

  ValueDecl *Variable;
  OMPClauseMappableExprCommon::MappableExprComponentList Parts;

private:
  struct Row {
    Expr *Offset, *Count, *Stride;
  };

  /// Fills in the rows, and returns the address that they start from.
  Expr *describe(Expr *Item) {
    startGroup();
    Expr *Base = nullptr;
    QualType Element = Item->getType();
    if (auto *Shape = dyn_cast<OMPArrayShapingExpr>(Item)) {
      Base = Shape->getBase();
      Element = Base->getType()->getPointeeType();
      Expr *Count = Build.number(1);
      for (Expr *Extent : Shape->getDimensions())
        Count = Build.compute(Count, BO_Mul, Extent);
      addDimension(Count, Build.sizeOf(Element));
    }
    for (ArraySectionExpr *Section : getDimensions(Item)) {
      QualType Whole =
          ArraySectionExpr::getBaseOriginalType(Section->getBase());
      if (!Base)
        Base = Section->getBase();
      else if (Whole->isPointerType())
        startGroup();
      Element = Whole->isPointerType()
                    ? Whole->getPointeeType()
                    : Context.getAsArrayType(Whole)->getElementType();
      addSection(*Section, Whole, Element);
    }
    // A mapper applies to the elements of an array, and not to its rows.
    while (const ArrayType *Array = Context.getAsArrayType(Element)) {
      addDimension(getExtent(Element, Array->getElementType()),
                   Build.sizeOf(Array->getElementType()));
      Element = Array->getElementType();
    }
    Rows.push_back({nullptr, Build.number(1), Build.sizeOf(Element)});
    return Base ? Base
                : Build.unary(UO_AddrOf, Item,
                              Context.getPointerType(Item->getType()));
  }

  void startGroup() {
    Group = Rows.size();
    Rows.push_back({Build.number(omptarget::ExactSection), Build.number(0),
                    Build.number(0)});
  }

  void addDimension(Expr *Count, Expr *Stride) {
    Rows[Group].Count = Build.number(int64_t(Rows.size() - Group));
    // clang would widen a negative `int` without its sign.
    Rows.push_back({nullptr, Build.convert(Count, Context.LongTy), Stride});
  }

  void addSection(ArraySectionExpr &Section, QualType Whole, QualType Element) {
    Expr *First = Section.getLowerBound(), *Step = Section.getStride();
    First = First ? First : Build.number(0);
    Step = Step ? Step : Build.number(1);
    Expr *Count = Section.getColonLocFirst().isValid() ? Section.getLength()
                                                       : Build.number(1);
    if (!Count) {
      Expr *Rest = Build.compute(getExtent(Whole, Element), BO_Sub, First);
      Expr *RoundUp = Build.compute(Step, BO_Sub, Build.number(1));
      Count = Build.compute(Build.compute(Rest, BO_Add, RoundUp), BO_Div, Step);
    }
    Expr *Bytes = Build.sizeOf(Element);
    Rows[Group].Stride = Build.compute(Rows[Group].Stride, BO_Add,
                                       Build.compute(First, BO_Mul, Bytes));
    addDimension(Count, Build.compute(Step, BO_Mul, Bytes));
  }

  Expr *getExtent(QualType Array, QualType Element) const {
    if (const ConstantArrayType *Fixed = Context.getAsConstantArrayType(Array))
      return Build.number(Fixed->getSExtSize());
    // The rows of a variable-length array may be empty.
    Expr *Bytes = Build.sizeOf(Element);
    Expr *IsEmpty =
        Build.unary(UO_LNot, Bytes, Context.getLogicalOperationType());
    return Build.compute(Build.sizeOf(Array), BO_Div,
                         Build.compute(Bytes, BO_Add, IsEmpty));
  }

  ASTContext &Context;
  SourceLocation Where;
  SyntaxBuilder Build;
  /// An array of one byte. As the base of each section, it keeps clang from
  /// scaling the strides.
  Expr *Byte;
  SmallVector<Row> Rows;
  /// The row that starts the current group of dimensions.
  size_t Group = 0;
};

class Updates final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (OnDevice || !isa<OMPTargetUpdateDirective>(D) ||
        !(hasGaps<OMPToClause>(D) || hasGaps<OMPFromClause>(D)))
      return;
    SmallVector<OMPClause *> Clauses;
    for (OMPClause *Clause : D.clauses())
      if (auto *To = dyn_cast<OMPToClause>(Clause))
        restate(*To, Clauses);
      else if (auto *From = dyn_cast<OMPFromClause>(Clause))
        restate(*From, Clauses);
      else
        Clauses.push_back(Clause);
    setClauses(Context, D, Clauses);
  }

private:
  /// Whether the elements of some item may have gaps between them.
  template <class Motion> static bool hasGaps(OMPExecutableDirective &D) {
    for (const Motion *Clause : D.getClausesOfKind<Motion>())
      for (const Expr *Item : Clause->varlist()) {
        auto Dimensions = getDimensions(const_cast<Expr *>(Item));
        if (Dimensions.size() > 1 ||
            (Dimensions.size() == 1 && Dimensions[0]->getStride()))
          return true;
      }
    return false;
  }

  /// Adds one clause for each item of \p Old.
  template <class Motion>
  void restate(Motion &Old, SmallVectorImpl<OMPClause *> &Clauses) {
    for (auto [Item, Mapper] : llvm::zip(Old.varlist(), Old.mapperlists())) {
      RestatedItem New(Context, Item);
      Clauses.push_back(Motion::Create(
          Context, {Old.getBeginLoc(), Old.getLParenLoc(), Old.getEndLoc()},
          Item, New.Variable, New.Parts, Mapper, Old.getIteratorModifier(),
          Old.getMotionModifiers(), Old.getMotionModifiersLoc(),
          Old.getMapperQualifierLoc(), Old.getMapperIdInfo()));
    }
  }
};

} // namespace

std::unique_ptr<Mend> createUpdates(CompilerInstance &Compiler) {
  return std::make_unique<Updates>(Compiler);
}

} // namespace offload::frontend
