//===- WorkTracker.h - Which queues have work -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_WORKTRACKER_H
#define OFFLOAD_WORKTRACKER_H

#include "GenericEvent.h"
#include "support/Mutex.h"

#include <deque>
#include <vector>

namespace offload {

/// All work that was unfinished at one moment, on any queue.
class Fence {
public:
  bool isEmpty() const { return Events.empty(); }
  bool isPast() const;
  /// Gives up on work that a host function holds up for long: that function
  /// may be waiting for the caller.
  void wait() const;
  /// Waits only for what the devices have already been given.
  void waitForDevices() const;
  /// Keeps \p Program loaded until the work is done.
  void hold(GenericProgramTy &Program) const;

private:
  friend class WorkTracker;
  SmallVector<GenericEventTy, 2> Events;
};

/// The tracker's record of one queue. It is stored in the queue, so that a
/// command can see without a lock whether the queue must call track().
struct TrackerEntry {
  std::atomic<bool> IsListed = false;
  /// The queue's place in the tracker's list, guarded by the tracker's mutex.
  size_t Index = 0;
};

/// Lists the queues that may have unfinished work, and keeps them alive.
/// Thread-safe. A queue stays listed until a fence finds it idle, so a loop of
/// launches and waits never comes here.
class WorkTracker {
public:
  using QueueList = std::vector<std::shared_ptr<GenericQueueTy>>;

  /// Lists \p Queue, which has just counted a command.
  void track(GenericQueueTy &Queue);
  Fence takeFence();
  /// If not, a fence would be empty.
  bool mayBeBusy() const { return AnyBusy; }
  /// Takes a queue that has no user any more, and frees it after its work.
  void abandon(std::shared_ptr<GenericQueueTy> Queue);
  /// Frees the abandoned queues that have finished.
  void sweep();
  /// Returns every queue that is listed or abandoned, and forgets them.
  QueueList takeAll();

private:
  /// Taken under a queue's mutex, so no queue is called or freed under it.
  BlockingMutex Mutex;
  QueueList Busy GUARDED_BY(Mutex);
  std::deque<std::shared_ptr<GenericQueueTy>> Abandoned GUARDED_BY(Mutex);
  std::atomic<bool> AnyBusy = false, AnyAbandoned = false;
};

} // namespace offload

#endif
