//===- ArgumentSlot.h - The place of one kernel argument --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ARGUMENTSLOT_H
#define OFFLOAD_ARGUMENTSLOT_H

#include "offload/OffloadExtensions.h"

#include <cstdint>

namespace offload {

/// Where one argument lies among the argument bytes of a launch.
struct ArgumentSlot {
  uint32_t Offset;
  /// A pointer to local memory has no argument bytes, so this is the size of
  /// the memory instead. There, 0 stands for all of the launch's local memory.
  uint32_t Size;
  bool IsLocal;
  /// The bytes of a texture or a sampler are the driver's handle for it.
  uint8_t Kind = OLX_ARGUMENT_PLAIN;
  /// The dimensions of a texture, or 0 for a type of texture that the API does
  /// not offer, such as an array.
  uint8_t Dimensions = 0;
};

} // namespace offload

#endif
