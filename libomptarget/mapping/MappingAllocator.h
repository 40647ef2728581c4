//===- MappingAllocator.h - Memory for new mappings -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGALLOCATOR_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGALLOCATOR_H

#include "MapList.h"
#include "Settings.h"

namespace omptarget {

/// Finds device memory for the mappings that one construct makes. Each large
/// item gets a block of its own. Small items lie side by side in packs, so that
/// one allocation and one copy serve many. The table must be locked for as long
/// as the allocator lives.
///
/// A pack is only freed with the last of its items. The items of a region end
/// together, but those of a data construct can be unmapped one by one. So they
/// share a pack only with items of a similar size, and one that outlives the
/// others keeps little memory.
class MappingAllocator {
public:
  struct Placement {
    Block *Storage;
    char *Address;
  };

  MappingAllocator(const OffloadDevice &Target, MappingTable &Table,
                   bool ForRegion)
      : Target(Target), Table(Table), ForRegion(ForRegion) {}

  /// Finds room for the first item of \p Rest, and counts it as a user of the
  /// block. The other items, which the construct maps next, decide the size of
  /// a new pack.
  Expected<Placement> place(ArrayRef<MapItem> Rest);

private:
  /// The pack that is being filled for one size class.
  struct OpenPack {
    Block *Storage = nullptr;
    size_t Size = 0, Alignment = 0, Used = 0;
  };
  /// The largest pack of each size class.
  static constexpr size_t PackLimits[] = {4 << 10, 32 << 10,
                                          Settings::MaxPackSize};

  size_t getSizeClass(const MapItem &Item) const;
  Expected<Block *> allocate(size_t Size, size_t Alignment, bool IsPack,
                             bool IsLight = false) const;
  Error startPack(ArrayRef<MapItem> Rest, size_t Class);

  const OffloadDevice &Target;
  MappingTable &Table;
  const size_t SmallSize = Settings::get().SmallMapSize;
  const bool ForRegion;
  OpenPack Packs[std::size(PackLimits)];
};

} // namespace omptarget

#endif
