//===- DeviceLoss.h - A loss that every later call reports ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICELOSS_H
#define OFFLOAD_DEVICELOSS_H

#include "OffloadError.h"

#include <atomic>
#include <mutex>

namespace offload {

/// Shared by the devices that are lost together. Pools and idle queues answer
/// many calls without the driver, and must not hide the loss. Thread-safe.
class DeviceLoss {
public:
  /// Keeps the first failure that is a loss.
  void note(const Failure &What) {
    if (What.DeviceLost)
      std::call_once(Noted, [&] {
        First = What;
        Happened = true;
      });
  }

  bool hasHappened() const { return Happened; }
  Error check() const { return Happened ? First.toError() : Error::success(); }

private:
  std::atomic<bool> Happened = false;
  std::once_flag Noted;
  Failure First;
};

} // namespace offload

#endif
