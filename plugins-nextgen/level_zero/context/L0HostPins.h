//===- L0HostPins.h - Host pages for devices --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0HOSTPINS_H
#define OFFLOAD_L0HOSTPINS_H

#include "AllocationMap.h"
#include "L0Api.h"
#include "support/Locks.h"

#include <atomic>
#include <map>

namespace offload {

class L0Context;

/// Maps ordinary host memory into one context. Drivers map whole pages and
/// forbid overlap, so ranges that touch the same page share its mapping.
/// Thread-safe.
class L0HostPins {
public:
  explicit L0HostPins(L0Context &Context) : Context(Context) {}

  /// Finds out which ways to map memory the driver offers.
  void probe();
  bool isSupported() const { return HasMappingExtension || Import; }
  /// The pages stay mapped for as long as the result lives.
  Expected<MemoryLease> pin(void *Ptr, size_t Size);
  /// Returns how many of \p Size bytes at \p Ptr lie before the next edge of a
  /// mapping. To a driver each mapping is an allocation, which a copy must not
  /// leave.
  size_t clip(const void *Ptr, size_t Size);
  /// Returns how many mappings have ended so far.
  uint64_t countReleases() const { return Releases; }

private:
  struct Mapping {
    uintptr_t End;
    size_t Users;
  };

  Error addMappings(uintptr_t Begin, uintptr_t End,
                    std::vector<uintptr_t> &Held) EXCLUDES(ChangeMutex);
  Error chooseMethod();
  Expected<bool> keepsFreedMappings();
  Error mapPages(void *Ptr, size_t Size);
  void unmapPages(void *Ptr);
  Error map(uintptr_t Begin, uintptr_t End);
  void release(ArrayRef<uintptr_t> Begins);

  L0Context &Context;
  bool HasMappingExtension = false;
  /// The first pin chooses between that extension and Import. UsesMappings and
  /// EvictsMappings do not change afterwards.
  bool IsChosen GUARDED_BY(ChangeMutex) = false;
  bool UsesMappings = false;
  /// Whether a freed mapping has to be driven out of the driver's cache.
  bool EvictsMappings = false;
  /// Intel's functions to import a pointer, which predate the mapping
  /// extension.
  ze_result_t (*Import)(ze_driver_handle_t, void *, size_t) = nullptr;
  ze_result_t (*Release)(ze_driver_handle_t, void *) = nullptr;

  /// Serializes pins and releases. It is held across driver calls and waits for
  /// kernels, so no queue may take it.
  BlockingMutex ChangeMutex ACQUIRED_BEFORE(MapMutex);
  ReadMostlyLock MapMutex;
  /// Indexed by the first address. A change needs both locks.
  std::map<uintptr_t, Mapping> Mappings GUARDED_BY(MapMutex);
  std::atomic<bool> EverUsed = false;
  std::atomic<uint64_t> Releases = 0;
};

} // namespace offload

#endif
