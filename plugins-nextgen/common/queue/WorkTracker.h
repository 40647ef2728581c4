//===- WorkTracker.h - Which queues have work -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_WORKTRACKER_H
#define OFFLOAD_WORKTRACKER_H

#include "DeviceMask.h"
#include "GenericEvent.h"
#include "support/Mutex.h"

#include <deque>
#include <vector>

namespace offload {

/// The commands that were unfinished at one moment, on the queues of some
/// devices.
class Fence {
public:
  bool isEmpty() const { return Events.empty(); }
  bool isPast() const;
  /// Whether the devices have finished the commands that they already have.
  bool areDevicesIdle() const;
  /// Waits for all the work. A host function that calls this waits only for
  /// the commands that the devices already have.
  void wait() const;
  /// Like wait(), but gives up on a backlog while any host function runs or any
  /// user event is awaited, as those may be waiting for the caller.
  void waitUnlessHostHolds() const;
  /// Waits only for the commands that the devices already have.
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
/// launches and waits never takes the tracker's mutex.
class WorkTracker {
public:
  using QueueList = std::vector<std::shared_ptr<GenericQueueTy>>;

  /// Lists \p Queue, which has just counted a command.
  void track(GenericQueueTy &Queue);
  /// Returns the unfinished work of \p Devices.
  Fence takeFence(DeviceMask Devices = AllDevices);
  /// If this is false, a fence for \p Devices would be empty. It takes no lock.
  bool mayBeBusy(DeviceMask Devices) const { return BusyDevices & Devices; }
  /// Takes over a queue that has no user any more, and destroys it once its
  /// work is done.
  void abandon(std::shared_ptr<GenericQueueTy> Queue);
  /// Destroys the abandoned queues that have finished.
  void sweep() {
    if (AnyAbandoned)
      sweepAbandoned();
  }
  /// Returns every queue that is listed or abandoned, and forgets them.
  QueueList takeAll();

private:
  void sweepAbandoned();

  /// A queue takes this mutex under its own, so no queue may be locked or
  /// destroyed while it is held.
  BlockingMutex Mutex;
  QueueList Busy GUARDED_BY(Mutex);
  std::deque<std::shared_ptr<GenericQueueTy>> Abandoned GUARDED_BY(Mutex);
  /// Includes the device of each queue in Busy.
  std::atomic<DeviceMask> BusyDevices = 0;
  std::atomic<bool> AnyAbandoned = false;
};

} // namespace offload

#endif
