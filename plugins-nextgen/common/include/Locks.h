//===- Locks.h - Locks for the hot paths ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LOCKS_H
#define OFFLOAD_LOCKS_H

#include "support/SpinLock.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <atomic>
#include <functional>
#include <thread>

namespace offload {

/// A mutex that makes no call unless two threads meet.
class InlineMutex {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): the standard's name.
  bool try_lock() {
    uint32_t Seen = Free;
    return State.compare_exchange_strong(Seen, Taken);
  }
  void lock() {
    if (!try_lock())
      await();
  }
  void unlock() {
    if (State.exchange(Free) == Wanted) [[unlikely]]
      wake();
  }

private:
  enum : uint32_t { Free, Taken, Wanted };

  [[gnu::cold, gnu::noinline]] void await() noexcept {
    while (State.exchange(Wanted) != Free)
      State.wait(Wanted);
  }
  [[gnu::cold, gnu::noinline, clang::preserve_most]] void wake() noexcept {
    State.notify_one();
  }

  std::atomic<uint32_t> State = Free;
};

constexpr unsigned NumShards = 16;

/// Threads take the shards in turn.
inline unsigned getOwnShard() {
  static std::atomic<unsigned> Threads = 0;
  [[gnu::tls_model(
      "initial-exec")]] static constinit thread_local unsigned Own = NumShards;
  if (Own == NumShards)
    Own = Threads++ % NumShards;
  return Own;
}

/// Several of a T, so that threads mostly lock one of their own.
template <typename T> class Sharded {
public:
  struct alignas(64) Shard : SpinLock {
    T Value;
  };

  Shard &own() { return Shards[getOwnShard()]; }
  auto begin() { return Shards.begin(); }
  auto end() { return Shards.end(); }

private:
  std::array<Shard, NumShards> Shards{};
};

/// Readers lock only their own shard, and a writer locks all. Neither may
/// block meanwhile.
class ReadMostlyLock {
public:
  SpinLock &forReading() { return Shards.own(); }
  void lock() { llvm::for_each(Shards, std::mem_fn(&SpinLock::lock)); }
  void unlock() { llvm::for_each(Shards, std::mem_fn(&SpinLock::unlock)); }

private:
  Sharded<std::tuple<>> Shards;
};

} // namespace offload

#endif
