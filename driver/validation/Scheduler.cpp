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

#include "Scheduler.h"

#include "Entry.h"
#include "GuardedMemory.h"
#include "Hazards.h"

#include "llvm/ADT/SetVector.h"

#include <cstdio>
#include <deque>
#include <map>
#include <random>

using namespace llvm;

namespace zep::strict {
namespace {

/// How long the only thread waits for a signal that nothing is to give.
constexpr uint64_t PatienceNanoseconds = 2'000'000'000;

bool follows(ScheduleChoice Choice) { return settings().Schedule == Choice; }

uint64_t seed() {
  static const uint64_t Chosen = []() -> uint64_t {
    if (settings().Seed || !follows(ScheduleChoice::Random))
      return settings().Seed.value_or(0);
    // The driver cannot see a client fail, so it tells the seed beforehand.
    unsigned Drawn = std::random_device()();
    std::fprintf(stderr, "ze_portable: repeat with ZE_PORTABLE_SEED=%u\n",
                 Drawn);
    return Drawn;
  }();
  return Chosen;
}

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

  /// A number below \p Bound. Distributions would differ between libraries.
  uint64_t draw(uint64_t Bound) { return Dice() % Bound; }

  std::mutex Mutex;
  std::condition_variable Changed;
  /// Commands are numbered in the order of submission, across all engines.
  uint64_t LastNumber = 0;
  /// Those with commands that have not run. The lazy schedule needs none.
  SetVector<LazyEngine *> Backlogged;
  std::mt19937_64 Dice{seed()};
  /// Events that commands wait for and none is yet to signal. While there are
  /// any, the host may know that a command has not begun.
  DenseSet<const Event *> Gates;
  size_t RunningCommands = 0;
  CopySources Sources;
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
  /// Whether it is another list of the same queue that lacks the signal.
  bool BehindNeighbour = false;
};

Progress pursueEvent(Event &Subject, const LazyEngine *For = nullptr);

void warnOfSecondSignal() {
  warn(
      "E1",
      "the event is signalled twice without a reset, so a wait may pass early");
}

} // namespace

/// All of it is guarded by the scheduler's lock.
class LazyEngine final : public Engine {
public:
  LazyEngine(const HardwareQueue &Where,
             std::unique_ptr<backend::Stream> Stream)
      : Engine(*Where.Dev, std::move(Stream)), Where(Where) {}

  Error submit(const Command &Next) override;
  Expected<bool> wait(Deadline Limit) override;
  Error waitForUsers(const Allocation &Memory) override;
  bool isKnownToUse(const Allocation &Memory) override;
  bool isKnownToBeBusy() override;
  void abandon(Error Cause) override;

  /// Runs the command \p Number, and no more than it takes to get there.
  Progress pursueCommand(uint64_t Number);

  /// Waits for the running commands, without \p Lock. False on a timeout.
  bool finishRunning(std::unique_lock<std::mutex> &Lock, Deadline Limit);

  /// In the reversed schedule, finishes what other lists got after this one's
  /// oldest command that has not run, the newest list first.
  void letOthersOvertake(std::unique_lock<std::mutex> &Lock, Deadline Limit);

private:
  struct Entry {
    uint64_t Number;
    StoredCommand Work;
    size_t WaitsPassed = 0;
  };

  static void stir(std::unique_lock<std::mutex> &Lock);
  Progress startNeighbours();
  void passWait(Entry &Next);
  Progress startThrough(uint64_t Number);
  Progress startNext();
  void runStarted(uint64_t Through);
  void run(Entry Next);
  void retire();
  std::vector<uint64_t> usersOf(const Allocation &Memory) const;

  const HardwareQueue Where;
  uint64_t Newest = 0;
  size_t Unrun = 0;
  std::deque<Entry> Queued;
  std::map<uint64_t, Entry> Started;
  std::deque<Entry> Running;
  uint64_t Retired = 0;  ///< How many have left Running.
  bool Starting = false; ///< Stops the search at a cycle of waits.
  Failure Failed;
  UnorderedAccesses Unordered;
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
      return violation(
          Now.BehindNeighbour ? "L2" : "E1",
          ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
          Now.BehindNeighbour
              ? "an earlier command of another list, on the same queue index, "
                "waits for an event and holds this up"
              : "this depends on an event that nothing will signal");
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
      return {false, Now.Blocker, Now.BehindNeighbour};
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
  Scheduler &Shared = scheduler();
  auto Lock = Shared.enter();
  uint64_t Number = ++Shared.LastNumber;
  if (Next.Signal) {
    EventState &State = Next.Signal->Lazy;
    if (State.Set + State.Planned.size() > State.PendingResets)
      warnOfSecondSignal();
    State.Planned.push_back({this, Number});
    Shared.Gates.erase(Next.Signal);
    Shared.announce();
  }
  for (ze_event_handle_t Wait : Next.Waits) {
    EventState &State = unwrap(Wait).Lazy;
    ++State.PendingWaits;
    if (State.Set + State.Planned.size() <= State.PendingResets)
      Shared.Gates.insert(&unwrap(Wait));
  }
  Unordered.submit(Next, Number);
  if (const auto *Reset = Next.as<op::Reset>())
    ++Reset->Subject->Lazy.PendingResets;
  Queued.push_back({Number, StoredCommand(Next)});
  for (const Ref<Object> &Used : Queued.back().Work.objects())
    ++Used->PendingUses;
  if (Shared.Gates.empty() && !Shared.RunningCommands) {
    Shared.Sources.submit(Next, Number);
    holdSharedMemory(Next);
  }
  Newest = Number;
  if (!Unrun++ && !follows(ScheduleChoice::Lazy))
    Shared.Backlogged.insert(this);
  if (follows(ScheduleChoice::Random))
    stir(Lock);
  return Error::success();
}

