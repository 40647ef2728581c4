//===- QueueProgress.cpp - How far a queue has come -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericDevice.h"
#include "HostEvents.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offload {

const GenericQueueTy::Numbered<SignalTy> *
GenericQueueTy::findCheckpoint(uint64_t Number) const {
  auto It = partition_point(
      Checkpoints, [&](const auto &Point) { return Point.Number < Number; });
  return It == Checkpoints.end() ? nullptr : &*It;
}

/// Makes sure that a signal follows the last started command.
Error GenericQueueTy::addCheckpoint() {
  if (Completed == Started || findCheckpoint(Started))
    return Error::success();
  assert(!Lent && "a signal is an append");
  Expected<std::shared_ptr<SignalTy>> Signal = Stream->signal();
  if (!Signal)
    return Signal.takeError();
  Checkpoints.push({Started, std::move(*Signal)});
  return Error::success();
}

/// The same for the last command of all, as soon as the stream can take it.
Error GenericQueueTy::requestCheckpoint() {
  if (Backlog.empty() && Lent && Completed < Started &&
      !findCheckpoint(Started))
    defer({[](StreamTy &) { return Error::success(); }, Step::Append});
  if (Backlog.empty())
    return addCheckpoint();
  Backlog.back().WantsCheckpoint = true;
  return Error::success();
}

void GenericQueueTy::complete(uint64_t Number) {
  if (Number > Completed)
    Completed = Number;
  // The signal right behind the last finished command may still be on its way.
  while (!Checkpoints.empty() && Checkpoints.front().Number < Completed)
    Checkpoints.pop();
}

void GenericQueueTy::fail(Error Err) {
  if (!Err)
    return;
  Failure What = Failure::take(std::move(Err));
  sleepUntil([&] { return !Lent; });
  if (!Failed) {
    Failed = std::move(What);
    LastGood = Completed;
    // The device may still be at work, on memory that is about to be reused.
    if (Completed < Started && !Stream->getTraits().RunsOnHost)
      Stream->drain();
  }
  // Nothing more can be learnt from the stream, and nobody may wait for ever.
  Completed = Started;
}

Error GenericQueueTy::statusOf(uint64_t Number) const {
  if (Error Lost = Device.checkAlive())
    return Lost;
  return Failed && Number > LastGood ? Failed->toError() : Error::success();
}

void GenericQueueTy::pollCheckpoints() {
  while (const Numbered<SignalTy> *Point = findCheckpoint(Completed + 1)) {
    Expected<bool> Passed = Point->Object->poll(/*Block=*/false);
    if (!Passed)
      return fail(Passed.takeError());
    if (!*Passed)
      return;
    complete(Point->Number);
  }
}

/// Learns whether the started command \p Number is complete, or waits for it.
void GenericQueueTy::advance(Lock &Held, uint64_t Number, bool Block) {
  if (Stream->getTraits().RunsOnHost)
    return complete(Started);
  if (!Block)
    pollCheckpoints();
  auto IsOpen = [&] { return Completed < Number; };
  auto IsKeptOut = [&] { return IsOpen() && Lent && !findCheckpoint(Number); };
  if (Block)
    sleepUntil([&] { return !IsKeptOut(); });
  if (!IsOpen() || IsKeptOut())
    return;

  // Asking the stream covers later commands too, which may never end, and keeps
  // other threads out of it. But a new signal is an append, which the user of a
  // shared list may be making as well.
  bool AsksStream = Stream->getTraits().CanPoll && !Lent &&
                    (Shared ? !findCheckpoint(Number)
                            : Number == Started && !(Block && Contended));
  Numbered<SignalTy> Point{Started, nullptr};
  if (!AsksStream) {
    if (!findCheckpoint(Number))
      fail(addCheckpoint());
    if (Failed)
      return;
    Point = *findCheckpoint(Number);
  }
  auto Poll = [&]() -> Expected<bool> {
    if (!Block)
      return AsksStream ? Stream->poll(Block) : Point.Object->poll(Block);
    if (AsksStream)
      return lendStream(Held, [&] { return Stream->poll(Block); });
    Held.unlock();
    Expected<bool> Passed = Point.Object->poll(Block);
    Held.lock();
    return Passed;
  };
  Expected<bool> Passed = Poll();
  if (!Passed)
    return fail(Passed.takeError());
  if (!*Passed)
    return;
  complete(Point.Number);
  if (AsksStream)
    Settled = Point.Number;
}

