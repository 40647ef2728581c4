//===- ThreadPool.h - Spreads a range over the cores ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_THREADPOOL_H
#define ZEP_CPU_RUNTIME_THREADPOOL_H

#include "support/Thread.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace zep::cpu {

using Clock = std::chrono::steady_clock;

/// Polls \p Done for a while, and returns its last answer. It yields, as the
/// awaited thread may need the core. Threads that sleep between two kernels
/// lose much of the second, so the while grows with the time just \p Worked.
template <typename Predicate>
bool pollBriefly(Predicate Done, Clock::duration Worked = {}) {
  using namespace std::chrono_literals;
  if (Done())
    return true;
  auto End = Clock::now() + std::clamp<Clock::duration>(Worked, 50us, 2ms);
  do {
    std::this_thread::yield();
    if (Done())
      return true;
  } while (Clock::now() < End);
  return false;
}

/// Helps callers through their loops. Thread-safe. A caller works on its own
/// loop too, so each makes progress however long another holds the helpers.
class ThreadPool {
public:
  using Body = llvm::function_ref<bool(uint64_t Begin, uint64_t End)>;

  /// Uses all cores of the process. No thread starts until a loop needs it,
  /// and none ever ends, so a pool must not be destroyed once used.
  ThreadPool();

  unsigned cores() const { return Cores; }

  /// A thread that is fit to run kernels: on any of the cores, and with the
  /// default floating-point modes, whatever the caller has made of its own.
  llvm::Expected<std::thread> startThread(std::function<void()> Main) const;

  /// Calls \p Work on pieces of [0, Count), each but the last at least \p Grain
  /// long, and returns when all are done. If it returns false, pieces that have
  /// not begun are dropped.
  void forEach(uint64_t Count, uint64_t Grain, Body Work);

  /// Calls \p Work on each single piece of [0, Count), all at once: on threads
  /// of their own, since other loops may hold the helpers for any time. Runs
  /// none unless all can start.
  llvm::Error forAllAtOnce(uint64_t Count, Body Work) const;

private:
  struct Loop;
  void help(unsigned Thread);
  void withdraw(Loop &L);

  const offload::CPUSet CPUs = offload::CPUSet::ofProcess();
  const unsigned Cores;
  std::mutex Mutex;
  std::condition_variable Offered, Left;
  std::vector<Loop *> Open;
  unsigned Helpers = 0;
  /// Whether a helper has anything to do, readable without the mutex.
  std::atomic<bool> Wanted = false;
};

} // namespace zep::cpu

#endif
