//===- GenericQueue.cpp - In-order queues and events ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"

#include "GenericDevice.h"
#include "WorkTracker.h"

using namespace llvm;

namespace offload {

Error GenericQueueTy::makeRecordingError() {
  return makeError(OL_ERRC_INVALID_QUEUE,
                   "the queue is recording, and takes only launches, fills, "
                   "replays and copies that its device can make");
}

GenericQueueTy::GenericQueueTy(GenericDeviceTy &Device, WorkTracker &Tracker,
                               std::unique_ptr<StreamTy> Stream, bool Shared)
    : Device(Device), Tracker(Tracker), Stream(std::move(Stream)),
      Shared(Shared) {}

GenericQueueTy::~GenericQueueTy() {
  if (Worker.joinable()) {
    Lock Held(Mutex);
    Stopping = true;
    Held.unlock();
    WorkerWoken.notify_one();
    Worker.join();
  }
  // First, as it waits for the commands that use the other members.
  Stream.reset();
}

void GenericQueueTy::track() noexcept { Tracker.track(*this); }

Error GenericQueueTy::checkUsable() const {
  if (Recorder)
    return makeRecordingError();
  return statusOf(UINT64_MAX);
}

std::shared_ptr<CommandTimes>
GenericQueueTy::announce(const CommandInfo &What) {
  std::shared_ptr<CommandTimes> Times;
  if (Timing || Device.supports(OLX_FEATURE_TIMING))
    Times = SpareTimes.acquire(*Stream);
  if (Timing && What.Kind != CommandInfo::Wait)
    Untold = {Untold.First ? Untold.First : Times, Times};
  if (ObserveCommand)
    ObserveCommand(*this, What, Times);
  return Times;
}

Error GenericQueueTy::runTimed(function_ref<Error(StreamTy &)> Command,
                               bool OnHost,
                               std::shared_ptr<CommandTimes> Times) {
  auto RunOnHost = [&]() -> Error {
    Expected<int64_t> Lead = Device.getClock().getLead();
    if (!Lead)
      return Lead.takeError();
    uint64_t Start = getHostTime();
    if (Error Err = Command(*Stream))
      return Err;
    Times->set(Interval{Start + *Lead, getHostTime() + *Lead, *Lead});
    return Error::success();
  };
  Error Err = OnHost ? RunOnHost() : Stream->time(Command, Times);
  if (Err)
    Times->setNotRun();
  return Err;
}

Error GenericQueueTy::setTiming(bool On) {
  if (On) {
    if (Error Err = Device.require(OLX_FEATURE_TIMING, "timer"))
      return Err;
    if (Error Err = Device.getClock().prepare())
      return Err;
  }
  Lock Held(Mutex);
  if (std::exchange(Timing, On) != On)
    Untold = {};
  return Error::success();
}

/// \p Now gives the command to a stream. \p MakeLater returns the same with
/// its own copy of the inputs. \p Keep notes what the command needs alive, and
/// \p Record does that for a recording. With \p WhenIdle, only an idle stream
/// gets the command.
template <typename NowFn, typename LaterFn, typename KeepFn, typename RecordFn>
Error GenericQueueTy::submit(const CommandInfo &What, NowFn Now,
                             LaterFn MakeLater, KeepFn Keep, RecordFn Record,
                             bool WhenIdle) {
  // With this many things kept, it waits for half of them, to bound memory.
  constexpr size_t MaxKept = 16 * PollInterval, MaxBacklog = 4 * MaxKept;
  const StreamTy::TraitsTy &Traits = Stream->getTraits();
  Lock Held(Mutex);
  if (WhenIdle && Backlog.empty() && !Recorder)
    advance(Held, Started, /*Block=*/false);
  if (Error Err = statusOf(UINT64_MAX))
    return Err;
  if (Recorder)
    return Record(*Recorder);

  std::shared_ptr<CommandTimes> Times = isWatched() ? announce(What) : nullptr;
  bool Direct = Backlog.empty() && !Lent &&
                (!Traits.RunsOnHost || CallerWaits) &&
                (!WhenIdle || Completed == Started);
  auto Run = [&] {
    return Times ? runTimed(Now, Traits.RunsOnHost, std::move(Times))
                 : Now(*Stream);
  };
  uint64_t Number = Enqueued.load(std::memory_order_relaxed) + 1;
  size_t KeptBefore = Kept.size();
  if (Direct) {
    Error Err = WhenIdle ? Error::success() : Run();
    // If it failed, a part of it may be in the stream, which waits must cover.
    Started = countCommand();
    Keep(Number);
    if (!Err && WhenIdle)
      Err = lendStream(Held, Run);
    if (Err)
      return Err;
  } else {
    defer({MakeLater(),
           Traits.RunsOnHost ? Step::OnHost
           : WhenIdle        ? Step::AppendWhenIdle
                             : Step::Append,
           std::move(Times)});
    Keep(Number);
    if (Backlog.size() >= MaxBacklog)
      playThrough(Held, Started + MaxBacklog / 2);
  }

  bool Wait = Direct && (Traits.Synchronous || Traits.RunsOnHost);
  if (!Wait && (Kept.size() == KeptBefore || Kept.size() % PollInterval))
    return Error::success();
  if (Wait) {
    advance(Held, Started, /*Block=*/true);
  } else {
    // A stream that is kept busy is never seen idle, so this takes a signal.
    if (!Traits.RunsOnHost && !Lent)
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

Error GenericQueueTy::launch(GenericKernelTy &Kernel, const Launch &What) {
  GenericProgramTy &Program = Kernel.getProgram();
  auto MakeLater = [&] {
    return [&Kernel, Shape = What, Bytes = What.Arguments.str(),
            Slots = What.Slots.vec()](StreamTy &On) {
      return On.launch(Kernel, {Shape.Groups, Shape.GroupSize,
                                Shape.LocalMemory, Bytes, Slots, Shape.Extras});
    };
  };
  return submit(
      {CommandInfo::Launch, Kernel.getName()},
      [&](StreamTy &On) { return On.launch(Kernel, What); }, MakeLater,
      [&](uint64_t Number) {
        LastHostWrite.store(Number, std::memory_order_release);
        if (What.Extras)
          Kept.push({Number, What.Extras->shared_from_this()});
        keepProgram(Program, Number);
      },
      [&](Recording &Into) {
        Into.keep(Program.shared_from_this());
        Into.use(What);
        if (What.Extras)
          Into.keep(What.Extras->shared_from_this());
        Into.add(MakeLater());
        return Error::success();
      });
}

static void recordCopy(Recording &Into, void *To, const void *From,
                       size_t Size) {
  Into.use(To);
  Into.use(From);
  Into.add([=](StreamTy &On) { return On.copy(To, From, Size); });
}

Error GenericQueueTy::copy(void *To, const void *From, size_t Size,
                           HostUse Host, StagingBuffer Hold) {
  bool WhenIdle = needsIdleStream(Host.Pageable);
  auto Copy = [=](StreamTy &On) { return On.copy(To, From, Size); };
  auto CopyWhileIdle = [=](StreamTy &On) {
    return On.copyWhileIdle(To, From, Size);
  };
  return submit(
      {CommandInfo::Copy, {}, To, From, Size},
      [&](StreamTy &On) {
        return WhenIdle || (Completed == Started && !Shared) ? CopyWhileIdle(On)
                                                             : Copy(On);
      },
      [&]() -> decltype(Deferred::Run) {
        if (WhenIdle)
          return CopyWhileIdle;
        return Copy;
      },
      [&](uint64_t Number) {
        if (Hold.get())
          Kept.push({Number, nullptr, std::move(Hold)});
        if (Host.Writes)
          LastHostWrite.store(Number, std::memory_order_release);
      },
      [&](Recording &Into) {
        if (Hold.get())
          Into.keep(std::make_shared<StagingBuffer>(std::move(Hold)));
        recordCopy(Into, To, From, Size);
        return Error::success();
      },
      WhenIdle);
}

Error GenericQueueTy::readBack(void *To, const void *From, size_t Size,
                               StagingBuffer Staging) {
  char *Pinned = Staging.get();
  bool Appended = true;
  auto Copy = [=](StreamTy &On) { return On.copy(Pinned, From, Size); };
  return submit(
      {CommandInfo::Copy, {}, To, From, Size},
      [&](StreamTy &On) {
        Error Err = Copy(On);
        Appended = !Err;
        return Err;
      },
      [&] { return Copy; },
      [&](uint64_t) {
        auto Deliver = [=](StreamTy &) {
          std::memcpy(To, Pinned, Size);
          return Error::success();
        };
        if (Appended)
          defer({Deliver, Step::BriefOnHost});
        Kept.push({Enqueued, nullptr, std::move(Staging)});
        LastHostWrite.store(Enqueued, std::memory_order_release);
      },
      [&](Recording &Into) {
        recordCopy(Into, To, From, Size);
        return Error::success();
      });
}

Error GenericQueueTy::copyRect(const RectCopy &Rect, bool Pageable) {
  auto Copy = [Rect](StreamTy &On) { return On.copyRect(Rect); };
  return submit(
      {CommandInfo::Copy, {}, Rect.To.Ptr, Rect.From.Ptr, Rect.getBytes()},
      Copy, [&] { return Copy; },
      [&](uint64_t Number) { LastHostWrite = Number; },
      [&](Recording &Into) {
        Into.use(Rect.To.Ptr);
        Into.use(Rect.From.Ptr);
        Into.add(Copy);
        return Error::success();
      },
      needsIdleStream(Pageable));
}

Error GenericQueueTy::fill(void *To, StringRef Pattern, size_t Size) {
  auto MakeLater = [&] {
    return [To, Copy = Pattern.str(), Size](StreamTy &On) {
      return On.fill(To, Copy, Size);
    };
  };
  return submit(
      {CommandInfo::Fill, {}, To, nullptr, Size},
      [&](StreamTy &On) { return On.fill(To, Pattern, Size); }, MakeLater,
      [](uint64_t) {},
      [&](Recording &Into) {
        Into.use(To);
        Into.add(MakeLater());
        return Error::success();
      });
}

Error GenericQueueTy::enqueue(const CommandInfo &What, StreamCommand Command,
                              std::shared_ptr<void> Hold) {
  return submit(
      What, [&](StreamTy &On) { return Command(On); },
      [&] { return std::move(Command); },
      [&](uint64_t Number) {
        if (Hold)
          Kept.push({Number, std::move(Hold)});
        LastHostWrite = Number;
      },
      [&](Recording &Into) {
        Into.keep(std::move(Hold));
        Into.use(What.To);
        Into.use(What.From);
        Into.add(std::move(Command));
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
      {CommandInfo::Replay}, Replay, [&] { return Replay; },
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

void GenericQueueTy::forgetUser() {
  bool Borrowed = Stream->getTraits().Borrowed;
  if (uint64_t Last = getLast(); Borrowed)
    consumeError(synchronize(Last, /*OwnsStream=*/true));
  // Dropped last, as it may hold the last share of a program.
  std::shared_ptr<Recording> Cancelled;
  Lock Held(Mutex);
  Cancelled = std::move(Recorder);
  IsRecording = Timing = Contended = false;
  Untold = {};
  if (Borrowed)
    Stream->detachSignals();
  // Nothing else would tell isPast() that a shared stream has finished.
  else if (Shared && !Failed)
    fail(requestCheckpoint());
}

Error GenericQueueTy::runOnHost(const CommandInfo &What,
                                unique_function<Error()> Task) {
  getLast();
  Lock Held(Mutex);
  if (Error Err = checkUsable())
    return Err;
  defer({[Run = std::move(Task)](StreamTy &) mutable { return Run(); },
         Step::OnHost, isWatched() ? announce(What) : nullptr});
  LastHostWrite = Enqueued.load();
  return Error::success();
}

Error GenericQueueTy::launchHostFunction(ol_host_function_cb_t Callback,
                                         void *UserData) {
  return runOnHost({CommandInfo::Host, "host function"}, [=] {
    HostFunctionScope Inside;
    Callback(UserData);
    return Error::success();
  });
}

Error GenericQueueTy::waitEvent(const GenericEventTy &Event) {
  if (IsRecording)
    return makeRecordingError();
  if (Error Err = Device.checkAlive())
    return Err;
  if (Event.Outside) {
    Expected<bool> Passed = Event.Outside->poll(/*Block=*/false);
    if (!Passed || *Passed)
      return Passed.takeError();
    return runOnHost({CommandInfo::Wait}, [Signal = Event.Outside] {
      HostFunctionScope ForTheUser;
      return Signal->poll(/*Block=*/true).takeError();
    });
  }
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
    return runOnHost({CommandInfo::Wait}, [Event] {
      Event.Queue->waitUntilPast(Event.Number, std::nullopt);
      Lock Held(Event.Queue->Mutex);
      return Event.Queue->statusOf(Event.Number);
    });

  auto Wait = [Raw = Signal.get()](StreamTy &On) { return On.wait(*Raw); };
  return submit(
      {CommandInfo::Wait}, Wait, [&] { return Wait; },
      [&](uint64_t Number) {
        Kept.push({Number, std::move(Signal)});
        LastHostWrite = Number;
      },
      [](Recording &) { return makeRecordingError(); });
}

Expected<GenericEventTy> GenericQueueTy::createEvent(TimedRange *Times) {
  getLast();
  Lock Held(Mutex);
  if (Error Err = checkUsable())
    return Err;
  // Another thread's event may take the mark that is made for this one.
  while (Times && Timing && !Untold.Last) {
    Held.unlock();
    auto Nothing = [](StreamTy &) { return Error::success(); };
    if (Error Err = submit(
            {CommandInfo::Other, "mark"}, Nothing, [&] { return Nothing; },
            [](uint64_t) {}, [](Recording &) { return makeRecordingError(); }))
      return Err;
    Held.lock();
  }
  if (Times)
    *Times = std::exchange(Untold, {});
  if (Error Err = requestCheckpoint())
    return Err;
  if (Checkpoints.size() >= PollInterval)
    pollCheckpoints();
  return GenericEventTy{shared_from_this(), Enqueued};
}

Expected<void *> GenericQueueTy::share() {
  Lock Held(Mutex);
  // Other threads may add to the backlog whenever this one waits.
  while (Lent || !Backlog.empty()) {
    if (!awaitBacklog(Held, Enqueued, std::nullopt))
      return HostFunctionScope::refuseWait();
    sleepUntil([&] { return !Lent; });
  }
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

} // namespace offload
