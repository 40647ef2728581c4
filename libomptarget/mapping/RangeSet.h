//===- RangeSet.h - A set of host addresses ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_RANGESET_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_RANGESET_H

#include "Range.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace omptarget {

/// Ranges that are added in any order, and sorted once before they are queried.
/// llvm::AddressRanges would take quadratic time for that.
class RangeSet {
public:
  void add(Range New) {
    if (Ranges.empty() || !Ranges.back().contains(New))
      Ranges.push_back(New);
  }
  void sort() {
    std::ranges::sort(Ranges, {}, &Range::Begin);
    for (Range Next : std::exchange(Ranges, {}))
      if (Ranges.empty() || Ranges.back().End < Next.Begin)
        Ranges.push_back(Next);
      else
        Ranges.back().End = std::max(Ranges.back().End, Next.End);
  }
  bool overlaps(Range Other) const {
    const Range *Next = llvm::partition_point(
        Ranges, [&](Range One) { return One.End <= Other.Begin; });
    return Next != Ranges.end() && Next->overlaps(Other);
  }

private:
  llvm::SmallVector<Range, 4> Ranges;
};

} // namespace omptarget

#endif
