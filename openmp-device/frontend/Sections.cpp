//===- Sections.cpp - Takes list items and array sections apart -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sections.h"

#include "clang/AST/ExprOpenMP.h"

namespace offload::frontend {

SmallVector<ArraySectionExpr *> getDimensions(Expr *Item) {
  SmallVector<ArraySectionExpr *> All;
  while (auto *One = dyn_cast<ArraySectionExpr>(Item->IgnoreParenImpCasts())) {
    All.insert(All.begin(), One);
    Item = One->getBase();
  }
  return All;
}

Expr *getExtent(ASTContext &Context, QualType Array, SourceLocation Where) {
  SyntaxBuilder Build(Context, Where);
  if (const ConstantArrayType *Fixed = Context.getAsConstantArrayType(Array))
    return Build.number(Fixed->getSExtSize());
  // The rows of a variable-length array may be empty.
  Expr *Bytes = Build.sizeOf(Context.getAsArrayType(Array)->getElementType());
  Expr *IsEmpty =
      Build.unary(UO_LNot, Bytes, Context.getLogicalOperationType());
  return Build.compute(Build.sizeOf(Array), BO_Div,
                       Build.compute(Bytes, BO_Add, IsEmpty));
}

SectionBounds::SectionBounds(ASTContext &Context, ArraySectionExpr &Section)
    : Whole(ArraySectionExpr::getBaseOriginalType(Section.getBase())),
      Element(Whole->isPointerType()
                  ? Whole->getPointeeType()
                  : Context.getAsArrayType(Whole)->getElementType()),
      First(Section.getLowerBound()), Step(Section.getStride()) {
  SyntaxBuilder Build(Context, Section.getExprLoc());
  First = First ? First : Build.number(0);
  Step = Step ? Step : Build.number(1);
  Count = Section.getColonLocFirst().isValid() ? Section.getLength()
                                               : Build.number(1);
  if (Count || Whole->isPointerType() || Whole->isIncompleteType())
    return;
  Expr *Rest = Build.compute(getExtent(Context, Whole, Section.getExprLoc()),
                             BO_Sub, First);
  Expr *RoundUp = Build.compute(Step, BO_Sub, Build.number(1));
  Count = Build.compute(Build.compute(Rest, BO_Add, RoundUp), BO_Div, Step);
}

ItemBase findBase(Expr *Item) {
  ItemBase Base;
  for (Expr *E = Item->IgnoreParens();; E = E->IgnoreParens()) {
    if (auto *Cast = dyn_cast<CastExpr>(E)) {
      E = Cast->getSubExpr();
      if (Cast->getCastKind() == CK_LValueToRValue) {
        Base.Pointer = E;
        return Base;
      }
    } else if (auto *Section = dyn_cast<ArraySectionExpr>(E)) {
      E = Section->getBase();
    } else if (auto *Shape = dyn_cast<OMPArrayShapingExpr>(E)) {
      E = Shape->getBase();
    } else if (auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      E = Element->getBase();
    } else if (auto *Unary = dyn_cast<UnaryOperator>(E)) {
      E = Unary->getSubExpr();
    } else if (auto *Sum = dyn_cast<BinaryOperator>(E)) {
      E = Sum->getLHS()->getType()->isPointerType() ? Sum->getLHS()
                                                    : Sum->getRHS();
    } else if (auto *Member = dyn_cast<MemberExpr>(E);
               Member &&
               !Member->getMemberDecl()->getType()->isReferenceType()) {
      Base.Struct = E = Member->getBase();
    } else {
      Base.Object = E;
      return Base;
    }
  }
}

} // namespace offload::frontend
