//===- DeviceLoss.h - A loss that every later call reports ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICELOSS_H
#define OFFLOAD_DEVICELOSS_H

#include "OffloadError.h"

#include <atomic>
#include <mutex>

namespace offload {

/// Remembers that a group of devices has been lost. Pools and idle queues
/// answer many calls without the driver, so they check this to report the loss.
/// Thread-safe.
class DeviceLoss {
public:
  /// Keeps \p What if it is the first failure that reports a lost device.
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
