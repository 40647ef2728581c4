//===- BacklogWorker.cpp - The thread that plays a backlog ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BacklogWorker.h"

#include "support/Thread.h"

#include <utility>

namespace offload {

/// How long the worker leaves a command to a thread that may come to wait.
static constexpr std::chrono::microseconds WorkerDelay(200);

BacklogWorker::~BacklogWorker() {
  if (!Thread.joinable())
    return;
  ScopedLock Lock(Progress.Monitor.mutex());
  Stopping = true;
  Lock.unlock();
  Woken.notifyOne();
  Thread.join();
  --NumThreads;
}

void BacklogWorker::defer(DeferredCommand Command) {
  if (!Thread.joinable()) {
    Thread = startThread([this] { work(); });
    ++NumThreads;
  }
  bool OnlyForWorker = Command.Kind == DeferredCommand::OnHost;
  Backlog.push(std::move(Command));
  HasNewCommands = true;
  if (OnlyForWorker)
    hurry();
  else if (Parked && !Backlog.isPlaying())
    Woken.notifyOne();
}

void BacklogWorker::hurry() {
  uint64_t Last = Progress.Counters.getEnqueued();
  if (std::exchange(Due, Last) < Last)
    Woken.notifyOne();
}

void BacklogWorker::resume() {
  if (!Backlog.empty() && !Backlog.isPlaying() &&
      (Parked || Due > Progress.Counters.getStarted()))
    Woken.notifyOne();
}

void BacklogWorker::work() {
  const CommandCounters &Counters = Progress.Counters;
  ScopedLock Lock(Progress.Monitor.mutex());
  while (!Stopping || !Backlog.empty()) {
    if (!Backlog.empty() && !Backlog.isPlaying() &&
        (Due > Counters.getStarted() || Stopping)) {
      Backlog.playNext();
      // No other thread has come, so later commands need no delay of their own.
      Due = Counters.getEnqueued();
    } else if (Backlog.isPlaying() || (Backlog.empty() && !HasNewCommands)) {
      Parked = true;
      Woken.wait(Progress.Monitor.mutex());
      Parked = false;
    } else {
      // While commands keep coming, the worker does not park. That saves each
      // of their callers the system call to wake it.
      HasNewCommands = false;
      uint64_t Last = Counters.getEnqueued();
      Woken.waitUntil(Progress.Monitor.mutex(),
                      std::chrono::steady_clock::now() + WorkerDelay);
      Due = std::max(Due, Last);
    }
  }
}

} // namespace offload
