//===- PrivateCopies.h - A region's firstprivate variables ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_PRIVATECOPIES_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_PRIVATECOPIES_H

#include "DataEnvironment.h"
#include "MapList.h"

namespace omptarget {

/// The device's copies of a region's private variables, which the mapping table
/// does not know. They share one allocation, which the destructor frees. The
/// small ones also share one transfer.
class PrivateCopies {
public:
  PrivateCopies(DataEnvironment &On, MapList &Items) : On(On), Items(Items) {}
  PrivateCopies(const PrivateCopies &) = delete;
  [[gnu::always_inline]] ~PrivateCopies() {
    if (Storage)
      reportDeletion();
  }

  /// Allocates the copies, submits their transfers, and sets the `Translated`
  /// of their items. The region's other items must be mapped already.
  Error start(Stream &Commands);

private:
  /// One private copy.
  struct Slot {
    MapItem *Item;
    /// The original on the host.
    Range Host;
    /// Where the copy begins in `Storage`.
    size_t Offset = 0;
    /// Whether it goes through `Packed`. A copy whose pointers change must.
    bool IsPacked = false;
  };

  void collect();
  const Slot *findSlot(char *Host) const;
  char *translate(char *Pointer, char *Pointee);
  void setPointer(char *Host, char *Value);
  void bindPointers();
  void reportDeletion() const;

  static constexpr size_t MaxPackedSize = 4096, MaxAlignment = 4096;

  DataEnvironment &On;
  MapList &Items;
  SmallVector<Slot, 8> Slots;
  /// The bytes that the start of `Storage` gets in one transfer.
  SmallVector<char, 256> Packed;
  Buffer Storage;
};

} // namespace omptarget

#endif
