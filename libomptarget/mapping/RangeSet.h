//===- RangeSet.h - A set of host addresses ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_RANGESET_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_RANGESET_H

#include "Range.h"

#include "llvm/ADT/SmallVector.h"

namespace omptarget {

/// The union of ranges that are added in any order, and then sorted once for
/// many queries. llvm::AddressRanges would take quadratic time for that.
class RangeSet {
public:
  void add(Range New) {
    if (Ranges.empty() || !Ranges.back().contains(New))
      Ranges.push_back(New);
    IsSorted = false;
  }
  void clear() { Ranges.clear(); }
  /// Prepares for queries. It does nothing unless a range has been added.
  void sort();
  bool overlaps(Range Query) const;
  bool contains(Range Query) const;

private:
  /// Returns the first range that ends after \p Address, or null.
  const Range *findAfter(const char *Address) const;

  llvm::SmallVector<Range, 40> Ranges;
  /// Whether the ranges are in ascending order, with gaps between them.
  bool IsSorted = true;
};

} // namespace omptarget

#endif
