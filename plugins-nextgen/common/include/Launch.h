//===- Launch.h - What a launch is made of ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LAUNCH_H
#define OFFLOAD_LAUNCH_H

#include "OffloadError.h"

namespace offload {

/// Where one argument lies among a launch's bytes.
struct ArgumentSlot {
  uint32_t Offset;
  /// For local memory, which has no bytes, the size wanted. If that is 0, the
  /// slot gets all of the launch's.
  uint32_t Size;
  bool IsLocal;
};

/// A launch that has passed its checks. It does not own its arguments.
struct Launch {
  ol_dimensions_t Groups;
  ol_dimensions_t GroupSize;
  size_t LocalMemory;
  StringRef Arguments;
  ArrayRef<ArgumentSlot> Slots;
};

/// Arguments that were given one by one, each at a multiple of 8 bytes.
class ArgumentList {
public:
  /// A null \p Value asks for \p Size bytes of local memory.
  Error add(const void *Value, size_t Size);

private:
  friend class GenericKernelTy;
  SmallVector<char, 256> Bytes;
  SmallVector<ArgumentSlot, 32> Slots;
  size_t LocalMemory = 0;
};

} // namespace offload

#endif
