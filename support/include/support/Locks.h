//===- Locks.h - Sharded locks for hot paths --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A shard is one of several copies of a lock and its data, each on a cache line
// of its own. Threads are spread over the shards, so they rarely contend.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_LOCKS_H
#define OFFLOAD_SUPPORT_LOCKS_H

#include "support/Mutex.h"
#include "support/SpinLock.h"

#include <array>
#include <atomic>
#include <tuple>

namespace offload {

constexpr unsigned NumShards = 16;

/// Returns the index of the calling thread's shard. Threads are given the
/// indices in turn, at their first call.
inline unsigned getOwnShard() {
  static std::atomic<unsigned> Threads = 0;
  [[gnu::tls_model(
      "initial-exec")]] static constinit thread_local unsigned Own = NumShards;
  if (Own == NumShards)
    Own = Threads++ % NumShards;
  return Own;
}

/// One T for each shard. Lock a shard with ScopedLock before using its value.
template <typename T> class Sharded {
public:
  struct alignas(64) Shard : SpinLock {
    T Value GUARDED_BY(this);
  };

  /// Returns the calling thread's shard, which other threads may share.
  Shard &own() { return Shards[getOwnShard()]; }
  auto begin() { return Shards.begin(); }
  auto end() { return Shards.end(); }

private:
  std::array<Shard, NumShards> Shards{};
};

/// A reader-writer lock for data that rarely changes. A reader (ScopedReadLock)
/// locks only its own shard, and a writer (ScopedLock) locks all shards.
/// Neither may block while it holds the lock.
class CAPABILITY("mutex") ReadMostlyLock {
public:
  // The analysis cannot follow locks that are taken in a loop.
  void lock() ACQUIRE() NO_THREAD_SAFETY_ANALYSIS {
    for (SpinLock &Shard : Shards)
      Shard.lock();
  }
  void unlock() RELEASE() NO_THREAD_SAFETY_ANALYSIS {
    for (SpinLock &Shard : Shards)
      Shard.unlock();
  }

private:
  friend class ScopedReadLock;
  Sharded<std::tuple<>> Shards;
};

/// Holds a ReadMostlyLock for reading until the end of the scope.
class SCOPED_CAPABILITY ScopedReadLock {
public:
  explicit ScopedReadLock(ReadMostlyLock &Lock) ACQUIRE_SHARED(Lock)
      : Own(Lock.Shards.own()) {}
  ~ScopedReadLock() RELEASE() {}

private:
  std::lock_guard<SpinLock> Own;
};

} // namespace offload

#endif
