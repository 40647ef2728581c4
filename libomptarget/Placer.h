//===- Placer.h - Where a construct's new mappings go -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_PLACER_H
#define OFFLOAD_LIBOMPTARGET_PLACER_H

#include "MapList.h"
#include "Settings.h"

namespace omptarget {

/// Gives each large item a block, and lays the small ones side by side in
/// packs, so that one allocation and one copy serve many. Lives during one
/// construct's entry, while the table is locked.
class Placer {
public:
  struct Spot {
    Block *Storage;
    char *Address;
  };

  Placer(const Accelerator &Target, MappingTable &Table)
      : Target(Target), Table(Table) {}

  /// Finds room for the first of \p Rest, which becomes a user of the block.
  /// The construct's later items follow it.
  Expected<Spot> place(ArrayRef<MapItem> Rest);

private:
  Error startPack(ArrayRef<MapItem> Rest);

  const Accelerator &Target;
  MappingTable &Table;
  const size_t SmallSize = Settings::get().SmallMapSize;
  Block *Pack = nullptr;
  size_t PackSize = 0, PackAlignment = 0, Used = 0;
};

} // namespace omptarget

#endif