/// May let any list get ahead, and may keep the caller back.
void LazyEngine::stir(std::unique_lock<std::mutex> &Lock) {
  Scheduler &Shared = scheduler();
  if (!Shared.draw(3)) {
    LazyEngine &Lucky =
        *Shared.Backlogged[Shared.draw(Shared.Backlogged.size())];
    if (!Lucky.Queued.empty())
      Lucky.pursueCommand(
          Lucky.Queued[Shared.draw(Lucky.Queued.size())].Number);
  }
  if (Shared.draw(16))
    return;
  std::chrono::microseconds Delay(Shared.draw(200));
  Lock.unlock();
  std::this_thread::sleep_for(Delay);
}

void LazyEngine::letOthersOvertake(std::unique_lock<std::mutex> &Lock,
                                   Deadline Limit) {
  if (!follows(ScheduleChoice::Reversed) || !Unrun)
    return;
  uint64_t Oldest =
      Started.empty() ? Queued.front().Number : Started.begin()->first;
  std::map<uint64_t, std::shared_ptr<Engine>, std::greater<>> Others;
  for (LazyEngine *Other : scheduler().Backlogged)
    if (Other != this && Other->Newest > Oldest)
      Others[Other->Newest] = Other->shared_from_this();
  for (const auto &[Last, Kept] : Others) {
    auto &Other = static_cast<LazyEngine &>(*Kept);
    while (LazyEngine *Blocker = Other.startThrough(Last).Blocker)
      if (!Blocker->finishRunning(Lock, Limit))
        return;
    Other.runStarted(Last);
    if (!Other.finishRunning(Lock, Limit))
      return;
  }
}

/// Starts all that the other lists of this queue got before our next command.
Progress LazyEngine::startNeighbours() {
  for (;;) {
    LazyEngine *First = this;
    for (LazyEngine *Other : scheduler().Backlogged)
      if (Other->Where == Where && !Other->Queued.empty() &&
          Other->Queued.front().Number < First->Queued.front().Number)
        First = Other;
    if (First == this)
      return {true};
    if (Progress Now = First->startThrough(First->Queued.front().Number);
        !Now.Done)
      return {false, Now.Blocker, /*BehindNeighbour=*/true};
  }
}

void LazyEngine::passWait(Entry &Next) {
  Event &Wait = unwrap(Next.Work.Waits[Next.WaitsPassed++]);
  Failed.keep(Wait.Lazy.Failed.error());
  if (!--Wait.Lazy.PendingWaits)
    scheduler().Gates.erase(&Wait);
  --Wait.PendingUses;
}

Progress LazyEngine::startNext() {
  if (follows(ScheduleChoice::Serial))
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
    if (follows(ScheduleChoice::Random))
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
    clear(Reset->Subject->Lazy);
    --Reset->Subject->Lazy.PendingResets;
  }
  if (Signal) {
    Signal->Lazy.Set = true;
    Signal->Lazy.Running = {this, Next.Number};
    llvm::erase(Signal->Lazy.Planned, Signal->Lazy.Running);
    scheduler().announce();
  }
  if (!--Unrun)
    scheduler().Backlogged.remove(this);
  bool Instant = Running.empty() && !Work.hasWork() && !Timed;
  Running.push_back(std::move(Next));
  if (Instant)
    retire();
}

void LazyEngine::retire() {
  const Entry &Old = Running.front();
  if (Old.Work.hasWork()) {
    --scheduler().RunningCommands;
    Unordered.retire(Old.Number);
    closeMemory();
  }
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
  uint64_t Last = Newest;
  letOthersOvertake(Lock, Limit);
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
  return Unrun || !Running.empty();
}

void LazyEngine::abandon(Error Cause) {
  std::unique_lock Lock(scheduler().Mutex);
  Failed.keep(std::move(Cause));
  runStarted(Newest);
  for (; !Queued.empty(); Queued.pop_front()) {
    Entry &Next = Queued.front();
    while (Next.WaitsPassed < Next.Work.Waits.size())
      passWait(Next);
    run(std::move(Next));
  }
  finishRunning(Lock, Deadline());
}

std::shared_ptr<Engine>
makeLazyEngine(const HardwareQueue &Where,
               std::unique_ptr<backend::Stream> Stream) {
  return std::make_shared<LazyEngine>(Where, std::move(Stream));
}

std::string describeSchedule() {
  if (!follows(ScheduleChoice::Random))
    return "";
  return " (ZE_PORTABLE_SEED=" + std::to_string(seed()) + ")";
}

Error signal(Event &Subject) {
  auto Lock = scheduler().enter();
  EventState &State = Subject.Lazy;
  if (State.Set || !State.Planned.empty())
    warnOfSecondSignal();
  State.Set = true;
  scheduler().Gates.erase(&Subject);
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
  if (!Subject.Lazy.Set && !Subject.Lazy.Planned.empty()) {
    LazyEngine &Signaller = *Subject.Lazy.Planned.front().Engine;
    Signaller.letOthersOvertake(Lock, Limit);
  }
  Expected<bool> Done =
      demand(Lock, Limit, [&] { return pursueEvent(Subject); });
  if (Done && *Done && Subject.Lazy.Failed)
    return Subject.Lazy.Failed.error();
  return Done;
}

} // namespace zep::strict
