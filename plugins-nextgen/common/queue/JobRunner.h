//===- JobRunner.h - Threads for jobs that may block ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_JOBRUNNER_H
#define OFFLOAD_JOBRUNNER_H

#include "support/Mutex.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <deque>
#include <list>
#include <thread>

namespace offload {

/// Runs jobs on threads of the runtime, so that no job waits for another one.
///
/// A job may block until a later job has run, which rules out a pool of fixed
/// size such as LLVM's. Instead, jobs mark their blocking calls, and a thread
/// is added whenever a job is waiting and all threads are inside such calls. A
/// thread ends when it finds no job. Thread-safe.
class JobRunner {
public:
  using Job = llvm::unique_function<void()>;

  ~JobRunner() { finish(); }

  /// Throws, and drops \p Work, if there is no thread and none can be started.
  void post(Job Work) EXCLUDES(Mutex);
  /// A job wraps each call that may take any time in this.
  void runBlocking(llvm::function_ref<void()> Call) EXCLUDES(Mutex);
  /// Waits until all jobs and threads have ended. Returns whether a job has run
  /// since the last call.
  bool finish() EXCLUDES(Mutex);
  /// Whether a thread has ever started. This takes no lock.
  bool hasStartedThread() const { return HasStartedThread; }

private:
  using ThreadList = std::list<std::thread>;

  void ensureFreeThread() REQUIRES(Mutex);
  void work(ThreadList::iterator Own) EXCLUDES(Mutex);

  BlockingMutex Mutex;
  ConditionVariable ThreadEnded;
  std::deque<Job> Jobs GUARDED_BY(Mutex);
  ThreadList Threads GUARDED_BY(Mutex);
  /// How many of the threads are not inside runBlocking(). It decreases only
  /// under the mutex.
  std::atomic<size_t> NumFree = 0;
  std::atomic<bool> HasStartedThread = false;
  /// The thread that ended last. The next one to end joins it.
  std::thread Retired GUARDED_BY(Mutex);
};

} // namespace offload

#endif
