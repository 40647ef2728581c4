//===- QueueBacklog.cpp - Commands that a stream cannot take yet ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"
#include "HostEvents.h"
#include "support/Thread.h"

using namespace llvm;

namespace offload {

/// How long the worker leaves a command to a thread that may come to wait for
/// it. Waking that thread would take longer than most such commands do.
static constexpr std::chrono::microseconds WorkerDelay(200);

void GenericQueueTy::defer(Deferred Command) {
  if (!Worker.joinable())
    Worker = startThread([this] { work(); });
  Contended |= Lent && Backlog.empty();
  bool OnlyForWorker = Command.How == Step::OnHost;
  Backlog.push(std::move(Command));
  ++Deferrals;
  countCommand();
  if (OnlyForWorker)
    hurryWorker();
  else if (WorkerIsParked && !Playing)
    WorkerWoken.notify_one();
}

void GenericQueueTy::hurryWorker() {
  if (std::exchange(Due, Enqueued) < Enqueued)
    WorkerWoken.notify_one();
}

void GenericQueueTy::playNext(Lock &Held) {
  assert(!Playing && !Backlog.empty() && "one thread plays at a time");
  Playing = true;
  // Its entry stays meanwhile, so that new commands line up behind it.
  Deferred Next = std::move(Backlog.front());
  bool OnHost = Next.How == Step::OnHost || Next.How == Step::BriefOnHost;
  if (Next.How != Step::Append)
    advance(Held, Started, /*Block=*/true);
  sleepUntil([&] { return !Lent; });
  // Finishing this command frees the last signal, which the stream may owe.
  if (OnHost && !Checkpoints.empty() && !Failed)
    fail(Checkpoints.back().Object->poll(/*Block=*/true).takeError());

  bool Skip = Failed.has_value();
  // No other thread has a reason to touch an idle stream.
  if (Next.How != Step::Append)
    Held.unlock();
  if (Skip && Next.Times)
    Next.Times->setNotRun();
  Error Err = Skip         ? Error::success()
              : Next.Times ? runTimed(Next.Run, OnHost, std::move(Next.Times))
                           : Next.Run(*Stream);
  Next.Run = nullptr;
  if (Next.How != Step::Append)
    Held.lock();

  if (Err) {
    advance(Held, Started, /*Block=*/true);
    sleepUntil([&] { return !Lent; });
    // A part of the command may be in the stream.
    if (!OnHost)
      Stream->drain();
    fail(std::move(Err));
  }
  if (OnHost && Settled == Started)
    ++Settled;
  ++Started;
  if (OnHost || Failed)
    complete(Started);
  else if (Backlog.front().WantsCheckpoint)
    fail(addCheckpoint());
  Backlog.pop();
  Playing = false;
  if (Sleepers)
    Progressed.notify_all();
}

/// Stops early at a command that is only for the worker.
void GenericQueueTy::playThrough(Lock &Held, uint64_t Number) {
  while (Started < Number && Backlog.front().How != Step::OnHost) {
    if (Playing)
      sleepUntil([&, Before = Started] { return Started != Before; });
    else
      playNext(Held);
  }
  if (!Backlog.empty() && !Playing && (WorkerIsParked || Due > Started))
    WorkerWoken.notify_one();
}

bool GenericQueueTy::awaitBacklog(Lock &Held, uint64_t Number, Deadline Limit) {
  auto HasStarted = [&] { return Started >= Number; };
  if (HasStarted())
    return true;
  playThrough(Held, Number);
  // The backlog may be waiting for the very function that asks.
  if (HasStarted() || HostFunctionScope::isInside())
    return HasStarted();
  hurryWorker();
  // Without one, the backlog waits only for devices, however long they take.
  for (; Limit; *Limit += std::chrono::seconds(1)) {
    ++Sleepers;
    bool InTime = Progressed.wait_until(Held, *Limit, HasStarted);
    --Sleepers;
    if (InTime || HostFunctionScope::isAnyRunning())
      return InTime;
  }
  sleepUntil(HasStarted);
  return true;
}

void GenericQueueTy::work() {
  Lock Held(Mutex);
  uint64_t Seen = 0;
  while (!Stopping || !Backlog.empty()) {
    if (!Backlog.empty() && !Playing && (Due > Started || Stopping)) {
      playNext(Held);
      // It has the backlog now, so later commands need not wait their delay.
      Due = Enqueued;
    } else if (Playing || (Backlog.empty() && Seen == Deferrals)) {
      WorkerIsParked = true;
      WorkerWoken.wait(Held);
      WorkerIsParked = false;
    } else {
      // While commands keep coming it stays awake, which saves their callers a
      // system call each.
      Seen = Deferrals;
      uint64_t Last = Enqueued;
      WorkerWoken.wait_for(Held, WorkerDelay);
      Due = std::max(Due, Last);
    }
  }
}

} // namespace offload
