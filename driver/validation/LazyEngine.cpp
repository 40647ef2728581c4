//===- LazyEngine.cpp - Runs commands as late as possible -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LazyEngine.h"

#include "Arguments.h"
#include "Injection.h"
#include "PageProtection.h"

using namespace llvm;

namespace zep::strict {
namespace {

/// How long a program's only thread may wait for a signal that nothing is going
/// to give, before strict mode reports a deadlock.
constexpr uint64_t DeadlockReportNanoseconds = 2'000'000'000;

/// Calls \p Pursue until its goal is reached, and waits for whatever is in the
/// way. Returns false if the time runs out.
Expected<bool> driveUntilDone(Deadline Limit, function_ref<Progress()> Pursue)
    REQUIRES(SchedulerMutex) {
  Scheduler &Shared = scheduler();
  for (;;) {
    Progress Now = Pursue();
    if (Now.Done)
      return true;
    if (Now.Blocker) {
      if (!Now.Blocker->finishRunning(Limit))
        return false;
      continue;
    }
    if (!Limit.isNever() || Shared.ManyThreads) {
      if (!Shared.SignalsChanged.sleep(SchedulerMutex, Limit))
        return false;
      continue;
    }
    // The only thread that has used the driver waits for a signal without a
    // time limit. Report the deadlock, unless another thread turns up.
    if (Shared.SignalsChanged.sleep(SchedulerMutex,
                                    Deadline(DeadlockReportNanoseconds)))
      continue;
    if (hasInjectedLoss())
      return false;
    if (!Shared.ManyThreads)
      return violation(
          Now.BehindNeighbour ? "L2" : "E1",
          ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
          Now.BehindNeighbour
              ? "an earlier command of another list, on the same queue index, "
                "waits for an event and holds this up"
              : "this depends on an event that nothing will signal");
  }
}

/// Runs the command that signals \p Subject. A stream runs its commands in
/// order, so the engine \p For need not wait for a command of its own.
Progress pursueEvent(Event &Subject, const LazyEngine *For = nullptr)
    REQUIRES(SchedulerMutex) {
  EventState &State = eventState(Subject);
  if (!State.Set) {
    if (State.Planned.empty())
      return {};
    auto [Signaller, Number] = State.Planned.front();
    if (Progress Now = Signaller->pursueCommand(Number); !State.Set)
      return {false, Now.Blocker, Now.BehindNeighbour};
  }
  LazyEngine *Signaller = State.Running.Engine;
  return {!Signaller || Signaller == For, Signaller};
}

void warnOfSecondSignal() {
  warn(
      "E1",
      "the event is signalled twice without a reset, so a wait may pass early");
}

} // namespace

Error LazyEngine::submit(const Command &Next) {
  offload::ScopedLock Lock(SchedulerMutex);
  Scheduler &Shared = scheduler();
  Shared.noteCaller();
  uint64_t Number = ++Shared.LastNumber;
  if (Next.Signal) {
    EventState &State = eventState(*Next.Signal);
    if (State.Set + State.Planned.size() > State.PendingResets)
      warnOfSecondSignal();
    State.Planned.push_back({this, Number});
    Shared.Gates.erase(Next.Signal);
    Shared.SignalsChanged.notifyAll();
  }
  for (ze_event_handle_t Wait : Next.Waits) {
    EventState &State = eventState(unwrap(Wait));
    ++State.PendingWaits;
    if (State.Set + State.Planned.size() <= State.PendingResets)
      Shared.Gates.insert(&unwrap(Wait));
  }
  Unordered.submit(Next, Number);
  if (const auto *Reset = Next.as<op::Reset>())
    ++eventState(*Reset->Subject).PendingResets;
  Queued.push_back({Number, StoredCommand(Next)});
  Unfinished.add(Number, Queued.back().Work);
  for (const Ref<Object> &Used : Queued.back().Work.objects())
    ++stateOf<Dependents>(*Used).Commands;
  if (Shared.Gates.empty() && !Shared.RunningCommands) {
    Shared.Sources.submit(Next, Number);
    watchSharedMemory(Next);
  }
  Newest = Number;
  if (!Unrun++ && !usesSchedule(ScheduleChoice::Lazy))
    Shared.Backlogged.insert(this);
  if (usesSchedule(ScheduleChoice::Random)) {
    std::chrono::microseconds Pause = advanceAtRandom();
    Lock.unlock();
    std::this_thread::sleep_for(Pause);
  }
  return Error::success();
}

void LazyEngine::passWait(Entry &Next) {
  Event &Wait = unwrap(Next.Work.Waits[Next.WaitsPassed++]);
  EventState &State = eventState(Wait);
  Failed.keep(State.Failed.error());
  assert(State.PendingWaits && "submit has counted this wait");
  if (!--State.PendingWaits)
    scheduler().Gates.erase(&Wait);
  --stateOf<Dependents>(Wait).Commands;
}

Progress LazyEngine::startNext() {
  if (usesSchedule(ScheduleChoice::Serial))
    if (Progress Now = startNeighbours(); !Now.Done)
      return Now;
  Entry &Next = Queued.front();
  for (; Next.WaitsPassed < Next.Work.Waits.size(); passWait(Next)) {
    Event &Wait = unwrap(Next.Work.Waits[Next.WaitsPassed]);
    if (Progress Now = pursueEvent(Wait, this); !Now.Done)
      return Now;
  }
  if (Next.Work.as<op::Barrier>())
    runStarted(Next.Number);
  if (Next.Work.InOrder || !Next.Work.hasWork())
    run(std::move(Next));
  else
    Started.emplace(Next.Number, std::move(Next));
  Queued.pop_front();
  return {true};
}

Progress LazyEngine::startThrough(uint64_t Number) {
  while (!Queued.empty() && Queued.front().Number <= Number) {
    if (std::exchange(Starting, true))
      return {};
    Progress Now = startNext();
    Starting = false;
    if (!Now.Done)
      return Now;
  }
  return {true};
}

void LazyEngine::runStarted(uint64_t Through) {
  SmallVector<uint64_t> Order(make_first_range(
      make_range(Started.begin(), Started.upper_bound(Through))));
  for (; !Order.empty(); Order.pop_back()) {
    if (usesSchedule(ScheduleChoice::Random))
      std::swap(Order.back(), Order[scheduler().draw(Order.size())]);
    run(std::move(Started.extract(Order.back()).mapped()));
  }
}

Progress LazyEngine::pursueCommand(uint64_t Number) {
  Progress Now = startThrough(Number);
  if (auto Found = Started.extract(Number))
    run(std::move(Found.mapped()));
  return Now;
}

void LazyEngine::run(Entry Next) {
  const StoredCommand &Work = Next.Work;
  assert(Next.WaitsPassed == Work.Waits.size() &&
         "a command runs after its waits");
  assert(Unrun && "submit has counted this command");
  Event *Signal = Work.Signal;
  bool Timed = Signal && Signal->Timed;
  if (Work.hasWork()) {
    ++scheduler().RunningCommands;
    scheduler().Sources.run(Work, Next.Number, /*Dropped=*/bool(Failed));
    Failed.keep(openMemory(Dev, Work));
  }
  auto Run = [&] { return Work.run(Dev, *Stream); };
  if (Waiters None; !Failed)
    Failed.keep(Timed ? Signal->record(Dev, *Stream, Run, None) : Run());

  if (const auto *Reset = Work.as<op::Reset>()) {
    EventState &State = eventState(*Reset->Subject);
    State.clear();
    --State.PendingResets;
  }
  if (Signal) {
    EventState &State = eventState(*Signal);
    State.Set = true;
    State.Running = {this, Next.Number};
    llvm::erase(State.Planned, State.Running);
    scheduler().SignalsChanged.notifyAll();
  }
  if (!--Unrun)
    scheduler().Backlogged.remove(this);
  // A command that gave an idle stream nothing to do has already ended.
  bool Instant = Running.empty() && !Work.hasWork() && !Timed;
  Running.push_back(std::move(Next));
  if (Instant)
    retire();
}

void LazyEngine::retire() {
  assert(!Running.empty() && "only a running command retires");
  const Entry &Old = Running.front();
  if (Old.Work.hasWork()) {
    --scheduler().RunningCommands;
    Unordered.retire(Old.Number);
    closeMemory();
  }
  if (Event *Signal = Old.Work.Signal) {
    EventState &State = eventState(*Signal);
    if (State.Running == EventState::Position{this, Old.Number}) {
      State.Running = {};
      State.Failed = Failed;
    }
  }
  // The events that the command waited for come first, and passWait has already
  // released them.
  for (const Ref<Object> &Used : Old.Work.objects().drop_front(Old.WaitsPassed))
    --stateOf<Dependents>(*Used).Commands;
  Unfinished.remove(Old.Number, Old.Work);
  Running.pop_front();
  ++Retired;
}

bool LazyEngine::finishRunning(Deadline Limit) {
  std::shared_ptr<Engine> KeepAlive = shared_from_this();
  uint64_t Goal = Retired + Running.size();
  SchedulerMutex.unlock();
  Expected<bool> Done = waitForStream(Limit);
  SchedulerMutex.lock();
  if (Done && !*Done)
    return false;
  Failed.keep(Done.takeError());
  while (Retired < Goal)
    retire();
  return true;
}

Expected<bool> LazyEngine::wait(Deadline Limit) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  uint64_t Last = Newest;
  letOthersOvertake(Limit);
  std::optional<uint64_t> Goal;
  Expected<bool> Done =
      driveUntilDone(Limit, [&]() REQUIRES(SchedulerMutex) -> Progress {
        if (!Goal) {
          Progress Now = startThrough(Last);
          // A signal may be missing because the host waits for the results of
          // the started commands before it gives that signal.
          if (Now.Done || !Now.Blocker)
            runStarted(Last);
          if (!Now.Done)
            return Now;
          Goal = Retired + Running.size();
        }
        return {Retired >= *Goal, this};
      });
  if (Done && *Done && Failed)
    return Failed.error();
  return Done;
}

