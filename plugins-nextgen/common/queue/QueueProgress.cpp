//===- QueueProgress.cpp - Following the commands of a stream -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "QueueProgress.h"

#include "llvm/ADT/ScopeExit.h"

namespace offload {

template <typename UseFn>
[[gnu::always_inline]] auto QueueProgress::borrowStream(UseFn Use) {
  assert(!Borrowed && "one thread at a time calls the stream");
  Borrowed = true;
  llvm::scope_exit Return([&]() REQUIRES(QueueMutex) {
    Borrowed = false;
    Monitor.notify();
  });
  ScopedUnlock Unlock(Monitor.mutex());
  return Use();
}

void QueueProgress::awaitStream() {
  while (Borrowed)
    Monitor.wait();
}

Error QueueProgress::appendUnlocked(llvm::function_ref<Error()> Append) {
  Error Err = borrowStream(Append);
  // This thread may borrow the stream again before a waiting thread wakes up.
  // A checkpoint lets that thread wait without the stream.
  if (LockedOut)
    fail(addCheckpoint());
  return Err;
}

bool QueueProgress::lacksCheckpoint() const {
  return !Counters.isStreamIdle() && !Checkpoints.find(Counters.getStarted());
}

Error QueueProgress::addCheckpoint() {
  if (runsOnHost() || !lacksCheckpoint())
    return Error::success();
  assert(!Borrowed && "a signal is appended to the stream");
  Expected<std::shared_ptr<SignalTy>> Signal = Stream->getSync()->signal();
  if (!Signal)
    return Signal.takeError();
  Checkpoints.add(Counters.getStarted(), std::move(*Signal));
  return Error::success();
}

[[gnu::always_inline]] void QueueProgress::complete(uint64_t Number) {
  Counters.complete(Number);
  Checkpoints.dropBefore(Counters.getCompleted());
}

/// Takes the result of a poll that covers the commands up to \p Number. Returns
/// whether they have passed.
[[gnu::always_inline]] bool QueueProgress::notePoll(Expected<bool> Passed,
                                                    uint64_t Number) {
  if (!Passed) {
    fail(Passed.takeError());
    return false;
  }
  if (*Passed)
    complete(Number);
  return *Passed;
}

// A checkpoint that has passed answers for all before it. So each success
// doubles the step, and a long run of finished commands takes few polls.
void QueueProgress::pollCheckpoints() {
  for (uint64_t Step = 1;;) {
    const Checkpoint *Next = Checkpoints.find(Counters.getCompleted() + Step);
    if (Next && notePoll(Next->Signal->poll(/*Block=*/false), Next->Number))
      Step *= 2;
    else if (std::exchange(Step, 1) == 1)
      return;
  }
}

/// Whether only the stream can tell of command \p Number, but is borrowed.
bool QueueProgress::isLockedOut(uint64_t Number) const {
  return Borrowed && Counters.getCompleted() < Number &&
         !Checkpoints.find(Number);
}

/// Polling the stream saves a signal. But it also covers later commands, which
/// may never end, and a blocking poll keeps other threads out of the stream.
bool QueueProgress::shouldAskStream(uint64_t Number, bool Block) const {
  if (!Stream->getTraits().CanPoll || Borrowed)
    return false;
  // A new signal is an append, and the application may be appending right now.
  if (Shared)
    return !Checkpoints.find(Number);
  return Number == Counters.getStarted() && !(Block && Contended);
}

[[gnu::always_inline]] void QueueProgress::askStream(bool Block) {
  uint64_t Covered = Counters.getStarted();
  auto Poll = [&] { return Stream->getSync()->poll(Block); };
  if (notePoll(Block ? borrowStream(Poll) : Poll(), Covered))
    Settled = Covered;
}

[[gnu::noinline]] void QueueProgress::askCheckpoint(uint64_t Number,
                                                    bool Block) {
  if (!Checkpoints.find(Number))
    fail(addCheckpoint());
  if (Failed)
    return;
  // The copy keeps the signal alive while the mutex is dropped.
  Checkpoint Point = *Checkpoints.find(Number);
  auto Await = [&]() REQUIRES(QueueMutex) {
    ScopedUnlock Unlock(Monitor.mutex());
    return Point.Signal->poll(/*Block=*/true);
  };
  notePoll(Block ? Await() : Point.Signal->poll(Block), Point.Number);
}

[[gnu::always_inline]] void QueueProgress::advance(uint64_t Number,
                                                   bool Block) {
  assert(Number <= Counters.getStarted() && "the stream lacks this command");
  if (runsOnHost())
    return complete(Counters.getStarted());
  if (!Block)
    pollCheckpoints();
  while (Block && isLockedOut(Number)) {
    ++LockedOut;
    Monitor.wait();
    --LockedOut;
  }
  if (Counters.getCompleted() >= Number || isLockedOut(Number))
    return;
  if (shouldAskStream(Number, Block))
    askStream(Block);
  else
    askCheckpoint(Number, Block);
}

void QueueProgress::awaitLastSignal() {
  if (const Checkpoint *Last = Checkpoints.find(Counters.getCompleted());
      Last && !Failed)
    fail(Last->Signal->poll(/*Block=*/true).takeError());
}

void QueueProgress::completeOnHost() {
  assert(Counters.isStreamIdle() && "a host command follows all earlier ones");
  // The command has added nothing to the stream that would need settling.
  if (Settled == Counters.getStarted())
    ++Settled;
  Counters.start();
  complete(Counters.getStarted());
}

void QueueProgress::settle() {
  if (Settled == Counters.getStarted() || Borrowed || Failed ||
      Counters.getCompleted() < Counters.getEnqueued() ||
      !Stream->getTraits().CanPoll)
    return;
  Settled = Counters.getStarted();
  // The mutex stays held, as at most the last signal is left to wait for. A
  // shared stream may hold the application's commands, which can take any time.
  fail(Stream->getSync()->poll(/*Block=*/!Shared).takeError());
}

void QueueProgress::fail(Error Err) {
  if (!Err)
    return;
  Failure Cause = Failure::take(std::move(Err));
  awaitStream();
  if (!Failed) {
    Failed = {std::move(Cause), Counters.getCompleted()};
    // The device may still be using memory. The mutex stays held, so that no
    // thread sees the failure and reuses that memory too early.
    if (!Counters.isStreamIdle())
      Stream->drain();
  }
  // The stream will tell nothing more, and no thread may wait for ever.
  Counters.complete(Counters.getStarted());
}

} // namespace offload
