//===- WorkTracker.cpp - Which queues have work ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WorkTracker.h"

#include "GenericQueue.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offload {

bool Fence::isPast() const {
  return all_of(Events, [](const GenericEventTy &Event) {
    return Event.Queue->isPast(Event.Number);
  });
}

bool Fence::areDevicesIdle() const {
  return all_of(Events, [](const GenericEventTy &Event) {
    return Event.Queue->isStreamIdle();
  });
}

void Fence::wait() const {
  for (const GenericEventTy &Event : Events)
    Event.Queue->waitUntilPast(Event.Number);
}

void Fence::waitUnlessHostHolds() const {
  for (const GenericEventTy &Event : Events)
    Event.Queue->waitUntilPast(Event.Number, /*UnlessHostHolds=*/true);
}

void Fence::waitForDevices() const {
  for (const GenericEventTy &Event : Events)
    Event.Queue->waitForStream();
}

void Fence::hold(GenericProgramTy &Program) const {
  for (const GenericEventTy &Event : Events)
    Event.Queue->holdUntilPast(Event.Number, Program);
}

void WorkTracker::track(GenericQueueTy &Queue) {
  ScopedLock Lock(Mutex);
  if (!Queue.getTrackerEntry().IsListed.exchange(true)) {
    Queue.getTrackerEntry().Index = Busy.size();
    Busy.push_back(Queue.shared_from_this());
  }
  BusyDevices |= Queue.getDevice().getMask();
}

Fence WorkTracker::takeFence(DeviceMask Devices) {
  Fence Result;
  if (!mayBeBusy(Devices))
    return Result;
  SmallVector<std::shared_ptr<GenericQueueTy>, 4> Idle;
  DeviceMask StillBusy = 0;
  size_t NumKept = 0;
  ScopedLock Lock(Mutex);
  erase_if(Busy, [&](std::shared_ptr<GenericQueueTy> &Queue) {
    // A queue counts a command and then reads the flag. This code does the
    // reverse, so at least one side sees the other's write.
    Queue->getTrackerEntry().IsListed = false;
    uint64_t Last = Queue->getEnqueued();
    if (Queue->getCompleted() >= Last) {
      Idle.push_back(std::move(Queue));
      return true;
    }
    Queue->getTrackerEntry().IsListed = true;
    Queue->getTrackerEntry().Index = NumKept++;
    StillBusy |= Queue->getDevice().getMask();
    if (Devices & Queue->getDevice().getMask())
      Result.Events.push_back({Queue, Last});
    return false;
  });
  BusyDevices = StillBusy;
  return Result;
}

void WorkTracker::abandon(std::shared_ptr<GenericQueueTy> Queue) {
  {
    ScopedLock Lock(Mutex);
    Abandoned.push_back(std::move(Queue));
    AnyAbandoned = true;
  }
  sweep();
}

void WorkTracker::sweepAbandoned() {
  // Stopping at the second unfinished queue keeps the cost of a call constant,
  // and the list still shrinks faster than abandon() adds to it.
  for (int Unfinished = 0; AnyAbandoned && Unfinished < 2;) {
    ScopedLock Lock(Mutex);
    AnyAbandoned = !Abandoned.empty();
    if (Abandoned.empty())
      return;
    std::shared_ptr<GenericQueueTy> Queue = std::move(Abandoned.front());
    Abandoned.pop_front();
    Lock.unlock();

    bool Finished = Queue->isPast(Queue->getEnqueued());
    if (Finished)
      consumeError(Queue->synchronize(Queue->getEnqueued()));
    Lock.lock();
    if (Finished && Queue->getTrackerEntry().IsListed.exchange(false)) {
      Busy.back()->getTrackerEntry().Index = Queue->getTrackerEntry().Index;
      std::swap(Busy[Queue->getTrackerEntry().Index], Busy.back());
      Busy.pop_back();
    } else if (!Finished) {
      Abandoned.push_back(Queue);
      AnyAbandoned = true;
      ++Unfinished;
    }
    Lock.unlock();
  }
}

WorkTracker::QueueList WorkTracker::takeAll() {
  ScopedLock Lock(Mutex);
  QueueList Queues = std::exchange(Busy, {});
  for (const std::shared_ptr<GenericQueueTy> &Queue : Queues)
    Queue->getTrackerEntry().IsListed = false;
  append_range(Queues, std::exchange(Abandoned, {}));
  return Queues;
}

} // namespace offload
