//===- GenericQueue.cpp - In-order queues and events ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"

#include "GenericDevice.h"
#include "WorkTracker.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload {

/// How many signals or buffers pile up before a queue that nobody waits for
/// looks at its own progress.
static constexpr size_t PollInterval = 64;
/// With this many, it waits for half of them, so that memory stays bounded.
static constexpr size_t MaxKept = 16 * PollInterval;

static thread_local bool InHostFunction = false;
static std::atomic<unsigned> RunningHostFunctions = 0;

static Error makeHostFunctionError() {
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "a host function may not wait for a queue or an event");
}

static Error makeRecordingError() {
  return makeError(OL_ERRC_INVALID_QUEUE,
                   "the queue is recording, and takes only launches, fills, "
                   "replays and copies that its device can make");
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

void GenericQueueTy::track() noexcept { Tracker.track(*this); }

Error GenericQueueTy::checkUsable() const {
  if (Recorder)
    return makeRecordingError();
  return statusOf(UINT64_MAX);
}

void GenericQueueTy::defer(Deferred Command) {
  if (!Worker.joinable())
    Worker = std::thread([this] { work(); });
  forgetLaunches();
  Backlog.push_back(std::move(Command));
  countCommand();
  BacklogGrew.notify_one();
}

/// \p Now gives the command to a stream. \p MakeLater returns the same with
/// its own copy of the inputs. \p Keep notes what the command needs alive, and
/// \p Record does that for a recording.
template <typename NowFn, typename LaterFn, typename KeepFn, typename RecordFn>
Error GenericQueueTy::submit(NowFn Now, LaterFn MakeLater, KeepFn Keep,
                             RecordFn Record) {
  const StreamTy::TraitsTy &Traits = Stream->getTraits();
  Lock Held(Mutex);
  if (Error Err = statusOf(UINT64_MAX))
    return Err;
  if (Recorder)
    return Record(*Recorder);

  bool Direct = Backlog.empty() && (!Traits.RunsOnHost || CallerWaits);
  if (Direct) {
    Error Err = Now(*Stream);
    Started = countCommand();
    // A part of it may be in the stream, so waits must cover it all the same.
    if (Err) {
      Keep(Started);
      return Err;
    }
  } else {
    defer({MakeLater(), Traits.RunsOnHost});
  }
  uint64_t Number = Enqueued;
  size_t KeptBefore = Kept.size();
  Keep(Number);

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
    if (Direct && Kept.size() >= MaxKept)
      advance(Held, Kept.begin()[MaxKept / 2].Number, /*Block=*/true);
  }
  Error Status = statusOf(Number);
  unlockAndRelease(Held);
  return Status;
}

/// False for a program whose last owner is letting go, and runs its
/// destructors.
bool GenericQueueTy::keepProgram(GenericProgramTy &Program, uint64_t Number) {
  for (Numbered<GenericProgramTy> &Used : Programs)
    if (Used.Object.get() == &Program) {
      Used.Number = std::max(Used.Number, Number);
      return true;
    }
  std::shared_ptr<GenericProgramTy> Owner = Program.weak_from_this().lock();
  if (!Owner)
    return false;
  Programs.push_back({Number, std::move(Owner)});
  return true;
}

void GenericQueueTy::forget(RecentLaunch &Old) {
  if (GenericKernelTy *Kernel = std::exchange(Old.Kernel, nullptr)) {
    Old.Key = ~Old.Key;
    keepProgram(Kernel->getProgram(), Old.Number);
  }
}

void GenericQueueTy::forgetLaunches() {
  if (!Programs.empty())
    for (RecentLaunch &Old : Recent)
      forget(Old);
}

Error GenericQueueTy::launch(GenericKernelTy &Kernel, const Launch &What,
                             const LaunchRequest *Request) {
  GenericProgramTy &Program = Kernel.getProgram();
  auto MakeLater = [&] {
    return [&Kernel, Shape = What, Bytes = What.Arguments.str(),
            Slots = What.Slots.vec()](StreamTy &On) {
      return On.launch(Kernel, {Shape.Groups, Shape.GroupSize,
                                Shape.LocalMemory, Bytes, Slots});
    };
  };
  return submit(
      [&](StreamTy &On) { return On.launch(Kernel, What); }, MakeLater,
      [&](uint64_t Number) {
        LastHostWrite.store(Number, std::memory_order_release);
        if (!keepProgram(Program, Number) || !Request || !Backlog.empty())
          return;

        RecentLaunch &Same = Recent[Request->Key % Recent.size()];
        forget(Same);
        if (!Stream->getTraits().Synchronous && !Stream->getTraits().RunsOnHost)
          Same = {Request->Key, Request->Sizes, &Kernel, Number, What};
      },
      [&](Recording &Into) {
        Into.keep(Program.shared_from_this());
        Into.use(What);
        Into.add(MakeLater());
        return Error::success();
      });
}

Error GenericQueueTy::copy(void *To, const void *From, size_t Size,
                           bool WritesHost, StagingBuffer Hold) {
  auto Copy = [=](StreamTy &On) { return On.copy(To, From, Size); };
  return submit(
      Copy, [&] { return Copy; },
      [&](uint64_t Number) {
        if (Hold.get())
          Kept.push({Number, nullptr, std::move(Hold)});
        if (WritesHost)
          LastHostWrite.store(Number, std::memory_order_release);
      },
      [&](Recording &Into) {
        if (Hold.get())
          Into.keep(std::make_shared<StagingBuffer>(std::move(Hold)));
        Into.use(To);
        Into.use(From);
        Into.add(Copy);
        return Error::success();
      });
}

