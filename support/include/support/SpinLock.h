//===- SpinLock.h - The cheapest lock ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SPINLOCK_H
#define OFFLOAD_SUPPORT_SPINLOCK_H

#include <atomic>
#include <thread>

namespace offload {

/// For a few instructions. Letting go is a plain store.
class SpinLock {
public:
  void lock() {
    while (Taken.exchange(true, std::memory_order_acquire))
      std::this_thread::yield();
  }
  void unlock() { Taken.store(false, std::memory_order_release); }

private:
  std::atomic<bool> Taken = false;
};

} // namespace offload

#endif
