//===- HostRegistry.h - Registered host memory ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTREGISTRY_H
#define OFFLOAD_HOSTREGISTRY_H

#include "GenericDevice.h"

#include <map>

namespace offload {

/// The ranges of host memory that are registered with one device. Registering a
/// part of a registered range only counts one more user of that range.
/// Thread-safe.
class HostRegistry {
public:
  explicit HostRegistry(GenericDeviceTy &Device) : Device(Device) {}

  Error add(void *Ptr, size_t Size);
  /// Removing the last user waits for the commands that can use the range,
  /// because the caller may free the memory next.
  Error remove(void *Ptr);
  bool overlaps(const void *Ptr, size_t Size);
  /// Whether one range holds all these bytes.
  bool contains(const void *Ptr, size_t Size);

private:
  struct Range {
    uintptr_t End;
    size_t Users;
    MemoryLease Pin;
  };
  using RangeMap = std::map<uintptr_t, Range>;

  RangeMap::iterator findOverlap(const void *Ptr, size_t Size)
      REQUIRES_SHARED(RangesLock);
  std::optional<RangeMap::iterator> findToChange(const void *Ptr, size_t Size)
      REQUIRES(Mutex);

  GenericDeviceTy &Device;
  /// Serializes changes, and is held across calls of the driver.
  BlockingMutex Mutex ACQUIRED_BEFORE(RangesLock);
  /// Lets copies look ranges up while a change waits for the driver.
  ReadMostlyLock RangesLock;
  RangeMap Ranges GUARDED_BY(RangesLock);
};

} // namespace offload

#endif
