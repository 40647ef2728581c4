//===- Launch.h - What a launch is made of ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LAUNCH_H
#define OFFLOAD_LAUNCH_H

#include "OffloadError.h"
#include "offload/OffloadExtensions.h"

#include <memory>

namespace offload {

/// Where one argument lies among a launch's bytes.
struct ArgumentSlot {
  uint32_t Offset;
  /// For local memory, which has no bytes, the size wanted. If that is 0, the
  /// slot gets all of the launch's.
  uint32_t Size;
  bool IsLocal;
  /// For an image or a sampler, the bytes are the driver's handle.
  uint8_t Kind = OLX_ARGUMENT_PLAIN;
  /// Of an image. 0 for an array of them, or another sort that the API lacks.
  uint8_t Dimensions = 0;
};

/// What few launches have. A queue keeps it until the launch is complete.
struct LaunchExtras : std::enable_shared_from_this<LaunchExtras> {
  ol_dimensions_t Offset{};
  bool IsCooperative = false;
  /// The images and samplers among the arguments.
  SmallVector<std::shared_ptr<void>, 4> Objects;
};

/// A launch that has passed its checks. It does not own its arguments.
struct Launch {
  ol_dimensions_t Groups;
  ol_dimensions_t GroupSize;
  size_t LocalMemory;
  StringRef Arguments;
  ArrayRef<ArgumentSlot> Slots;
  LaunchExtras *Extras = nullptr;
};

/// Arguments that were given one by one, each at a multiple of 8 bytes.
class ArgumentList {
public:
  /// A null \p Value asks for \p Size bytes of local memory.
  Error add(const void *Value, size_t Size);
  /// The driver's \p Handle of an image or sampler, which \p Owner keeps alive.
  Error addObject(olx_argument_kind_t Kind, unsigned Dimensions, void *Handle,
                  std::shared_ptr<void> Owner);
  LaunchExtras &getExtras();

private:
  friend class GenericKernelTy;
  SmallVector<char, 256> Bytes;
  SmallVector<ArgumentSlot, 32> Slots;
  size_t LocalMemory = 0;
  std::shared_ptr<LaunchExtras> Extras;
};

} // namespace offload

#endif
