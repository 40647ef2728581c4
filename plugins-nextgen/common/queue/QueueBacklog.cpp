//===- QueueBacklog.cpp - Commands that wait on the host ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "QueueBacklog.h"

#include "CommandTimer.h"

namespace offload {

void QueueBacklog::push(DeferredCommand Command) {
  if (Progress.isBorrowed() && Commands.empty())
    Progress.setContended(true);
  Commands.push(std::move(Command));
  CommandCounters &Counters = Progress.Counters;
  Counters.enqueue();
  assert(Counters.getStarted() + Commands.size() == Counters.getEnqueued() &&
         "the backlog holds exactly the commands that have not started");
}

uint64_t QueueBacklog::findCheckpointRequest(uint64_t Limit) const {
  uint64_t Number = Progress.Counters.getStarted();
  for (const DeferredCommand &Command : Commands)
    if (++Number >= Limit || Command.WantsCheckpoint)
      return std::min(Number, Limit);
  return Limit;
}

/// Runs or skips \p Command, and frees its inputs. This needs no mutex.
Error QueueBacklog::run(DeferredCommand &Command, bool OnHost, bool Skip) {
  auto Run = std::move(Command.Run);
  StreamTy &Stream = Progress.getStream();
  if (Skip) {
    if (Command.Times)
      Command.Times->setNotRun();
    return Error::success();
  }
  if (!Command.Times)
    return Run(Stream);
  return runTimed(Clock, Stream, Run, OnHost, std::move(Command.Times));
}

void QueueBacklog::playOnHost(DeferredCommand &Command) {
  Progress.awaitStarted();
  Progress.awaitStream();
  Progress.awaitLastSignal();
  auto Run = [&, Skip = Progress.hasFailed()]() REQUIRES(QueueMutex) {
    // The stream is not borrowed, since the command may take any time. No other
    // thread has a reason to call an idle stream behind a backlog.
    ScopedUnlock Unlock(Progress.Monitor.mutex());
    return run(Command, /*OnHost=*/true, Skip);
  };
  Progress.fail(Run());
  Progress.completeOnHost();
}

void QueueBacklog::playOnStream(DeferredCommand &Command, bool AlwaysUnlock) {
  if (Command.Kind == DeferredCommand::AppendWhenIdle)
    Progress.awaitStarted();
  Progress.awaitStream();
  auto Run = [&, Skip = Progress.hasFailed()] {
    return run(Command, /*OnHost=*/false, Skip);
  };
  bool Unlock = AlwaysUnlock || Command.Kind != DeferredCommand::Append ||
                Progress.getStream().isFull();
  if (Error Err = Unlock ? Progress.appendUnlocked(Run) : Run()) {
    // The earlier commands are not to blame, so let them complete first.
    Progress.awaitStarted();
    Progress.awaitStream();
    // A part of the failed command may be in the stream.
    Progress.getStream().drain();
    Progress.fail(std::move(Err));
  }
  CommandCounters &Counters = Progress.Counters;
  Counters.start();
  if (Progress.hasFailed())
    Counters.complete(Counters.getStarted());
  else if (Commands.front().WantsCheckpoint)
    Progress.fail(Progress.addCheckpoint());
}

void QueueBacklog::playNext(bool AlwaysUnlock) {
  assert(!Playing && "one thread plays at a time");
  Playing = true;
  // The entry stays in the list for now, so that new commands line up behind
  // it.
  DeferredCommand Next = std::move(Commands.front());
  if (Next.Kind == DeferredCommand::OnHost ||
      Next.Kind == DeferredCommand::BriefOnHost)
    playOnHost(Next);
  else
    playOnStream(Next, AlwaysUnlock);
  Commands.pop();
  Playing = false;
  Progress.Monitor.notify();
}

void QueueBacklog::playThrough(uint64_t Number, bool AlwaysUnlock) {
  assert(Number <= Progress.Counters.getEnqueued() && "no such command");
  while (Progress.Counters.getStarted() < Number &&
         Commands.front().Kind != DeferredCommand::OnHost) {
    if (Playing)
      Progress.Monitor.wait();
    else
      playNext(AlwaysUnlock);
  }
}

} // namespace offload
