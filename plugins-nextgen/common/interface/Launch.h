//===- Launch.h - The sizes and arguments of a launch -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LAUNCH_H
#define OFFLOAD_LAUNCH_H

#include "ArgumentSlot.h"
#include "OffloadError.h"
#include "Resource.h"

#include <optional>

namespace offload {

/// The textures and samplers among the arguments of a launch.
struct LaunchObjects final : Resource {
  SmallVector<ResourceRef, 4> List;
};

/// The properties that most launches do not have.
struct LaunchExtras {
  ol_dimensions_t Offset{};
  bool IsCooperative = false;
  /// Null unless the kernel takes a texture or a sampler.
  std::shared_ptr<LaunchObjects> Objects;
};

/// A launch that has passed its checks. It refers to the caller's arguments.
struct Launch {
  ol_dimensions_t Groups;
  ol_dimensions_t GroupSize;
  size_t LocalMemory;
  StringRef Arguments;
  ArrayRef<ArgumentSlot> Slots;
  const LaunchExtras *Extras = nullptr;
};

/// Collects arguments that are given one by one. Each is stored at a multiple
/// of 8 bytes.
class ArgumentList {
public:
  /// A null \p Value asks for \p Size bytes of local memory.
  Error add(const void *Value, size_t Size);
  /// Adds the driver's \p Handle of a texture or sampler, which \p Owner keeps
  /// alive.
  Error addObject(olx_argument_kind_t Kind, unsigned Dimensions, void *Handle,
                  ResourceRef Owner);
  LaunchExtras &getExtras() { return Extras ? *Extras : Extras.emplace(); }

private:
  friend class GenericKernelTy;
  SmallVector<char, 256> Bytes;
  SmallVector<ArgumentSlot, 32> Slots;
  size_t LocalMemory = 0;
  std::optional<LaunchExtras> Extras;
};

} // namespace offload

#endif
