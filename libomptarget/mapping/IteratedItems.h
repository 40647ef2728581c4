//===- IteratedItems.h - Map clauses with an iterator -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_ITERATEDITEMS_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_ITERATEDITEMS_H

#include "MapList.h"

#include "llvm/ADT/MapVector.h"

namespace omptarget {

/// Expands the hints that stand for a construct's map clauses with an iterator;
/// see MapHintABI.h.
class IteratedItems {
public:
  explicit IteratedItems(MapList &Items) : Items(Items) {}

  /// Replaces the last item, a hint, with the items that it lists. Calls
  /// \p Added whenever one that has storage has become the last.
  void expand(llvm::function_ref<void()> Added);
  /// Device code reaches all parts of an array or a struct from one address. So
  /// this puts an item before all others that spans the parts of each.
  void finish();

private:
  struct Parts {
    MapItem Span;
    bool IsArray;
    bool AreSeveral = false;
  };

  MapList &Items;
  llvm::SmallMapVector<char *, Parts, 1> ByBase;
};

} // namespace omptarget

#endif
