//===- BacklogWorker.h - The thread that plays a backlog --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BACKLOGWORKER_H
#define OFFLOAD_BACKLOGWORKER_H

#include "QueueBacklog.h"

#include <thread>

namespace offload {

/// Plays the commands of a backlog that no waiting thread plays.
///
/// A deferred copy is usually followed by a wait at once, and the waiting
/// thread can play it sooner than a sleeping worker wakes up. So the worker
/// leaves new commands alone for a short delay, unless it is told to hurry.
class BacklogWorker {
public:
  BacklogWorker(QueueProgress &Progress, QueueBacklog &Backlog)
      : Progress(Progress), Backlog(Backlog) {}
  /// Waits until the backlog is empty.
  ~BacklogWorker();

  /// Adds \p Command to the backlog. The first call starts the thread.
  void defer(DeferredCommand Command) REQUIRES(QueueMutex);
  /// Has all commands enqueued so far played without the delay.
  void hurry() REQUIRES(QueueMutex);
  /// A thread that has played commands calls this to hand the rest back.
  void resume() REQUIRES(QueueMutex);

  /// Whether the worker of any queue in the process has a thread.
  static bool hasAnyThread() { return NumThreads; }

private:
  void work() EXCLUDES(QueueMutex);

  static inline std::atomic<unsigned> NumThreads = 0;

  QueueProgress &Progress;
  QueueBacklog &Backlog;
  /// The commands up to this number are played without the delay.
  uint64_t Due GUARDED_BY(QueueMutex) = 0;
  /// Whether a command was deferred since the worker last began a delay.
  bool HasNewCommands GUARDED_BY(QueueMutex) = false;
  /// Whether the worker sleeps without a time limit.
  bool Parked GUARDED_BY(QueueMutex) = false;
  bool Stopping GUARDED_BY(QueueMutex) = false;
  ConditionVariable Woken;
  std::thread Thread;
};

} // namespace offload

#endif
