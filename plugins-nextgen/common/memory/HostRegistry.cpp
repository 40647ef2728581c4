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

  std::lock_guard Lock(Mutex);
  auto Begin = uintptr_t(Ptr);
  if (auto It = findOverlap(Ptr, Size); It != Ranges.end()) {
    if (Begin < It->first || Begin + Size > It->second.End)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       Twine(Size) + " bytes at " + formatAddress(Ptr) +
                           " partly overlap a range that is registered");
    ++It->second.Users;
    return Error::success();
  }

  std::shared_ptr<void> Pin;
  if (!FromDriver) {
    Expected<std::shared_ptr<void>> Pinned = Device.getMemory().pin(Ptr, Size);
    if (!Pinned)
      return Pinned.takeError();
    Pin = std::move(*Pinned);
  }
  std::lock_guard Adding(RangesLock);
  Ranges[Begin] = {Begin + Size, 1, std::move(Pin)};
  return Error::success();
}

Error HostRegistry::remove(void *Ptr) {
  std::unique_lock Lock(Mutex);
  auto It = findOverlap(Ptr, 1);
  if (It != Ranges.end() && It->second.Users == 1 && It->second.Pin) {
    Lock.unlock();
    Device.getMemory().getManager().getTracker().takeFence().wait();
    Lock.lock();
    It = findOverlap(Ptr, 1);
  }
  if (It == Ranges.end())
    return makeError(OL_ERRC_INVALID_ARGUMENT, formatAddress(Ptr) +
                                                   " is not registered with '" +
                                                   Device.getName() + "'");
  if (--It->second.Users)
    return Error::success();
  It->second.Pin.reset();
  std::lock_guard Removing(RangesLock);
  Ranges.erase(It);
  return Error::success();
}

} // namespace offload
