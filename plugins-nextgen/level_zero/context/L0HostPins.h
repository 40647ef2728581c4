//===- L0HostPins.h - Host pages for devices --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0HOSTPINS_H
#define OFFLOAD_L0HOSTPINS_H

#include "L0Api.h"
#include "support/Locks.h"

#include <atomic>
#include <map>
#include <mutex>

namespace offload {

class L0Context;

/// Maps ordinary host memory into one context. Drivers map whole pages and
/// forbid overlap, so ranges that touch the same page share its mapping.
/// Thread-safe.
class L0HostPins {
public:
  explicit L0HostPins(L0Context &Context) : Context(Context) {}

  /// Finds out how the driver maps memory, if it does.
  void probe();
  bool isSupported() const { return HasMappingExtension || Import; }
  /// The pages stay mapped for as long as the result lives.
  Expected<std::shared_ptr<void>> pin(void *Ptr, size_t Size);
  /// How many of \p Size bytes at \p Ptr lie before the next edge of a mapping.
  /// A driver takes each mapping for an allocation that a copy may not leave.
  size_t clip(const void *Ptr, size_t Size);
  uint64_t countReleases() const { return Releases; }

private:
  struct Mapping {
    uintptr_t End;
    size_t Users;
  };

  Error chooseMethod();
  Expected<bool> keepsFreedMappings();
  Error mapPages(void *Ptr, size_t Size);
  void unmapPages(void *Ptr);
  Error map(uintptr_t Begin, uintptr_t End);
  void release(ArrayRef<uintptr_t> Begins);

  L0Context &Context;
  bool HasMappingExtension = false;
  /// Whether that or Import is used, from the first pin on.
  bool IsChosen = false, UsesMappings = false;
  /// Whether a freed mapping has to be driven out of the driver's cache.
  bool EvictsMappings = false;
  /// Intel's functions from before that extension.
  ze_result_t (*Import)(ze_driver_handle_t, void *, size_t) = nullptr;
  ze_result_t (*Release)(ze_driver_handle_t, void *) = nullptr;

  /// Held across driver calls, and never taken by a queue.
  std::mutex ChangeMutex;
  /// Also needed to add or remove an entry; enough to read the ranges.
  ReadMostlyLock MapMutex;
  std::map<uintptr_t, Mapping> Mappings;
  std::atomic<bool> EverUsed = false;
  std::atomic<uint64_t> Releases = 0;
};

} // namespace offload

#endif
