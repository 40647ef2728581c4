//===- Launch.h - The sizes and arguments of a launch -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LAUNCH_H
#define OFFLOAD_LAUNCH_H

#include "ArgumentSlot.h"
#include "OffloadError.h"
#include "Resource.h"

#include "llvm/ADT/SmallString.h"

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
  /// Returns the bytes of argument \p Index, which is not local memory.
  const void *getValue(size_t Index) const {
    return Values ? Values[Index] : Packed.data() + Slots[Index].Offset;
  }
  /// Returns a copy of the arguments, in the form of `Packed`.
  llvm::SmallString<64> pack() const;

  ol_dimensions_t Groups;
  ol_dimensions_t GroupSize;
  size_t LocalMemory;
  /// The arguments, each at the offset of its slot. Empty if there are Values.
  StringRef Packed;
  ArrayRef<ArgumentSlot> Slots;
  const LaunchExtras *Extras = nullptr;
  /// Null, or the address of the argument for each slot.
  const void *const *Values = nullptr;
};

/// Describes arguments that are given one by one, without copying them.
class ArgumentList {
public:
  /// A null value asks for local memory of its size. Both arrays must outlive
  /// the list.
  ArgumentList(ArrayRef<const void *> Given, const size_t *Sizes)
      : Values(Given.data()), Sizes(Sizes), Count(Given.size()) {}

  /// Gives each argument a slot, whose offset is a multiple of 8, unless that
  /// has been done. It must precede setObject().
  Error makeSlots();
  /// Replaces argument \p Index by the driver's \p Handle of a texture or
  /// sampler, which \p Owner keeps alive.
  void setObject(size_t Index, olx_argument_kind_t Kind, unsigned Dimensions,
                 void *Handle, ResourceRef Owner);
  LaunchExtras &getExtras() { return getRare().Extras; }

private:
  friend class GenericKernelTy;
  /// What only a launch with extras needs.
  struct RareParts {
    LaunchExtras Extras;
    /// With an object among the arguments, these take the place of the caller's
    /// values. Both have an element for each argument.
    SmallVector<const void *, 16> Values;
    SmallVector<void *, 16> Handles;
  };
  RareParts &getRare() { return Rare ? *Rare : Rare.emplace(); }
  /// Whether the arguments are plain values with the sizes of \p Wanted.
  bool fits(ArrayRef<ArgumentSlot> Wanted) const;

  const void *const *Values;
  const size_t *const Sizes;
  const size_t Count;
  /// Empty before makeSlots().
  SmallVector<ArgumentSlot, 32> Slots;
  size_t LocalMemory = 0;
  std::optional<RareParts> Rare;
};

} // namespace offload

#endif
