//===- SpinLock.h - The cheapest lock ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SPINLOCK_H
#define OFFLOAD_SUPPORT_SPINLOCK_H

#include "support/ThreadSafety.h"

#include <atomic>
#include <thread>

namespace offload {

/// A lock for sections of a few instructions that never block. A waiting thread
/// yields instead of sleeping, so unlocking is a plain store.
class CAPABILITY("mutex") SpinLock {
public:
  void lock() ACQUIRE() {
    while (Taken.exchange(true, std::memory_order_acquire))
      std::this_thread::yield();
  }
  void unlock() RELEASE() { Taken.store(false, std::memory_order_release); }

private:
  std::atomic<bool> Taken = false;
};

} // namespace offload

#endif
