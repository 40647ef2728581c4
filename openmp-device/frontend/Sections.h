//===- Sections.h - Takes list items and array sections apart ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_SECTIONS_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_SECTIONS_H

#include "SyntaxBuilder.h"

namespace offload::frontend {

/// The dimensions of \p Item, the outermost first. To clang, a subscript after
/// a section is a section too.
SmallVector<ArraySectionExpr *> getDimensions(Expr *Item);

/// One dimension of an array section, with the defaults filled in.
struct SectionBounds {
  SectionBounds(ASTContext &Context, ArraySectionExpr &Section);

  /// The array or pointer that the section is taken from, and its elements.
  QualType Whole, Element;
  Expr *First, *Step;
  /// Null if the section has no length, and `Whole` has no size.
  Expr *Count;
};

/// The number of elements of \p Array, whose size may be variable.
Expr *getExtent(ASTContext &Context, QualType Array, SourceLocation Where);

/// Where the storage of a list item is reached from.
struct ItemBase {
  /// The lvalue of the last pointer on the way to the item, which OpenMP calls
  /// its base pointer; or null.
  Expr *Pointer = nullptr;
  /// Without such a pointer: the variable, `this`, or a reference member.
  Expr *Object = nullptr;
  /// The outermost struct that has the item as a part, as an lvalue or as the
  /// value of a pointer; or null.
  Expr *Struct = nullptr;
};
ItemBase findBase(Expr *Item);

} // namespace offload::frontend

#endif
