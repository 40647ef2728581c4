//===- GenericQueue.cpp - In-order queues and events ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"

#include "WorkTracker.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload {

/// How many signals or buffers pile up before a queue that nobody waits for
/// looks at its own progress.
static constexpr size_t PollInterval = 64;

static thread_local bool InHostFunction = false;

static Error makeHostFunctionError() {
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "a host function may not wait for a queue or an event");
}

bool GenericQueueTy::isInHostFunction() { return InHostFunction; }

GenericQueueTy::GenericQueueTy(GenericDeviceTy &Device, WorkTracker &Tracker,
                               std::unique_ptr<StreamTy> Stream)
    : Device(Device), Tracker(Tracker), Stream(std::move(Stream)) {}

GenericQueueTy::~GenericQueueTy() {
  if (Worker.joinable()) {
    Lock Held(Mutex);
    Stopping = true;
    Held.unlock();
    BacklogGrew.notify_one();
    Worker.join();
  }
  // First, as it waits for the commands that use the other members.
  Stream.reset();
}

//===-- Commands ----------------------------------------------------------===//

void GenericQueueTy::countCommand() {
  ++Enqueued;
  if (!Tracked)
    Tracker.track(*this);
}

void GenericQueueTy::defer(Deferred Command) {
  if (!Worker.joinable())
    Worker = std::thread([this] { work(); });
  Backlog.push_back(std::move(Command));
  countCommand();
  BacklogGrew.notify_one();
}

/// \p Now gives the command to the stream. \p MakeLater returns the same with
/// its own copy of the inputs. \p Keep notes what the command needs alive.
template <typename NowFn, typename LaterFn, typename KeepFn>
Error GenericQueueTy::submit(NowFn Now, LaterFn MakeLater, KeepFn Keep) {
  const StreamTy::TraitsTy &Traits = Stream->getTraits();
  Lock Held(Mutex);
  if (Failed)
    return Failed->toError();

  bool Direct = Backlog.empty() && (!Traits.RunsOnHost || CallerWaits);
  if (Direct) {
    if (Error Err = Now())
      return Err;
    countCommand();
    ++Started;
  } else {
    defer({MakeLater(), Traits.RunsOnHost});
  }
  size_t KeptBefore = Kept.size();
  Keep();

  uint64_t Number = Enqueued;
  bool Wait = Direct && (Traits.Synchronous || Traits.RunsOnHost);
  if (!Wait && (Kept.size() == KeptBefore || Kept.size() % PollInterval))
    return Error::success();
  if (Wait) {
    advance(Held, Started, /*Block=*/true);
  } else {
    // A stream that is kept busy is never seen idle, so this takes a signal.
    if (!Traits.RunsOnHost)
      fail(addCheckpoint());
    pollCheckpoints();
  }
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  return Status;
}

void GenericQueueTy::keepProgram(GenericProgramTy &Program) {
  for (Numbered<GenericProgramTy> &Used : Programs)
    if (Used.Object.get() == &Program) {
      Used.Number = Enqueued;
      return;
    }
  // A program whose last owner is letting go may still run its destructors.
  if (std::shared_ptr<GenericProgramTy> Owner = Program.weak_from_this().lock())
    Programs.push_back({Enqueued, std::move(Owner)});
}

Error GenericQueueTy::launch(GenericKernelTy &Kernel, const Launch &What) {
  return submit([&] { return Stream->launch(Kernel, What); },
                [&] {
                  return [this, &Kernel, Later = What,
                          Bytes = What.Arguments.str(),
                          Slots = What.Slots.vec()]() mutable {
                    Later.Arguments = Bytes;
                    Later.Slots = Slots;
                    return Stream->launch(Kernel, Later);
                  };
                },
                [&] {
                  keepProgram(Kernel.getProgram());
                  LastHostWrite = Enqueued.load();
                });
}