Error LazyEngine::waitForUsers(const Allocation &Memory) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  std::vector<uint64_t> Users = Unfinished.find(Memory);
  if (Users.empty())
    return Error::success();
  auto Next = Users.begin();
  Expected<bool> Done =
      driveUntilDone(Deadline(), [&]() REQUIRES(SchedulerMutex) -> Progress {
        for (; Next != Users.end(); ++Next)
          if (Progress Now = pursueCommand(*Next); !Now.Done)
            return Now;
        return {true};
      });
  finishRunning(Deadline());
  return Done.takeError();
}

bool LazyEngine::isUsing(const Allocation &Memory) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  return !Unfinished.find(Memory).empty();
}

bool LazyEngine::isBusy() {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  return Unrun || !Running.empty();
}

void LazyEngine::abandon(Error Cause) {
  offload::ScopedLock Lock(SchedulerMutex);
  Failed.keep(std::move(Cause));
  runStarted(Newest);
  for (; !Queued.empty(); Queued.pop_front()) {
    Entry &Next = Queued.front();
    while (Next.WaitsPassed < Next.Work.Waits.size())
      passWait(Next);
    run(std::move(Next));
  }
  finishRunning(Deadline());
}

Error signalLazily(Event &Subject) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  EventState &State = eventState(Subject);
  if (State.Set || !State.Planned.empty())
    warnOfSecondSignal();
  State.Set = true;
  scheduler().Gates.erase(&Subject);
  scheduler().SignalsChanged.notifyAll();
  return Error::success();
}

Error resetLazily(Event &Subject) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  EventState &State = eventState(Subject);
  if (State.PendingWaits || State.Running.Engine || !State.Planned.empty())
    return violation("E1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("a command has yet to ") +
                         (State.PendingWaits ? "wait for" : "signal") +
                         " the event");
  State.clear();
  Subject.clear();
  return Error::success();
}

Expected<bool> waitLazily(Event &Subject, Deadline Limit) {
  offload::ScopedLock Lock(SchedulerMutex);
  scheduler().noteCaller();
  EventState &State = eventState(Subject);
  if (!State.Set && !State.Planned.empty())
    State.Planned.front().Engine->letOthersOvertake(Limit);
  Expected<bool> Done = driveUntilDone(
      Limit, [&]() REQUIRES(SchedulerMutex) { return pursueEvent(Subject); });
  if (Done && *Done && State.Failed)
    return State.Failed.error();
  return Done;
}

} // namespace zep::strict
