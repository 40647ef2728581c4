//===- AddressMap.h - Allocations, by their address -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_ADDRESSMAP_H
#define ZEP_CORE_ADDRESSMAP_H

#include "Device.h"

#include <map>
#include <shared_mutex>

namespace zep {

/// A range of memory that the driver knows.
struct Allocation {
  enum OriginKind {
    Allocated, ///< From zeMemAllocDevice, zeMemAllocHost or zeMemAllocShared.
    Imported,  ///< Pages of the client's own, which it has had mapped.
    Variable,  ///< A variable of a module.
    OtherProcess, ///< From zeMemOpenIpcHandle.
  };

  /// Whether \p Address points into the range or, as C allows, just past it.
  bool covers(const void *Address) const {
    return uintptr_t(Address) - uintptr_t(Start) <= Size;
  }

  /// Returns the flag that lets a kernel access this memory without getting it
  /// as an argument.
  ze_kernel_indirect_access_flags_t indirectFlag() const;

  uint8_t *Start = nullptr;
  size_t Size = 0;
  backend::MemoryKind Kind = backend::MemoryKind::Host;
  OriginKind Origin = Allocated;
  const Context *Owner = nullptr;
  /// The device that allocated the memory, and whether the client chose it.
  Device *Dev = nullptr;
  bool DeviceIsChosen = false;
  /// The size and the alignment that the back end was asked for.
  size_t PaddedSize = 0, Alignment = 0;
  uint64_t Id = nextId();

  /// Returns a number above the Id of every allocation so far.
  static uint64_t nextId();
};

/// A set of allocations that do not overlap. Thread-safe.
class AddressMap {
public:
  /// Returns false, and adds nothing, if \p New overlaps another allocation.
  bool insert(const Allocation &New);
  /// Returns whether an allocation began at \p Start.
  bool erase(const void *Start);
  /// Returns the allocation that has a byte at \p Address.
  std::optional<Allocation> find(const void *Address) const;
  std::vector<Allocation> ownedBy(const Context &Owner) const;

private:
  /// Protects Entries. Readers share it, which the annotated locks cannot offer
  /// without spinning.
  mutable std::shared_mutex Mutex;
  std::map<const void *, Allocation> Entries;
};

/// Returns the live allocations of all contexts.
AddressMap &allocations();

size_t pageSize();

} // namespace zep

#endif
