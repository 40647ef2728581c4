//===- MappingAllocator.h - Memory for new mappings -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGALLOCATOR_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGALLOCATOR_H

#include "MapList.h"
#include "Settings.h"

namespace omptarget {

/// Gives each large item a block, and lays the small ones side by side in
/// packs, so that one allocation and one copy serve many. Lives during one
/// construct's entry, while the table is locked.
///
/// A pack is freed with the last of its items. Those of a data construct may be
/// unmapped one by one, so they share packs only with items of a similar size.
class MappingAllocator {
public:
  struct Placement {
    Block *Storage;
    char *Address;
  };

  MappingAllocator(const OffloadDevice &Target, MappingTable &Table,
                   bool ForRegion)
      : Target(Target), Table(Table), ForRegion(ForRegion) {}

  /// Finds room for the first of \p Rest, which becomes a user of the block.
  /// The construct's later items follow it.
  Expected<Placement> place(ArrayRef<MapItem> Rest);

private:
  struct OpenPack {
    Block *Storage = nullptr;
    size_t Size = 0, Alignment = 0, Used = 0;
  };
  /// The largest pack of each size class.
  static constexpr size_t PackLimits[] = {4 << 10, 32 << 10,
                                          Settings::MaxPackSize};

  size_t getSizeClass(const MapItem &Item) const;
  Error startPack(ArrayRef<MapItem> Rest, size_t Class);

  const OffloadDevice &Target;
  MappingTable &Table;
  const size_t SmallSize = Settings::get().SmallMapSize;
  const bool ForRegion;
  OpenPack Packs[std::size(PackLimits)];
};

} // namespace omptarget

#endif