Error GenericQueueTy::copyRect(const RectCopy &Rect) {
  auto Copy = [Rect](StreamTy &On) { return On.copyRect(Rect); };
  return submit(
      Copy, [&] { return Copy; },
      [&](uint64_t Number) { LastHostWrite = Number; },
      [&](Recording &Into) {
        Into.use(Rect.To.Ptr);
        Into.use(Rect.From.Ptr);
        Into.add(Copy);
        return Error::success();
      });
}

Error GenericQueueTy::fill(void *To, StringRef Pattern, size_t Size) {
  auto MakeLater = [&] {
    return [To, Copy = Pattern.str(), Size](StreamTy &On) {
      return On.fill(To, Copy, Size);
    };
  };
  return submit([&](StreamTy &On) { return On.fill(To, Pattern, Size); },
                MakeLater, [](uint64_t) {},
                [&](Recording &Into) {
                  Into.use(To);
                  Into.add(MakeLater());
                  return Error::success();
                });
}

Error GenericQueueTy::replay(const std::shared_ptr<Recording> &Recorded) {
  if (&Recorded->getDevice() != &Device)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "the recording was made on another device");
  if (Error Err = Recorded->checkMemory())
    return Err;

  auto Replay = [Raw = Recorded.get()](StreamTy &On) {
    return Raw->replay(On);
  };
  return submit(
      Replay, [&] { return Replay; },
      [&](uint64_t Number) {
        LastHostWrite = Number;
        if (!Kept.empty() && Kept.back().Object == Recorded)
          Kept.back().Number = Number;
        else
          Kept.push({Number, Recorded});
      },
      [&](Recording &Into) {
        Into.append(Recorded);
        return Error::success();
      });
}

Error GenericQueueTy::beginRecording() {
  Lock Held(Mutex);
  if (Error Err = checkUsable())
    return Err;
  forgetLaunches();
  Recorder = std::make_shared<Recording>(Device);
  IsRecording = true;
  return Error::success();
}

Expected<std::shared_ptr<Recording>> GenericQueueTy::endRecording() {
  Lock Held(Mutex);
  std::shared_ptr<Recording> Recorded = std::move(Recorder);
  IsRecording = false;
  Held.unlock();
  if (!Recorded)
    return makeError(OL_ERRC_INVALID_QUEUE, "the queue is not recording");
  if (Error Err = Recorded->checkMemory())
    return Err;
  if (Error Err = Recorded->finish())
    return Err;
  return Recorded;
}

void GenericQueueTy::cancelRecording() {
  if (!IsRecording)
    return;
  // Dropped last, as it may hold the last share of a program.
  std::shared_ptr<Recording> Cancelled;
  Lock Held(Mutex);
  Cancelled = std::move(Recorder);
  IsRecording = false;
}

Error GenericQueueTy::runOnHost(unique_function<Error()> Task) {
  getLast();
  Lock Held(Mutex);
  if (Error Err = checkUsable())
    return Err;
  defer({[Run = std::move(Task)](StreamTy &) mutable { return Run(); },
         /*OnHost=*/true});
  LastHostWrite = Enqueued.load();
  return Error::success();
}

Error GenericQueueTy::launchHostFunction(ol_host_function_cb_t Callback,
                                         void *UserData) {
  return runOnHost([=] {
    SaveAndRestore Inside(InHostFunction, true);
    ++RunningHostFunctions;
    Callback(UserData);
    --RunningHostFunctions;
    return Error::success();
  });
}

Error GenericQueueTy::waitEvent(const GenericEventTy &Event) {
  if (IsRecording)
    return makeRecordingError();
  if (Error Err = Device.checkAlive())
    return Err;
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

  auto Wait = [Raw = Signal.get()](StreamTy &On) { return On.wait(*Raw); };
  return submit(
      Wait, [&] { return Wait; },
      [&](uint64_t Number) {
        Kept.push({Number, std::move(Signal)});
        LastHostWrite = Number;
      },
      [](Recording &) { return makeRecordingError(); });
}

Expected<GenericEventTy> GenericQueueTy::createEvent() {
  getLast();
  Lock Held(Mutex);
  if (Error Err = checkUsable())
    return Err;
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
  if (Error Err = checkUsable())
    return Err;
  Shared = true;
  return Stream->share();
}

uint64_t GenericQueueTy::getLast() {
  if (!Shared)
    return Enqueued;
  Lock Held(Mutex);
  if (Backlog.empty() && !Failed)
    Started = countCommand();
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
    Error Err = Skip ? Error::success() : Next.Run(*Stream);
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
  Checkpoints.push({Started, std::move(*Signal)});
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
  if (!Failed) {
    Failed = std::move(What);
    LastGood = Completed;
    forgetLaunches();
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
  if (Completed >= Number)
    return;

  Numbered<SignalTy> Point{Started, nullptr};
  // Asking the stream covers later commands too, which may never end. But a new
  // signal is an append, which the user of a shared list may be making as well.
  if (!Stream->getTraits().CanPoll ||
      (Number < Started && (!Shared || findCheckpoint(Number)))) {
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
  // Without one, the backlog waits only for devices, however long they take.
  for (; Limit && !BacklogShrank.wait_until(Held, *Limit, HasStarted);
       *Limit += std::chrono::seconds(1))
    if (RunningHostFunctions)
      return false;
  BacklogShrank.wait(Held, HasStarted);
  return true;
}

void GenericQueueTy::unlockAndRelease(Lock &Held) {
  for (RecentLaunch &Old : Recent)
    if (Old.Kernel && Old.Number <= Completed)
      forget(Old);
    else if (Old.Kernel)
      keepProgram(Old.Kernel->getProgram(), Old.Number);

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
  return IsRecording ? makeRecordingError() : synchronize(getLast());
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
    if (Shared && !Stream->getTraits().CanPoll)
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
