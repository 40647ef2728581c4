//===- QueueMonitor.h - The mutex of a queue --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_QUEUEMONITOR_H
#define OFFLOAD_QUEUEMONITOR_H

#include "support/Mutex.h"

namespace offload {

/// Stands for the mutex of a queue in annotations, and is never defined. The
/// parts of a queue refer to one mutex by different names, which the analysis
/// cannot match up. One name for all queues is enough, because no thread may
/// hold the mutexes of two queues, and the analysis checks that as well.
extern InlineMutex QueueMutex;

/// The mutex that all parts of one queue share, and a condition variable for
/// threads that wait for the queue's state to change.
class QueueMonitor {
public:
  InlineMutex &mutex() RETURN_CAPABILITY(QueueMutex) { return Mutex; }

  /// Drops the mutex until the next notify(). Call it in a loop.
  void wait() REQUIRES(QueueMutex) {
    ++Sleepers;
    Changed.wait(mutex());
    --Sleepers;
  }

  void notify() REQUIRES(QueueMutex) {
    if (Sleepers)
      Changed.notifyAll();
  }

private:
  InlineMutex Mutex;
  ConditionVariable Changed;
  unsigned Sleepers GUARDED_BY(QueueMutex) = 0;
};

} // namespace offload

#endif
