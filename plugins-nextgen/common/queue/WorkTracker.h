//===- WorkTracker.h - Which queues have work -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_WORKTRACKER_H
#define OFFLOAD_WORKTRACKER_H

#include "HostEvents.h"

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

/// Lists the queues that may have unfinished work, and keeps them alive.
/// Thread-safe. A queue stays listed until a fence finds it idle, so a loop of
/// launches and waits never comes here.
class WorkTracker {
public:
  Fence takeFence();
  /// If not, a fence would be empty.
  bool mayBeBusy() const { return AnyBusy; }
  /// Takes a queue that has no user any more, and frees it after its work.
  void abandon(std::shared_ptr<GenericQueueTy> Queue);
  /// Frees the abandoned queues that have finished.
  void sweep();
  /// Waits for all work and callbacks, and lets go of every queue. Only those
  /// may add work.
  void drain();
  HostEvents &getHostEvents() { return OnHost; }

private:
  friend class GenericQueueTy;
  using QueueList = std::vector<std::shared_ptr<GenericQueueTy>>;

  void track(GenericQueueTy &Queue);

  /// Taken under a queue's mutex, so no queue is called or freed under it.
  std::mutex Mutex;
  QueueList Busy;
  std::deque<std::shared_ptr<GenericQueueTy>> Abandoned;
  std::atomic<bool> AnyBusy = false, AnyAbandoned = false;
  HostEvents OnHost;
};

} // namespace offload

#endif