/// Has the driver print its kernels' text and recycle what they used, which a
/// wait for a signal leaves undone. Only that signal's end is left to wait for.
void GenericQueueTy::settle() {
  if (Settled == Started || Completed < Enqueued || Lent || Failed ||
      !Stream->getTraits().CanPoll)
    return;
  Settled = Started;
  fail(Stream->poll(/*Block=*/!Shared).takeError());
}

void GenericQueueTy::unlockAndRelease(Lock &Held) {

  SmallVector<Needed, PollInterval> Released;
  erase_if(Programs, [&](Numbered<GenericProgramTy> &Used) {
    if (Used.Number <= Completed)
      Released.push_back({0, std::move(Used.Object)});
    return !Used.Object;
  });
  while (!Kept.empty() && Kept.front().Number <= Completed) {
    Released.push_back(Kept.pop());
    if (Released.size() == Released.capacity()) {
      Held.unlock();
      Released.clear();
      Held.lock();
    }
  }
  Held.unlock();
}

Error GenericQueueTy::synchronize() {
  return IsRecording ? makeRecordingError()
                     : synchronize(getLast(), /*OwnsStream=*/true);
}

Error GenericQueueTy::synchronize(uint64_t Number, bool OwnsStream) {
  Lock Held(Mutex);
  if (!awaitBacklog(Held, Number, std::nullopt))
    return HostFunctionScope::refuseWait();
  // Other threads may append to a shared stream during the wait.
  if (Shared && OwnsStream && !Lent && !Failed && !findCheckpoint(Number))
    fail(addCheckpoint());
  advance(Held, Number, /*Block=*/true);
  if (OwnsStream)
    settle();
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  return Status;
}

Expected<bool> GenericQueueTy::isComplete(uint64_t Number) {
  Lock Held(Mutex);
  if (Number > Started)
    hurryWorker();
  advance(Held, std::min(Number, Started), /*Block=*/false);
  bool Done = Completed >= Number;
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  if (Status)
    return Status;
  return Done;
}

Expected<std::shared_ptr<SignalTy>> GenericQueueTy::getSignal(uint64_t Number) {
  Lock Held(Mutex);
  if (!awaitBacklog(Held, Number, std::nullopt))
    return HostFunctionScope::refuseWait();
  if (Error Err = statusOf(Number))
    return Err;
  // An unfinished event has a checkpoint.
  if (Completed < Number)
    return findCheckpoint(Number)->Object;
  return Device.createPassedSignal();
}

bool GenericQueueTy::isPast(uint64_t Number) {
  if (Completed < Number) {
    Lock Held(Mutex);
    // The user of a shared stream may be appending to it.
    if (Shared)
      pollCheckpoints();
    else if (Number <= Started)
      advance(Held, Number, /*Block=*/false);
  }
  return Completed >= Number;
}

void GenericQueueTy::holdUntilPast(uint64_t Number, GenericProgramTy &Program) {
  Lock Held(Mutex);
  if (Completed < Number)
    keepProgram(Program, Number);
}

void GenericQueueTy::waitForStream() {
  Lock Held(Mutex);
  advance(Held, Started, /*Block=*/true);
}

void GenericQueueTy::waitUntilPast(uint64_t Number, Deadline Limit) {
  Lock Held(Mutex);
  awaitBacklog(Held, Number, Limit);
  advance(Held, std::min(Number, Started), /*Block=*/true);
}

} // namespace offload
