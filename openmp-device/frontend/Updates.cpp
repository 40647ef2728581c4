//===- Updates.cpp - target update of sections that are not contiguous ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang drops a step that is not a constant, takes some sections for contiguous
// that are not, scales bounds by the wrong dimension, and mixes up the items of
// one directive. This mend restates each item as sections of bytes, from which
// clang writes exactly the rows of SectionABI.h.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "SectionABI.h"
#include "Sections.h"

#include "clang/AST/ExprOpenMP.h"
#include "clang/Basic/DiagnosticSema.h"

namespace offload::frontend {
namespace {

using ItemPart = OMPClauseMappableExprCommon::MappableComponent;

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
    // The runtime's messages print the first part, so that part must print as
    // the user's item.
    Parts.emplace_back(PseudoObjectExpr::Create(Context, Item, Byte, 0),
                       nullptr, true);
    for (auto [Offset, Count, Stride] : llvm::reverse(Rows))
      Parts.emplace_back(new (Context)
                             ArraySectionExpr(Byte, Offset, Count, Stride,
                                              Context.ArraySectionTy, VK_LValue,
                                              OK_Ordinary, Where, Where, Where),
                         nullptr, true);
    Variable = Build.placeholder("section");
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
      SectionBounds Bounds(Context, *Section);
      if (!Base)
        Base = Section->getBase();
      else if (Bounds.Whole->isPointerType())
        startGroup();
      Element = Bounds.Element;
      addSection(Bounds);
    }
    // A mapper applies to the elements of an array, and not to its rows.
    while (const ArrayType *Array = Context.getAsArrayType(Element)) {
      addDimension(getExtent(Context, Element, Where),
                   Build.sizeOf(Array->getElementType()));
      Element = Array->getElementType();
    }
    Rows.push_back({nullptr, Build.number(1), Build.sizeOf(Element)});
    return Base ? Base : Build.address(Item);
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

  void addSection(const SectionBounds &Bounds) {
    assert(Bounds.Count && "a section without a length is refused");
    Expr *Bytes = Build.sizeOf(Bounds.Element);
    Rows[Group].Stride = Build.compute(
        Rows[Group].Stride, BO_Add, Build.compute(Bounds.First, BO_Mul, Bytes));
    addDimension(Bounds.Count, Build.compute(Bounds.Step, BO_Mul, Bytes));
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
  explicit Updates(CompilerInstance &Compiler) : Mend(Compiler) {
    // clang refuses `M[:][1]`, although the array's type gives the length.
    Compiler.getDiagnostics().setSeverity(
        diag::err_array_section_does_not_specify_length,
        diag::Severity::Ignored, {});
  }

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (OnDevice || !isa<OMPTargetUpdateDirective>(D) ||
        !checkLengths<OMPToClause>(D) || !checkLengths<OMPFromClause>(D) ||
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
  template <class Motion> bool checkLengths(OMPExecutableDirective &D) const {
    for (const Motion *Clause : D.getClausesOfKind<Motion>())
      for (const Expr *Item : Clause->varlist())
        for (ArraySectionExpr *One : getDimensions(const_cast<Expr *>(Item)))
          if (!SectionBounds(Context, *One).Count) {
            refuse(One->getColonLocFirst(),
                   "the size of this array is not known; give the section a "
                   "length");
            return false;
          }
    return true;
  }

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
