//===- QueueWait.cpp - Waiting for a queue --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"
#include "HostFunctionScope.h"

namespace offload {

/// Waits until command \p Number has started, and plays the backlog meanwhile
/// as far as it may. Returns false if it gives up. \p UnlessHostHolds needs a
/// HostFunctionWatch.
bool GenericQueueTy::awaitBacklog(uint64_t Number, bool UnlessHostHolds) {
  const CommandCounters &Counters = Progress.Counters;
  if (Counters.getStarted() >= Number)
    return true;
  Backlog.playThrough(Number);
  Worker.resume();
  // The backlog may be waiting for the very host function that asks.
  if (Counters.getStarted() >= Number || HostFunctionScope::isInside())
    return Counters.getStarted() >= Number;
  Worker.hurry();
  while (Counters.getStarted() < Number) {
    if (UnlessHostHolds && HostFunctionScope::isAnyRunning())
      return false;
    Progress.Monitor.wait();
  }
  return true;
}

/// Moves the resources of finished commands to \p Out, which the caller must
/// destroy after it has dropped the mutex.
[[gnu::always_inline]] void
GenericQueueTy::takeFinished(RetainedResources::Batch &Out) {
  while (!Retained.takeFinished(getCompleted(), Out)) {
    ScopedUnlock Unlock(mutex());
    Out.clear();
  }
}

[[gnu::always_inline]] Error GenericQueueTy::synchronize() {
  return IsRecording ? makeRecordingError()
                     : synchronize(countForeignCommands(), /*OwnsStream=*/true);
}

/// \p OwnsStream is false if the application may be appending to the stream.
[[gnu::always_inline]] Error GenericQueueTy::synchronize(uint64_t Number,
                                                         bool OwnsStream) {
  RetainedResources::Batch Finished;
  ScopedLock Lock(mutex());
  if (Progress.Counters.getStarted() < Number && !awaitBacklog(Number))
    return HostFunctionScope::refuseWait();
  // Other threads may append to a shared stream during the wait, so the wait
  // needs a checkpoint rather than the stream.
  if (isShared() && OwnsStream && !Progress.isBorrowed() &&
      !Progress.hasFailed() && !Progress.getCheckpoints().find(Number))
    Progress.fail(Progress.addCheckpoint());
  Progress.advance(Number, /*Block=*/true);
  if (OwnsStream)
    Progress.settle();
  Error Status = statusOf(Number);
  takeFinished(Finished);
  return Status;
}

Expected<bool> GenericQueueTy::isComplete(uint64_t Number) {
  RetainedResources::Batch Finished;
  ScopedLock Lock(mutex());
  uint64_t Started = Progress.Counters.getStarted();
  if (Number > Started)
    Worker.hurry();
  Progress.advance(std::min(Number, Started), /*Block=*/false);
  bool IsDone = getCompleted() >= Number;
  Error Status = statusOf(Number);
  takeFinished(Finished);
  if (Status)
    return Status;
  return IsDone;
}

bool GenericQueueTy::isPast(uint64_t Number) {
  if (getCompleted() >= Number)
    return true;
  ScopedLock Lock(mutex());
  // The application may be appending to a shared stream, so leave that alone.
  if (isShared())
    Progress.pollCheckpoints();
  else if (Number <= Progress.Counters.getStarted())
    Progress.advance(Number, /*Block=*/false);
  return getCompleted() >= Number;
}

void GenericQueueTy::waitUntilPast(uint64_t Number, bool UnlessHostHolds) {
  std::optional<HostFunctionWatch> Watch;
  if (UnlessHostHolds)
    Watch.emplace(Progress.Monitor);
  ScopedLock Lock(mutex());
  awaitBacklog(Number, UnlessHostHolds);
  Progress.advance(std::min(Number, Progress.Counters.getStarted()),
                   /*Block=*/true);
}

void GenericQueueTy::holdUntilPast(uint64_t Number, GenericProgramTy &Program) {
  ScopedLock Lock(mutex());
  if (getCompleted() < Number)
    Retained.keepProgram(Number, Program);
}

bool GenericQueueTy::isStreamIdle() {
  ScopedLock Lock(mutex());
  uint64_t Started = Progress.Counters.getStarted();
  Lock.unlock();
  return isPast(Started);
}

void GenericQueueTy::waitForStream() {
  ScopedLock Lock(mutex());
  Progress.awaitStarted();
}

Expected<void *> GenericQueueTy::share(NativeAccessTy &Native) {
  ScopedLock Lock(mutex());
  // Other threads may add to the backlog whenever this one waits.
  while (Progress.isBorrowed() || !Backlog.empty()) {
    if (!awaitBacklog(getEnqueued()))
      return HostFunctionScope::refuseWait();
    Progress.awaitStream();
  }
  if (Error Err = checkUsable())
    return Err;
  Progress.markShared();
  return Native.shareStream(Progress.getStream());
}

Expected<std::shared_ptr<SignalTy>>
GenericQueueTy::getSignal(NativeAccessTy &Native, uint64_t Number) {
  ScopedLock Lock(mutex());
  if (!awaitBacklog(Number))
    return HostFunctionScope::refuseWait();
  if (Error Err = statusOf(Number))
    return Err;
  if (getCompleted() >= Number)
    return Native.createPassedSignal();
  const Checkpoint *Point = Progress.getCheckpoints().find(Number);
  assert(Point && "an unfinished event has a checkpoint");
  return Point->Signal;
}

} // namespace offload
