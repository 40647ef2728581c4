//===- RectCopy.cpp - A copy between two pitched boxes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/RectCopy.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

size_t RectCopy::getExtent(const End &Side) const {
  assert(!isEmpty() && "an empty box has no last byte");
  return SaturatingMultiplyAdd(
      Slices - 1, Side.SlicePitch,
      SaturatingMultiplyAdd(Rows - 1, Side.RowPitch, RowBytes));
}

bool RectCopy::overlaps() const {
  assert(!isEmpty() && "callers skip empty copies");
  size_t Count = Rows * Slices;
  auto Row = [&](const End &Side, size_t Index) {
    return uintptr_t(getRow(Side, Index));
  };
  if (Row(To, Count - 1) + RowBytes <= Row(From, 0) ||
      Row(From, Count - 1) + RowBytes <= Row(To, 0))
    return false;
  // The rows of each side are in ascending order, so one merge finds any pair
  // that meets.
  for (size_t I = 0, J = 0; I < Count && J < Count;) {
    uintptr_t Target = Row(To, I), Source = Row(From, J);
    if (AbsoluteDifference(Target, Source) < RowBytes)
      return true;
    ++(Target < Source ? I : J);
  }
  return false;
}

std::pair<RectCopy, RectCopy> RectCopy::split() const {
  assert(Rows * Slices > 1 && "a row is not cut");
  RectCopy First = *this, Second = *this;
  size_t RectCopy::*Count = Slices > 1 ? &RectCopy::Slices : &RectCopy::Rows;
  First.*Count /= 2;
  Second.*Count -= First.*Count;
  Second.To.Ptr = getRow(To, First.Rows * First.Slices);
  Second.From.Ptr = getRow(From, First.Rows * First.Slices);
  return {First, Second};
}

Error RectCopy::forEachRow(
    function_ref<Error(char *To, char *From)> Copy) const {
  for (size_t Slice = 0; Slice < Slices; ++Slice)
    for (size_t Row = 0; Row < Rows; ++Row)
      if (Error Err = Copy(To.getRow(Row, Slice), From.getRow(Row, Slice)))
        return Err;
  return Error::success();
}

} // namespace offload
