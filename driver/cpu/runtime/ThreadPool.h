//===- ThreadPool.h - Spreads a range over the cores ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_THREADPOOL_H
#define ZEP_CPU_RUNTIME_THREADPOOL_H

#include "support/Mutex.h"
#include "support/Thread.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace zep::cpu {

using Clock = std::chrono::steady_clock;

/// Polls \p Done for a short time, and returns its last answer. It yields,
/// since the awaited thread may need the core. A thread that sleeps between two
/// kernels misses much of the second, so the time grows with how long the
/// thread has just \p Worked.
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

/// Runs parallel loops with the help of one thread for each further core.
/// Thread-safe. A caller also works on its own loop, so that loop makes
/// progress however long another one occupies the helpers.
class ThreadPool {
public:
  using Body = llvm::function_ref<bool(uint64_t Begin, uint64_t End)>;

  /// Uses all cores of the process. No thread starts until a loop needs it,
  /// and none ever ends, so a pool must not be destroyed once used.
  ThreadPool();

  unsigned cores() const { return Cores; }

  /// Starts a thread that can run kernels. It may use all cores, and has the
  /// default floating-point modes, whatever the calling thread's are.
  llvm::Expected<std::thread> startThread(std::function<void()> Main) const;

  /// Calls \p Work on pieces of [0, Count), each but the last at least \p Grain
  /// long, and returns when all are done. If it returns false, pieces that have
  /// not begun are dropped.
  void forEach(uint64_t Count, uint64_t Grain, Body Work);

  /// Calls \p Work for each index of [0, Count), with all calls running at
  /// once. They get threads of their own, since other loops may occupy the
  /// helpers for any time. If a thread cannot start, no call is made.
  llvm::Error forAllAtOnce(uint64_t Count, Body Work) const;

private:
  struct Loop;
  void help(unsigned Thread);
  /// Stops further helpers from joining \p L.
  void withdraw(Loop &L) REQUIRES(Mutex);

  const offload::CPUSet CPUs = offload::CPUSet::ofProcess();
  const unsigned Cores;
  offload::BlockingMutex Mutex;
  /// Notified when a loop is opened, and when the last helper leaves a loop.
  offload::ConditionVariable Offered, Left;
  std::vector<Loop *> Open GUARDED_BY(Mutex);
  unsigned Helpers GUARDED_BY(Mutex) = 0;
  unsigned SleepingHelpers GUARDED_BY(Mutex) = 0;
  /// Whether Open has a loop. Helpers poll this without the mutex.
  std::atomic<bool> Wanted = false;
};

} // namespace zep::cpu

#endif
