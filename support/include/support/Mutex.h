//===- Mutex.h - Mutexes that -Wthread-safety checks ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Annotated counterparts of std::mutex, std::unique_lock and
// std::condition_variable:
//
//   BlockingMutex Mutex;
//   ConditionVariable Filled;
//   std::deque<Job> Jobs GUARDED_BY(Mutex);
//
//   ScopedLock Lock(Mutex);
//   while (Jobs.empty())
//     Filled.wait(Mutex);
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_MUTEX_H
#define OFFLOAD_SUPPORT_MUTEX_H

#include "support/ThreadSafety.h"

#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace offload {

/// The usual mutex: a std::mutex with annotations.
class CAPABILITY("mutex") BlockingMutex {
public:
  void lock() ACQUIRE() { Inner.lock(); }
  bool tryLock() TRY_ACQUIRE(true) { return Inner.try_lock(); }
  void unlock() RELEASE() { Inner.unlock(); }

private:
  std::mutex Inner;
};

/// A mutex for hot paths. Unless two threads contend for it, locking and
/// unlocking are one inlined atomic instruction each.
class CAPABILITY("mutex") InlineMutex {
public:
  void lock() ACQUIRE() {
    if (!tryTake())
      await();
  }
  bool tryLock() TRY_ACQUIRE(true) { return tryTake(); }
  void unlock() RELEASE() {
    if (State.exchange(Free) == Contended) [[unlikely]]
      wake();
  }

private:
  enum : uint32_t { Free, Taken, Contended };

  bool tryTake() {
    uint32_t Seen = Free;
    return State.compare_exchange_strong(Seen, Taken);
  }
  [[gnu::cold, gnu::noinline]] void await() noexcept {
    while (State.exchange(Contended) != Free)
      State.wait(Contended);
  }
  [[gnu::cold, gnu::noinline]] void wake() noexcept { State.notify_one(); }

  std::atomic<uint32_t> State = Free;
};

/// Holds a lock of any type until the end of the scope. The lock can be dropped
/// earlier, and taken again.
template <typename LockTy> class SCOPED_CAPABILITY ScopedLock {
public:
  explicit ScopedLock(LockTy &Lock) ACQUIRE(Lock) : Lock(Lock) { Lock.lock(); }
  /// Takes over a lock that the caller already holds.
  ScopedLock(LockTy &Lock, std::adopt_lock_t) REQUIRES(Lock) : Lock(Lock) {}
  ScopedLock(const ScopedLock &) = delete;
  ScopedLock &operator=(const ScopedLock &) = delete;
  ~ScopedLock() RELEASE() {
    if (Held)
      Lock.unlock();
  }

  void lock() ACQUIRE() {
    assert(!Held && "the lock is not recursive");
    Lock.lock();
    Held = true;
  }
  void unlock() RELEASE() {
    assert(Held && "the lock was already dropped");
    Held = false;
    Lock.unlock();
  }

private:
  LockTy &Lock;
  bool Held = true;
};

/// Drops a lock that the caller holds, and takes it again at the end of the
/// scope. It serves functions that are marked REQUIRES.
template <typename LockTy> class SCOPED_CAPABILITY ScopedUnlock {
public:
  explicit ScopedUnlock(LockTy &Lock) RELEASE(Lock) : Lock(Lock) {
    Lock.unlock();
  }
  ScopedUnlock(const ScopedUnlock &) = delete;
  ScopedUnlock &operator=(const ScopedUnlock &) = delete;
  ~ScopedUnlock() RELEASE() { Lock.lock(); }

private:
  LockTy &Lock;
};

/// A condition variable for any of our locks. A wait can end for no reason, so
/// call it in a loop. There is no overload with a predicate, because the
/// analysis would not know that the lock is held inside a lambda.
class ConditionVariable {
public:
  template <typename LockTy> void wait(LockTy &Lock) REQUIRES(Lock) {
    Inner.wait(Lock);
  }
  /// Returns false if \p Deadline has passed.
  template <typename LockTy>
  bool waitUntil(LockTy &Lock, std::chrono::steady_clock::time_point Deadline)
      REQUIRES(Lock) {
    return Inner.wait_until(Lock, Deadline) == std::cv_status::no_timeout;
  }
  void notifyOne() { Inner.notify_one(); }
  void notifyAll() { Inner.notify_all(); }

private:
  std::condition_variable_any Inner;
};

} // namespace offload

#endif
