//===- Memory.h - Unified shared memory -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MEMORY_H
#define ZEP_CORE_MEMORY_H

#include "Device.h"

#include <map>
#include <shared_mutex>

namespace zep {

/// A range of memory that the driver knows.
struct Allocation {
  enum Origin { Allocated, Imported, Variable, OtherProcess };

  /// The end counts too, as it does for a pointer in C.
  bool covers(const void *Address) const {
    return uintptr_t(Address) - uintptr_t(Start) <= Size;
  }

  /// The flag that lets a kernel reach this without an argument.
  ze_kernel_indirect_access_flags_t indirectFlag() const;

  uint8_t *Start = nullptr;
  size_t Size = 0;
  backend::MemoryKind Kind = backend::MemoryKind::Host;
  Origin From = Allocated;
  const Context *Owner = nullptr;
  /// The device that made it, and whether the client named that device.
  Device *Home = nullptr;
  bool Bound = false;
  /// What the back end was asked for.
  size_t PaddedSize = 0, Alignment = 0;
  uint64_t Id = nextId();

  /// Above the Id of every allocation so far.
  static uint64_t nextId();
};

/// Allocations by address. Thread-safe.
class AddressMap {
public:
  /// Returns false, and adds nothing, if \p New overlaps another.
  bool insert(const Allocation &New);
  /// Returns whether it was there.
  bool erase(const void *Start);
  /// The allocation that has a byte at \p Address.
  std::optional<Allocation> find(const void *Address) const;
  std::vector<Allocation> ownedBy(const Context &Owner) const;

private:
  mutable std::shared_mutex Mutex;
  std::map<const void *, Allocation> Entries;
};

/// Everything that is live, in all contexts.
AddressMap &allocations();

/// The one that has a byte at \p Address, which must be \p Owner's.
Expected<Allocation> findAllocation(const Context &Owner, const void *Address);
void countAllocations(Context &Owner, int Change);

/// As the client's free or close. Unless \p Blocking, it must not be in use.
Error retireAllocation(Context &Owner, const Allocation &Old, bool Blocking);
/// Ends the life of an allocation that is not a variable.
Error freeAllocation(const Allocation &Old);

size_t pageSize();

} // namespace zep

#endif
