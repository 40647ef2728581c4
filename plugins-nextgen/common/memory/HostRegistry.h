//===- HostRegistry.h - Registered host memory ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTREGISTRY_H
#define OFFLOAD_HOSTREGISTRY_H

#include "OffloadError.h"
#include "support/Locks.h"

#include <map>
#include <memory>
#include <mutex>

namespace offload {

class GenericDeviceTy;

/// The ranges of host memory that are registered with one device. A range
/// inside another is one more user of it. Thread-safe.
class HostRegistry {
public:
  explicit HostRegistry(GenericDeviceTy &Device) : Device(Device) {}

  Error add(void *Ptr, size_t Size);
  /// The last user waits for queued work, as the memory may be freed next.
  Error remove(void *Ptr);
  bool overlaps(const void *Ptr, size_t Size);
  /// Whether one range holds all these bytes.
  bool contains(const void *Ptr, size_t Size);

private:
  struct Range {
    uintptr_t End;
    size_t Users;
    std::shared_ptr<void> Pin;
  };
  using RangeMap = std::map<uintptr_t, Range>;

  RangeMap::iterator findOverlap(const void *Ptr, size_t Size);

  GenericDeviceTy &Device;
  /// Held across calls of the driver.
  std::mutex Mutex;
  /// Also needed to add or remove a range; enough to read them.
  ReadMostlyLock RangesLock;
  RangeMap Ranges;
};

} // namespace offload

#endif
