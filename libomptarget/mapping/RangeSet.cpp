//===- RangeSet.cpp - A set of host addresses -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RangeSet.h"

#include <utility>

namespace omptarget {

void RangeSet::sort() {
  if (std::exchange(IsSorted, true) || Ranges.empty())
    return;
  std::ranges::sort(Ranges, {}, &Range::Begin);
  Range *Last = Ranges.begin();
  for (Range Next : Ranges)
    if (Next.Begin <= Last->End)
      Last->End = std::max(Last->End, Next.End);
    else
      *++Last = Next;
  Ranges.erase(Last + 1, Ranges.end());
}

const Range *RangeSet::findAfter(const char *Address) const {
  assert(IsSorted && "sort() comes before a query");
  const Range *Found = std::ranges::partition_point(
      Ranges, [&](Range Next) { return Next.End <= Address; });
  return Found == Ranges.end() ? nullptr : Found;
}

bool RangeSet::overlaps(Range Query) const {
  const Range *Found = findAfter(Query.Begin);
  return Found && Found->overlaps(Query);
}

bool RangeSet::contains(Range Query) const {
  const Range *Found = findAfter(Query.Begin);
  return Found && Found->contains(Query);
}

} // namespace omptarget
