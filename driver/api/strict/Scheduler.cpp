//===- Scheduler.cpp - Lazy execution -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A command passes through three stages. It is queued until its waits are over;
// commands leave that stage in order, as they do on hardware. It is then
// started until something needs its result, and running until a wait has seen
// it end.
//
// Streams never wait for each other: the thread that needs a result waits for
// one stream at a time. So whatever the client can know to be finished has left
// the last stage, and the checks for objects in use raise no false alarm.
//
//===----------------------------------------------------------------------===//

#include "api/strict/Scheduler.h"

#include "api/Entry.h"
#include "api/strict/Guard.h"

#include <deque>
#include <map>

using namespace llvm;

namespace zep::strict {
namespace {

/// How long the only thread waits for a signal that nothing is to give.
constexpr uint64_t PatienceNanoseconds = 2'000'000'000;

struct Scheduler {
  /// Takes the lock for a call of the client's.
  std::unique_lock<std::mutex> enter() {
    std::unique_lock Lock(Mutex);
    std::thread::id Caller = std::this_thread::get_id();
    ManyThreads |= LastCaller != std::thread::id() && LastCaller != Caller;
    LastCaller = Caller;
    return Lock;
  }

  /// Wakes the threads that wait for a signal to be given or planned.
  void announce() {
    ++Changes;
    Changed.notify_all();
  }

  std::mutex Mutex;
  std::condition_variable Changed;
  uint64_t Changes = 0;
  std::thread::id LastCaller;
  bool ManyThreads = false;
};

Scheduler &scheduler() {
  static auto *const Instance = new Scheduler;
  return *Instance;
}

/// How far a goal has come.
struct Progress {
  bool Done = false;
  /// Whose running commands are in the way. If null, a signal is missing.
  LazyEngine *Blocker = nullptr;
};

Progress pursueEvent(Event &Subject, const LazyEngine *For = nullptr);

Error doubleSignal() {
  return violation("E1", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                   "the event is signalled twice without a reset");
}

} // namespace

/// All of it is guarded by the scheduler's lock.
class LazyEngine final : public Engine {
public:
  using Engine::Engine;

  Error submit(const Command &Next) override;
  Expected<bool> wait(Deadline Limit) override;
  Error waitForUsers(const Allocation &Memory) override;
  bool isKnownToUse(const Allocation &Memory) override;
  bool isKnownToBeBusy() override;

  /// Runs the command \p Number, and no more than it takes to get there.
  Progress pursueCommand(uint64_t Number);

  /// Waits for the running commands, without \p Lock. False on a timeout.
  bool finishRunning(std::unique_lock<std::mutex> &Lock, Deadline Limit);

private:
  struct Entry {
    uint64_t Number;
    StoredCommand Work;
    size_t WaitsPassed = 0;
  };

  Progress startThrough(uint64_t Number);
  Progress startNext();
  void runStarted(uint64_t Through);
  void run(Entry Next);
  void retire();
  std::vector<uint64_t> usersOf(const Allocation &Memory) const;

