//===- HostRegistry.cpp - Registered host memory --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostRegistry.h"

#include "DeviceMemory.h"

namespace offload {

HostRegistry::RangeMap::iterator HostRegistry::findOverlap(const void *Ptr,
                                                           size_t Size) {
  auto After = Ranges.lower_bound(uintptr_t(Ptr) + Size);
  if (After == Ranges.begin() || std::prev(After)->second.End <= uintptr_t(Ptr))
    return Ranges.end();
  return std::prev(After);
}

/// The result stays valid for as long as the caller holds Mutex.
std::optional<HostRegistry::RangeMap::iterator>
HostRegistry::findToChange(const void *Ptr, size_t Size) {
  ScopedReadLock Lock(RangesLock);
  auto It = findOverlap(Ptr, Size);
  return It == Ranges.end() ? std::nullopt : std::optional(It);
}

bool HostRegistry::overlaps(const void *Ptr, size_t Size) {
  ScopedReadLock Lock(RangesLock);
  return findOverlap(Ptr, Size) != Ranges.end();
}

bool HostRegistry::contains(const void *Ptr, size_t Size) {
  ScopedReadLock Lock(RangesLock);
  auto It = findOverlap(Ptr, 1);
  return It != Ranges.end() && uintptr_t(Ptr) + Size <= It->second.End;
}

Error HostRegistry::add(void *Ptr, size_t Size) {
  if (Error Err = Device.checkAlive())
    return Err;
  Expected<std::optional<Allocation>> Known =
      Device.getAllocations().findRange(Ptr, Size);
  if (!Known)
    return Known.takeError();
  bool FromDriver = *Known && !(*Known)->Device->isHost();
  if (FromDriver && (*Known)->Kind == OL_ALLOC_TYPE_DEVICE)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     formatAddress(Ptr) + " is device memory");

  ScopedLock Lock(Mutex);
  auto Begin = uintptr_t(Ptr);
  if (auto Found = findToChange(Ptr, Size)) {
    auto It = *Found;
    if (Begin < It->first || Begin + Size > It->second.End)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       Twine(Size) + " bytes at " + formatAddress(Ptr) +
                           " partly overlap a range that is registered");
    ++It->second.Users;
    return Error::success();
  }

  MemoryLease Pin;
  if (!FromDriver) {
    Expected<MemoryLease> Pinned = Device.getMemory().pin(Ptr, Size);
    if (!Pinned)
      return Pinned.takeError();
    Pin = std::move(*Pinned);
  }
  ScopedLock Adding(RangesLock);
  Ranges[Begin] = {Begin + Size, 1, std::move(Pin)};
  return Error::success();
}

Error HostRegistry::remove(void *Ptr) {
  ScopedLock Lock(Mutex);
  auto Found = findToChange(Ptr, 1);
  if (Found && (*Found)->second.Users == 1 && (*Found)->second.Pin) {
    Lock.unlock();
    WorkTracker &Tracker = Device.getMemory().getManager().getTracker();
    Tracker.takeFence(Device.getMemoryUsers()).wait();
    // To other devices the range is ordinary memory, which they may be copying.
    Tracker.takeFence().waitUnlessHostHolds();
    Lock.lock();
    Found = findToChange(Ptr, 1);
  }
  if (!Found)
    return makeError(OL_ERRC_INVALID_ARGUMENT, formatAddress(Ptr) +
                                                   " is not registered with '" +
                                                   Device.getName() + "'");
  Range &Registered = (*Found)->second;
  assert(Registered.Users > 0 && "a range goes with its last user");
  if (--Registered.Users)
    return Error::success();
  Registered.Pin.reset();
  ScopedLock Removing(RangesLock);
  Ranges.erase(*Found);
  return Error::success();
}

} // namespace offload
