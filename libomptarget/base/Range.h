//===- Range.h - Addresses in the host's memory -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_RANGE_H
#define OFFLOAD_LIBOMPTARGET_BASE_RANGE_H

#include <algorithm>
#include <cstring>

namespace omptarget {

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
  Range within(Range Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
};

/// The storage of the pointer at \p Address.
inline Range getPointerRange(char *Address) {
  return {Address, Address + sizeof(char *)};
}

// A pointer in a packed struct need not be aligned.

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