  uint64_t Submitted = 0;
  std::deque<Entry> Queued;
  std::map<uint64_t, Entry> Started;
  std::deque<Entry> Running;
  uint64_t Retired = 0;  ///< How many have left Running.
  bool Starting = false; ///< Stops the search at a cycle of waits.
  Failure Failed;
};

namespace {

/// Repeats \p Pursue, and waits for what is in its way, until it is done.
Expected<bool> demand(std::unique_lock<std::mutex> &Lock, Deadline Limit,
                      function_ref<Progress()> Pursue) {
  Scheduler &Shared = scheduler();
  for (;;) {
    Progress Now = Pursue();
    if (Now.Done)
      return true;
    if (Now.Blocker) {
      if (!Now.Blocker->finishRunning(Lock, Limit))
        return false;
      continue;
    }
    auto HasChanged = [&, Seen = Shared.Changes] {
      return Shared.Changes != Seen;
    };
    if (Limit.isNever() && !Shared.ManyThreads &&
        !Deadline(PatienceNanoseconds)
             .sleep(Shared.Changed, Lock, HasChanged) &&
        !Shared.ManyThreads)
      return violation("E1", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                       "this depends on an event that nothing will signal");
    if (!Limit.sleep(Shared.Changed, Lock, HasChanged))
      return false;
  }
}

/// A stream keeps its own order, so \p For need not wait for its own commands.
Progress pursueEvent(Event &Subject, const LazyEngine *For) {
  EventState &State = Subject.Lazy;
  if (!State.Set) {
    if (State.Planned.empty())
      return {};
    auto [Signaller, Number] = State.Planned.front();
    if (Progress Now = Signaller->pursueCommand(Number); !State.Set)
      return {false, Now.Blocker};
  }
  LazyEngine *Signaller = State.Running.Engine;
  return {!Signaller || Signaller == For, Signaller};
}

void clear(EventState &State) {
  State.Set = false;
  State.Running = {};
  State.Failed = {};
}

} // namespace

Error LazyEngine::submit(const Command &Next) {
  auto Lock = scheduler().enter();
  if (Next.Signal) {
    EventState &State = Next.Signal->Lazy;
    if (State.Set + State.Planned.size() > State.PendingResets)
      return doubleSignal();
    State.Planned.push_back({this, Submitted + 1});
    scheduler().announce();
  }
  for (ze_event_handle_t Wait : Next.Waits)
    ++unwrap(Wait).Lazy.PendingWaits;
  if (const auto *Reset = Next.as<op::Reset>())
    ++Reset->Subject->Lazy.PendingResets;
  Queued.push_back({++Submitted, StoredCommand(Next)});
  for (const Ref<Object> &Used : Queued.back().Work.objects())
    ++Used->PendingUses;
  return Error::success();
}

Progress LazyEngine::startNext() {
  Entry &Next = Queued.front();
  for (; Next.WaitsPassed < Next.Work.Waits.size(); ++Next.WaitsPassed) {
    Event &Wait = unwrap(Next.Work.Waits[Next.WaitsPassed]);
    if (Progress Now = pursueEvent(Wait, this); !Now.Done)
      return Now;
    Failed.keep(Wait.Lazy.Failed.error());
    --Wait.Lazy.PendingWaits;
    --Wait.PendingUses;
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
  for (auto End = Started.upper_bound(Through); End != Started.begin();)
    run(std::move(Started.extract(std::prev(End)).mapped()));
}

Progress LazyEngine::pursueCommand(uint64_t Number) {
  Progress Now = startThrough(Number);
  if (auto Found = Started.extract(Number))
    run(std::move(Found.mapped()));
  return Now;
}

void LazyEngine::run(Entry Next) {
  const StoredCommand &Work = Next.Work;
  Event *Signal = Work.Signal;
  bool Timed = Signal && Signal->Timed;
  if (Work.hasWork())
    Failed.keep(openMemory(Dev, Work));
  if (Timed && !Failed)
    Failed.keep(Signal->recordStart(Dev, *Stream));
  if (!Failed)
    Failed.keep(Work.run(Dev, *Stream));
  if (Waiters None; Timed && !Failed)
    Failed.keep(Signal->recordEnd(Dev, *Stream, None));

  if (const auto *Reset = Work.as<op::Reset>()) {
    clear(Reset->Subject->Lazy);
    --Reset->Subject->Lazy.PendingResets;
  }
  if (Signal) {
    Signal->Lazy.Set = true;
    Signal->Lazy.Running = {this, Next.Number};
    llvm::erase(Signal->Lazy.Planned, Signal->Lazy.Running);
    scheduler().announce();
  }
  bool Instant = Running.empty() && !Work.hasWork() && !Timed;
  Running.push_back(std::move(Next));
  if (Instant)
    retire();
}

void LazyEngine::retire() {
  const Entry &Old = Running.front();
  if (Old.Work.hasWork())
    closeMemory();
  if (Event *Signal = Old.Work.Signal;
      Signal &&
      Signal->Lazy.Running == EventState::Position{this, Old.Number}) {
    Signal->Lazy.Running = {};
    Signal->Lazy.Failed = Failed;
  }
  // Its waits come first, and were let go as they passed.
  for (const Ref<Object> &Used : Old.Work.objects().drop_front(Old.WaitsPassed))
    --Used->PendingUses;
  Running.pop_front();
  ++Retired;
}

bool LazyEngine::finishRunning(std::unique_lock<std::mutex> &Lock,
                               Deadline Limit) {
  std::shared_ptr<Engine> KeepAlive = shared_from_this();
  uint64_t Goal = Retired + Running.size();
  Lock.unlock();
  Expected<bool> Done = waitForStream(Limit);
  Lock.lock();
  if (Done && !*Done)
    return false;
  Failed.keep(Done.takeError());
  while (Retired < Goal)
    retire();
  return true;
}

Expected<bool> LazyEngine::wait(Deadline Limit) {
  auto Lock = scheduler().enter();
  uint64_t Last = Submitted;
  std::optional<uint64_t> Goal;
  Expected<bool> Done = demand(Lock, Limit, [&]() -> Progress {
    if (!Goal) {
      Progress Now = startThrough(Last);
      // The missing signal may come from a host that watches their results.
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

std::vector<uint64_t> LazyEngine::usersOf(const Allocation &Memory) const {
  std::vector<uint64_t> Users;
  auto Collect = [&](const auto &Stage) {
    for (const Entry &Candidate : Stage)
      if (Candidate.Work.mayUse(Memory))
        Users.push_back(Candidate.Number);
  };
  Collect(Running);
  Collect(make_second_range(Started));
  Collect(Queued);
  return Users;
}

Error LazyEngine::waitForUsers(const Allocation &Memory) {
  auto Lock = scheduler().enter();
  std::vector<uint64_t> Users = usersOf(Memory);
  if (Users.empty())
    return Error::success();
  auto Next = Users.begin();
  Expected<bool> Done = demand(Lock, Deadline(), [&]() -> Progress {
    for (; Next != Users.end(); ++Next)
      if (Progress Now = pursueCommand(*Next); !Now.Done)
        return Now;
    return {true};
  });
  finishRunning(Lock, Deadline());
  return Done.takeError();
}

bool LazyEngine::isKnownToUse(const Allocation &Memory) {
  auto Lock = scheduler().enter();
  return !usersOf(Memory).empty();
}

bool LazyEngine::isKnownToBeBusy() {
  auto Lock = scheduler().enter();
  return Retired != Submitted;
}

std::shared_ptr<Engine>
makeLazyEngine(Device &Dev, std::unique_ptr<backend::Stream> Stream) {
  return std::make_shared<LazyEngine>(Dev, std::move(Stream));
}

Error signal(Event &Subject) {
  auto Lock = scheduler().enter();
  EventState &State = Subject.Lazy;
  if (State.Set || !State.Planned.empty())
    return doubleSignal();
  State.Set = true;
  scheduler().announce();
  return Error::success();
}

Error reset(Event &Subject) {
  auto Lock = scheduler().enter();
  EventState &State = Subject.Lazy;
  if (State.PendingWaits || State.Running.Engine || !State.Planned.empty())
    return violation("E1", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                     Twine("a command has yet to ") +
                         (State.PendingWaits ? "wait for" : "signal") +
                         " the event");
  clear(State);
  Subject.clear();
  return Error::success();
}

Expected<bool> wait(Event &Subject, Deadline Limit) {
  auto Lock = scheduler().enter();
  Expected<bool> Done =
      demand(Lock, Limit, [&] { return pursueEvent(Subject); });
  if (Done && *Done && Subject.Lazy.Failed)
    return Subject.Lazy.Failed.error();
  return Done;
}

} // namespace zep::strict
