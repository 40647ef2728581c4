//===- GenericQueue.cpp - Submitting commands to a queue ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericQueue.h"

#include "HostFunctionScope.h"

#include <cstring>

using namespace llvm;

namespace offload {

/// A queue that nobody waits for checks its own progress each time that this
/// many resources or checkpoints have piled up.
static constexpr size_t PollInterval = 64;
/// To bound memory, a submitting thread that reaches one of these limits waits
/// until half as many resources or deferred commands are left.
static constexpr size_t MaxRetained = 1024, MaxBacklog = 4096;

GenericQueueTy::GenericQueueTy(GenericDeviceTy &Device, WorkTracker &Tracker,
                               CommandObserverTy *Observer,
                               std::unique_ptr<StreamTy> Stream, bool Shared)
    : Device(Device), Tracker(Tracker), Observer(Observer),
      Progress(std::move(Stream), Shared),
      Backlog(Progress, Device.getClock()) {}

[[gnu::always_inline]] Error GenericQueueTy::statusOf(uint64_t Number) const {
  if (Error Lost = Device.checkAlive())
    return Lost;
  return Progress.statusOf(Number);
}

Error GenericQueueTy::checkUsable() const {
  return ActiveRecording ? makeRecordingError() : statusOf(UINT64_MAX);
}

Error GenericQueueTy::setTiming(bool On) {
  if (On) {
    if (Error Err = Device.require(OLX_FEATURE_TIMING, "timer"))
      return Err;
    if (Error Err = Device.getClock().prepare())
      return Err;
  }
  ScopedLock Lock(mutex());
  Timer.setOn(On);
  return Error::success();
}

void GenericQueueTy::forgetUser() {
  StreamTy &Stream = Progress.getStream();
  bool Borrowed = Stream.getTraits().Borrowed;
  if (uint64_t Last = countForeignCommands(); Borrowed)
    consumeError(synchronize(Last, /*OwnsStream=*/true));
  // The recording may unload a program, so it is destroyed after the unlock.
  std::shared_ptr<Recording> Cancelled;
  ScopedLock Lock(mutex());
  Cancelled = std::move(ActiveRecording);
  IsRecording = false;
  Timer.setOn(false);
  Progress.setContended(false);
  if (Borrowed) {
    Stream.getSync()->detachSignals();
  } else if (isShared() && !Progress.hasFailed()) {
    // Only a checkpoint can tell isPast() that a shared stream has finished.
    Progress.fail(requestCheckpoint());
  }
}

//===-- Submitting --------------------------------------------------------===//

/// Shows a new command to the timer and the observer. Returns its times, or
/// null if it is not to be timed.
std::shared_ptr<CommandTimes>
GenericQueueTy::announce(const CommandInfo &What) {
  std::shared_ptr<CommandTimes> Times;
  if (Timer.isOn() || (Observer && Device.supports(OLX_FEATURE_TIMING)))
    Times = Timer.add(Progress.getStream(), What.Kind != CommandInfo::Wait);
  if (Observer)
    Observer->observe(*this, What, Times);
  return Times;
}

/// Call this after each increase of the enqueued count.
void GenericQueueTy::track() {
  if (!Entry.IsListed) [[unlikely]]
    Tracker.track(*this);
}

/// Counts a command that bypasses the backlog.
void GenericQueueTy::countStarted() {
  assert(Backlog.empty() && "the command would overtake deferred ones");
  Progress.Counters.enqueue();
  Progress.Counters.start();
  track();
}

/// Returns the number of the last command. Whatever the application may have
/// appended to a shared stream is first counted as one more command.
[[gnu::always_inline]] uint64_t GenericQueueTy::countForeignCommands() {
  if (!isShared())
    return getEnqueued();
  ScopedLock Lock(mutex());
  if (Backlog.empty() && !Progress.hasFailed())
    countStarted();
  return getEnqueued();
}

bool GenericQueueTy::canAppendNow(const QueueCommand &Command) const {
  return Backlog.empty() && !Progress.isBorrowed() &&
         (!Progress.runsOnHost() || CallerWaits) &&
         (!Command.NeedsIdleStream || Progress.Counters.isStreamIdle());
}

/// The command is counted even if it fails, because a part of it may be in the
/// stream, and waits must cover that part.
[[gnu::always_inline]] inline Error
GenericQueueTy::appendNow(QueueCommand &Command,
                          std::shared_ptr<CommandTimes> &Times) {
  StreamTy &Stream = Progress.getStream();
  bool IsIdle = Progress.Counters.isStreamIdle() && !isShared();
  bool MayBlock =
      Command.MayBlock || Command.NeedsIdleStream || Stream.isFull();
  if (Times || MayBlock || Progress.runsOnHost()) [[unlikely]]
    return appendTimedOrBlocking(Command, Times, IsIdle, MayBlock);
  countStarted();
  return Command.append(Stream, IsIdle);
}

[[gnu::noinline]] Error
GenericQueueTy::appendTimedOrBlocking(QueueCommand &Command,
                                      std::shared_ptr<CommandTimes> &Times,
                                      bool IsIdle, bool MayBlock) {
  StreamTy &Stream = Progress.getStream();
  bool OnHost = Progress.runsOnHost();
  auto Append = [&](StreamTy &On) { return Command.append(On, IsIdle); };
  auto Run = [&] {
    return Times ? runTimed(Device.getClock(), Stream, Append, OnHost,
                            std::move(Times))
                 : Append(Stream);
  };
  if (OnHost) {
    // The command runs under the mutex, and may take any time. If it were
    // counted first, a fence would include it, and polling that would block.
    Error Err = Run();
    countStarted();
    return Err;
  }
  countStarted();
  return MayBlock ? Progress.appendUnlocked(Run) : Run();
}

void GenericQueueTy::defer(DeferredCommand Command) {
  Worker.defer(std::move(Command));
  track();
}

[[gnu::noinline]] void
GenericQueueTy::defer(QueueCommand &Command,
                      std::shared_ptr<CommandTimes> &Times) {
  DeferredCommand::KindTy Kind =
      Progress.runsOnHost()     ? DeferredCommand::OnHost
      : Command.NeedsIdleStream ? DeferredCommand::AppendWhenIdle
      : Command.MayBlock        ? DeferredCommand::BlockingAppend
                                : DeferredCommand::Append;
  defer({Command.save(), Kind, std::move(Times)});
}

/// Defers the host's half of a copy that passes through a staging buffer.
[[gnu::noinline]] void
GenericQueueTy::deferDelivery(const QueueCommand &Command) {
  auto Deliver = [To = Command.Delivery, From = Command.Staging.get(),
                  Size = Command.Info.Size](StreamTy &) {
    std::memcpy(To, From, Size);
    return Error::success();
  };
  defer({Deliver, DeferredCommand::BriefOnHost});
}

/// Keeps the resources of \p Command until all commands so far are complete.
/// Returns whether enough resources have piled up to check the progress.
[[gnu::always_inline]] inline bool
GenericQueueTy::retain(QueueCommand &Command) {
  uint64_t Last = getEnqueued();

  if (Command.MayWriteHost)
    Progress.Counters.noteHostWrite();
  if (Command.Program)
    Retained.keepProgram(Last, *Command.Program);
  if (!Command.Object && !Command.Staging.get())
    return false;
  size_t Before = Retained.size();
  if (Command.Object)
    Retained.keep(Last, std::move(Command.Object));
  if (Command.Staging.get())
    Retained.keep(Last, std::move(Command.Staging));
  return Retained.size() / PollInterval != Before / PollInterval;
}

void GenericQueueTy::limitBacklog() {
  if (Backlog.size() < MaxBacklog)
    return;
  Backlog.playThrough(Progress.Counters.getStarted() + MaxBacklog / 2,
                      /*AlwaysUnlock=*/true);
  Worker.resume();
}

void GenericQueueTy::limitResources(bool MayWait) {
  // A stream that is kept busy is never seen idle, so this needs a checkpoint.
  if (!Progress.isBorrowed())
    Progress.fail(Progress.addCheckpoint());
  Progress.pollCheckpoints();
  if (MayWait && Retained.size() >= MaxRetained)
    Progress.advance(std::min(Retained.getNumber(MaxRetained / 2),
                              Progress.Counters.getStarted()),
                     /*Block=*/true);
}

/// Releases what finished commands have kept alive, and returns the status of
/// command \p Number.
[[gnu::noinline]] Error GenericQueueTy::releaseAndReport(uint64_t Number) {
  Error Status = statusOf(Number);
  RetainedResources::Batch Finished;
  takeFinished(Finished);
  ScopedUnlock Unlock(mutex());
  Finished.clear();
  return Status;
}

[[gnu::always_inline]] Error GenericQueueTy::submit(QueueCommand &Command) {
  ScopedLock Lock(mutex());
  if (Command.NeedsIdleStream && Backlog.empty() && !ActiveRecording)
    Progress.advance(Progress.Counters.getStarted(), /*Block=*/false);
  if (Error Err = statusOf(UINT64_MAX))
    return Err;
  if (ActiveRecording) [[unlikely]]
    return Command.record(*ActiveRecording);

  std::shared_ptr<CommandTimes> Times;
  if (Timer.isOn() || Observer) [[unlikely]]
    Times = announce(Command.Info);
  uint64_t Number = getEnqueued() + 1;
  bool IsDirect = canAppendNow(Command);
  if (!IsDirect) [[unlikely]]
    defer(Command, Times);
  Error Err = IsDirect ? appendNow(Command, Times) : Error::success();
  if (!Err && Command.Delivery)
    deferDelivery(Command);
  bool HasPiledUp = retain(Command);
  if (Err)
    return Err;
  if (!IsDirect)
    limitBacklog();

  if (IsDirect &&
      (Progress.runsOnHost() || Progress.getStream().getTraits().Synchronous))
    Progress.awaitStarted();
  else if (HasPiledUp)
    limitResources(/*MayWait=*/IsDirect);
  else
    return Error::success();
  return releaseAndReport(Number);
}

Error GenericQueueTy::runOnHost(const CommandInfo &What,
                                unique_function<Error()> Task) {
  countForeignCommands();
  ScopedLock Lock(mutex());
  if (Error Err = checkUsable())
    return Err;
  defer({[Run = std::move(Task)](StreamTy &) mutable { return Run(); },
         DeferredCommand::OnHost, announce(What)});
  Progress.Counters.noteHostWrite();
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

//===-- Events ------------------------------------------------------------===//

static Error appendNothing(StreamTy &) { return Error::success(); }

/// Puts a checkpoint behind the last command, as soon as the stream can take
/// it.
Error GenericQueueTy::requestCheckpoint() {
  if (Backlog.empty() && Progress.isBorrowed() && Progress.lacksCheckpoint())
    defer({appendNothing, DeferredCommand::Append});
  if (Backlog.empty())
    return Progress.addCheckpoint();
  Backlog.requestCheckpoint();
  return Error::success();
}

Expected<GenericEventTy> GenericQueueTy::createEvent(TimedRange *Times) {
  countForeignCommands();
  ScopedLock Lock(mutex());
  if (Error Err = checkUsable())
    return Err;
  // An event that follows no command is timed by an empty one. This is a loop
  // because another thread's event may take that command's times.
  while (Times && Timer.lacksCommand()) {
    ScopedUnlock Unlock(mutex());
    ControlCommand Mark({CommandInfo::Other, "mark"}, appendNothing);
    Mark.MayWriteHost = false;
    if (Error Err = submit(Mark))
      return Err;
  }
  if (Times)
    *Times = Timer.takeRange();
  if (Error Err = requestCheckpoint())
    return Err;
  GenericEventTy Event{shared_from_this(), getEnqueued()};
  if (Progress.getCheckpoints().size() % PollInterval == PollInterval - 1)
    Progress.pollCheckpoints();
  return Event;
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
    ScopedLock Lock(Other.mutex());
    if (&Other == this || Other.getCompleted() >= Event.Number)
      return Other.statusOf(Event.Number);
    if (const Checkpoint *Point =
            Other.Progress.getCheckpoints().find(Event.Number))
      Signal = Point->Signal;
  }
  // The host waits for an event that is still in a backlog or on another
  // device.
  if (!Signal || &Other.Device != &Device)
    return runOnHost({CommandInfo::Wait}, [Event] {
      Event.Queue->waitUntilPast(Event.Number);
      ScopedLock Lock(Event.Queue->mutex());
      return Event.Queue->statusOf(Event.Number);
    });

  ControlCommand Wait({CommandInfo::Wait}, [Raw = Signal.get()](StreamTy &On) {
    return On.getSync()->wait(*Raw);
  });
  Wait.Object = std::move(Signal);
  return submit(Wait);
}

uint64_t GenericQueueTy::findNextEvent(uint64_t Limit) {
  ScopedLock Lock(mutex());
  if (const Checkpoint *Next =
          Progress.getCheckpoints().find(getCompleted() + 1))
    return std::min(Next->Number, Limit);
  return Backlog.findCheckpointRequest(Limit);
}

//===-- Recording ---------------------------------------------------------===//

Error GenericQueueTy::beginRecording() {
  ScopedLock Lock(mutex());
  if (Error Err = checkUsable())
    return Err;
  ActiveRecording = std::make_shared<Recording>(Device);
  IsRecording = true;
  return Error::success();
}

Expected<std::shared_ptr<Recording>> GenericQueueTy::endRecording() {
  ScopedLock Lock(mutex());
  std::shared_ptr<Recording> Recorded = std::move(ActiveRecording);
  IsRecording = false;
  Lock.unlock();
  if (!Recorded)
    return makeError(OL_ERRC_INVALID_QUEUE, "the queue is not recording");
  if (Error Err = Recorded->checkMemory())
    return Err;
  if (Error Err = Recorded->finish())
    return Err;
  return Recorded;
}

} // namespace offload
