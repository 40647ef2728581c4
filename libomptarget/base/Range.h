//===- Range.h - Ranges of the host's memory --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_RANGE_H
#define OFFLOAD_LIBOMPTARGET_BASE_RANGE_H

#include <algorithm>
#include <cstring>

namespace omptarget {

/// The bytes from `Begin` up to, but not including, `End`.
struct Range {
  char *Begin;
  char *End;

  size_t size() const { return End - Begin; }
  bool contains(Range Other) const {
    return Begin <= Other.Begin && Other.End <= End;
  }
  bool overlaps(Range Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
  /// Returns the intersection with \p Other, which must overlap this range.
  Range within(Range Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
};

/// Returns the storage of the pointer at \p Address.
inline Range getPointerRange(char *Address) {
  return {Address, Address + sizeof(char *)};
}

// These two use memcpy, because a pointer in a packed struct may be unaligned.

inline char *readPointer(const char *Address) {
  char *Value;
  std::memcpy(&Value, Address, sizeof(Value));
  return Value;
}

inline void writePointer(char *Address, char *Value) {
  std::memcpy(Address, &Value, sizeof(Value));
}

} // namespace omptarget

#endif