Error GenericQueueTy::copy(void *To, const void *From, size_t Size,
                           bool WritesHost, std::shared_ptr<void> Hold) {
  auto Copy = [=, this] { return Stream->copy(To, From, Size); };
  return submit(
      Copy, [&] { return Copy; },
      [&] {
        if (Hold)
          Kept.push_back({Enqueued, std::move(Hold)});
        if (WritesHost)
          LastHostWrite = Enqueued.load();
      });
}

Error GenericQueueTy::copyRect(const RectCopy &Rect) {
  auto Copy = [this, Rect] { return Stream->copyRect(Rect); };
  return submit(
      Copy, [&] { return Copy; }, [&] { LastHostWrite = Enqueued.load(); });
}

Error GenericQueueTy::fill(void *To, StringRef Pattern, size_t Size) {
  return submit([&] { return Stream->fill(To, Pattern, Size); },
                [&] {
                  return [this, To, Copy = Pattern.str(), Size] {
                    return Stream->fill(To, Copy, Size);
                  };
                },
                [] {});
}

Error GenericQueueTy::runOnHost(unique_function<Error()> Task) {
  getLast();
  Lock Held(Mutex);
  if (Failed)
    return Failed->toError();
  defer({std::move(Task), /*OnHost=*/true});
  LastHostWrite = Enqueued.load();
  return Error::success();
}

Error GenericQueueTy::launchHostFunction(ol_host_function_cb_t Callback,
                                         void *UserData) {
  return runOnHost([=] {
    SaveAndRestore Inside(InHostFunction, true);
    Callback(UserData);
    return Error::success();
  });
}

Error GenericQueueTy::waitEvent(const GenericEventTy &Event) {
  GenericQueueTy &Other = *Event.Queue;
  std::shared_ptr<SignalTy> Signal;
  {
    Lock Held(Other.Mutex);
    if (&Other == this || Other.Completed >= Event.Number)
      return Other.statusOf(Event.Number);
    if (const Numbered<SignalTy> *Point = Other.findCheckpoint(Event.Number))
      Signal = Point->Object;
  }
  if (!Signal || &Other.Device != &Device)
    return runOnHost([Event] {
      Event.Queue->waitUntilPast(Event.Number, std::nullopt);
      Lock Held(Event.Queue->Mutex);
      return Event.Queue->statusOf(Event.Number);
    });

  auto Wait = [this, Raw = Signal.get()] { return Stream->wait(*Raw); };
  return submit(
      Wait, [&] { return Wait; },
      [&] {
        Kept.push_back({Enqueued, std::move(Signal)});
        LastHostWrite = Enqueued.load();
      });
}

Expected<GenericEventTy> GenericQueueTy::createEvent() {
  getLast();
  Lock Held(Mutex);
  if (Failed)
    return Failed->toError();
  if (!Backlog.empty())
    Backlog.back().WantsCheckpoint = true;
  else if (Error Err = addCheckpoint())
    return Err;
  if (Checkpoints.size() >= PollInterval)
    pollCheckpoints();
  return GenericEventTy{shared_from_this(), Enqueued};
}

Expected<void *> GenericQueueTy::share() {
  Lock Held(Mutex);
  if (!awaitBacklog(Held, Enqueued, std::nullopt))
    return makeHostFunctionError();
  if (Failed)
    return Failed->toError();
  Shared = true;
  return Stream->share();
}

uint64_t GenericQueueTy::getLast() {
  if (!Shared)
    return Enqueued;
  Lock Held(Mutex);
  if (Backlog.empty() && !Failed) {
    countCommand();
    ++Started;
  }
  return Enqueued;
}

void GenericQueueTy::work() {
  Lock Held(Mutex);
  while (true) {
    BacklogGrew.wait(Held, [&] { return Stopping || !Backlog.empty(); });
    if (Backlog.empty())
      return;

    // It stays at the front meanwhile, so that new commands line up behind it.
    Deferred &Next = Backlog.front();
    if (Next.OnHost) {
      advance(Held, Started, /*Block=*/true);
      // Finishing this command frees the last signal, which the stream may owe.
      if (!Checkpoints.empty() && !Failed)
        fail(Checkpoints.back().Object->poll(/*Block=*/true).takeError());
    }
    bool Skip = Failed.has_value();
    if (Next.OnHost)
      Held.unlock();
    Error Err = Skip ? Error::success() : Next.Run();
    Next.Run = nullptr;
    if (Next.OnHost)
      Held.lock();

    if (Err) {
      advance(Held, Started, /*Block=*/true);
      fail(std::move(Err));
    }
    ++Started;
    if (Next.OnHost || Failed)
      complete(Started);
    else if (Next.WantsCheckpoint)
      fail(addCheckpoint());
    Backlog.pop_front();
    BacklogShrank.notify_all();
  }
}

//===-- Progress ----------------------------------------------------------===//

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
  Expected<std::shared_ptr<SignalTy>> Signal = Stream->signal();
  if (!Signal)
    return Signal.takeError();
  Checkpoints.push_back({Started, std::move(*Signal)});
  return Error::success();
}

void GenericQueueTy::complete(uint64_t Number) {
  if (Number > Completed)
    Completed = Number;
  // The signal right behind the last finished command may still be on its way.
  while (!Checkpoints.empty() && Checkpoints.front().Number < Completed)
    Checkpoints.pop_front();
}

void GenericQueueTy::fail(Error Err) {
  if (!Err)
    return;
  Failure What = Failure::take(std::move(Err));
  if (!Failed) {
    Failed = std::move(What);
    LastGood = Completed;
  }
  // Nothing more can be learnt from the stream, and nobody may wait for ever.
  Completed = Started;
}

Error GenericQueueTy::statusOf(uint64_t Number) const {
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
  if (Completed >= Number)
    return;

  Numbered<SignalTy> Point{Started, nullptr};
  // Asking the stream covers later commands too, which may never end.
  if (Number < Started || !Stream->getTraits().CanPoll) {
    if (!findCheckpoint(Number))
      fail(addCheckpoint());
    if (Failed)
      return;
    Point = *findCheckpoint(Number);
  }
  if (Block)
    Held.unlock();
  Expected<bool> Passed =
      Point.Object ? Point.Object->poll(Block) : Stream->poll(Block);
  if (Block)
    Held.lock();
  if (!Passed)
    fail(Passed.takeError());
  else if (*Passed)
    complete(Point.Number);
}

bool GenericQueueTy::awaitBacklog(Lock &Held, uint64_t Number, Deadline Limit) {
  auto HasStarted = [&] { return Started >= Number; };
  // The backlog may be waiting for the very function that asks.
  if (HasStarted() || InHostFunction)
    return HasStarted();
  if (Limit)
    return BacklogShrank.wait_until(Held, *Limit, HasStarted);
  BacklogShrank.wait(Held, HasStarted);
  return true;
}

void GenericQueueTy::unlockAndRelease(Lock &Held) {
  SmallVector<std::shared_ptr<void>, 8> Released;
  for (; !Kept.empty() && Kept.front().Number <= Completed; Kept.pop_front())
    Released.push_back(std::move(Kept.front().Object));
  erase_if(Programs, [&](Numbered<GenericProgramTy> &Used) {
    if (Used.Number <= Completed)
      Released.push_back(std::move(Used.Object));
    return !Used.Object;
  });
  Held.unlock();
}

Error GenericQueueTy::synchronize(uint64_t Number) {
  Lock Held(Mutex);
  if (!awaitBacklog(Held, Number, std::nullopt))
    return makeHostFunctionError();
  advance(Held, Number, /*Block=*/true);
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  return Status;
}

Expected<bool> GenericQueueTy::isComplete(uint64_t Number) {
  Lock Held(Mutex);
  advance(Held, std::min(Number, Started), /*Block=*/false);
  bool Done = Completed >= Number;
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  if (Status)
    return Status;
  return Done;
}

bool GenericQueueTy::isPast(uint64_t Number) {
  if (Completed < Number) {
    Lock Held(Mutex);
    if (Number <= Started)
      advance(Held, Number, /*Block=*/false);
  }
  return Completed >= Number;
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
