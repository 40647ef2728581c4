//===- Executor.cpp - Runs work groups on the calling thread --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generated code never runs on a thread's own stack. So its stack can have any
// size, and after a fault that stack can simply be abandoned.
//
// Most kernels run a whole group in one call. A kernel with the schedule Fibers
// has a stack for each work item, and this file schedules those items. A lane
// is a work item as a member of its sub-group.
//
//===----------------------------------------------------------------------===//

#include "Executor.h"

#include "FiberContext.h"
#include "Memory.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>
#include <chrono>
#include <pthread.h>
#include <span>
#include <sys/mman.h>
#include <thread>

using llvm::alignTo;

namespace zep::cpu {
namespace {

/// The stack for libm, the services and signal handlers, below a kernel's own
/// frames.
constexpr uint64_t HostStack = 64 << 10;
/// A thread unmaps its arena after a kernel that may have touched more than
/// this.
constexpr uint64_t KeptBytes = 64 << 20;

/// In lock step, a deadlock is reported once spinning lanes have held up other
/// lanes for this time and this many rounds, with no progress anywhere.
constexpr std::chrono::seconds SpinReportTime(2);
constexpr uint32_t SpinRounds = 100;
/// Counts, on all threads, the groups that start and the lanes that stop being
/// held up.
std::atomic<uint64_t> ProgressCount;

enum class State : uint8_t {
  New,
  Ready,
  Exchanging, ///< In a shuffle or ballot, waits for the lanes of its Mask.
  Converging, ///< Waits until no other lane can still arrive here.
  AtBarrier,
  Done,
};

/// A work item with a stack of its own.
struct Fiber {
  FiberContext Saved;
  char *Stack;
  uint32_t Id[3];
  State Now;
  bool Votes;  ///< Whether its exchange is a ballot.
  bool HeldUp; ///< Whether it has waited for lanes that spin.
               /// The operands and the result of an exchange.
  uint32_t Mask, Value, Source, Result;
  uint32_t Barrier; ///< The site of the barrier that it waits at.
  /// The sites of the calls that the item is in, outermost first, and then the
  /// site where it waits. Comparing two positions tells which item is behind.
  llvm::SmallVector<uint32_t, 4> Position;
};

/// Runs work groups, and owns their stacks and local memory. Each thread has
/// one.
class Executor {
public:
  Fault run(const Grid &Launch, uint64_t Begin, uint64_t End);
  static ServiceTable services();

  /// The calling thread's executor during run, and null at other times.
  static inline thread_local Executor *Self = nullptr;

private:
  bool reserve();
  void advance();
  void start(Fiber &F, void (*Main)());
  void resume(Fiber &F);
  void runFibers();
  bool isStuck(std::span<Fiber> All);
  bool runSubgroup(std::span<Fiber> Lanes);
  static bool exchange(std::span<Fiber> Lanes);
  static bool converge(std::span<Fiber> Lanes);

  [[gnu::always_inline]] void suspend(State Next) {
    Current->Now = Next;
    Current->Saved.switchTo(Scheduler);
  }
  [[noreturn]] static void fail(Fault Cause);
  static Fiber &currentItem();
  static uint32_t exchangeValue(bool Votes, uint32_t Mask, uint32_t Value,
                                uint32_t Source);
  static uint32_t waitToConverge(uint32_t Site);

  Mapping Arena;
  std::vector<Fiber> Fibers;
  FiberContext Scheduler;
  Fiber *Current = nullptr;
  const Grid *Work = nullptr;
  Group Place{};
  char *Storage = nullptr, *NextStack = nullptr;
  uint64_t Items = 0, StackBytes = 0, GroupsLeft = 0;
  Fault Outcome = Fault::None;
  /// How long ProgressCount has stood still while lanes were held up.
  struct {
    uint64_t ProgressCount = 0;
    uint32_t Rounds = 0;
    std::chrono::steady_clock::time_point Since;
  } Stall;
};

/// Lays out stacks, item storage and local memory in the arena. Returns false
/// if the system refuses the memory.
bool Executor::reserve() {
  const KernelPlan &Plan = Work->Plan;
  uint64_t Stacks = Plan.Kind == Schedule::Fibers ? Items : 1;
  // No address space is this large, and the sums below must not overflow.
  if (std::max({Plan.FrameBytes, Plan.StorageBytes, Work->ExtraStack}) >> 48)
    return false;
  StackBytes = HostStack + Plan.FrameBytes;
  if (Plan.Unbounded)
    StackBytes += Plan.FrameBytes + Work->ExtraStack;
  // Adding an odd number of cache lines spreads the tops of the stacks over the
  // cache's sets.
  StackBytes = alignTo(StackBytes, PageSize) + 5 * uint64_t(64);
  uint64_t StorageAt = alignTo(Stacks * StackBytes, PageSize);
  uint64_t StorageEnd = StorageAt + Plan.StorageBytes;
  uint64_t LocalAt = alignTo(StorageEnd + 1, PageSize);
  // The spare page lets a small overrun of local memory do no harm.
  uint64_t Size = LocalAt + Work->LocalBytes + PageSize;
  if (Arena.size() < Size) {
    Arena = Mapping();
    Arena = Mapping(Size, PageSize, MAP_NORESERVE);
    if (!Arena.data())
      return false;
    madvise(Arena.data(), Arena.size(), MADV_NOHUGEPAGE);
  }
  Place.Private = Arena.data();
  Storage = Arena.data() + StorageAt;
  Place.PrivateEnd = Arena.data() + StorageEnd;
  Place.Local = Arena.data() + LocalAt;
  Place.LocalEnd = Place.Local + Work->LocalBytes;
  if (Fibers.size() < Stacks)
    Fibers.resize(Stacks);
  return true;
}

/// Moves on to the next group.
void Executor::advance() {
  --GroupsLeft;
  for (unsigned Dim = 0; Dim < 3 && ++Place.Id[Dim] == Place.Count[Dim]; ++Dim)
    Place.Id[Dim] = 0;
}

void Executor::start(Fiber &F, void (*Main)()) {
  F.Stack = NextStack;
  F.Saved.prepare(F.Stack, StackBytes, Main);
  F.Position.clear();
  resume(F);
  // If the item ended without waiting, the next item reuses its stack, which is
  // still in the cache.
  if (F.Now != State::Done)
    NextStack += StackBytes;
}

[[gnu::always_inline]] inline void Executor::resume(Fiber &F) {
  Current = &F;
  Scheduler.switchTo(F.Saved);
}

Fault Executor::run(const Grid &Launch, uint64_t Begin, uint64_t End) {
  assert(Begin < End && "there is a group to run");
  assert(!Self && "a kernel cannot launch another");
  llvm::SaveAndRestore Running(Self, this);
  Work = &Launch;
  Outcome = Fault::None;
  GroupsLeft = End - Begin;
  Place = Launch.Shape;
  Place.SubgroupSize = Launch.Plan.SubgroupSize;
  Items = uint64_t(Place.Size[0]) * Place.Size[1] * Place.Size[2];

  assert(Items && Items <= MaxGroupSize &&
         "the core has checked the group size");

  for (unsigned Dim = 0; Dim < 3; ++Dim) {
    Place.Id[Dim] = Begin % Place.Count[Dim];
    Begin /= Place.Count[Dim];
  }
  if (!reserve())
    return Fault::NoMemory;

  if (Launch.Plan.Kind == Schedule::Fibers) {
    for (; GroupsLeft && Outcome == Fault::None; advance())
      runFibers();
  } else {
    NextStack = Arena.data();
    start(Fibers.front(), [] {
      Executor &E = *Self;
      auto *Entry = reinterpret_cast<GroupFunction *>(E.Work->Entry);
      for (; E.GroupsLeft; E.advance())
        Entry(&E.Place, E.Work->Arguments, E.Storage);
      E.suspend(State::Done);
    });
  }

  uint64_t Stacks = (NextStack - Arena.data()) / StackBytes + 1;
  if (Stacks * Launch.Plan.FrameBytes + (Place.PrivateEnd - Storage) >
      KeptBytes)
    Arena = Mapping();
  return Outcome;
}

/// Runs one group, with a fiber for each item.
void Executor::runFibers() {
  std::span<Fiber> All(Fibers.data(), Items);
  Fiber *Next = All.data();
  for (uint32_t Z = 0; Z < Place.Size[2]; ++Z)
    for (uint32_t Y = 0; Y < Place.Size[1]; ++Y)
      for (uint32_t X = 0; X < Place.Size[0]; ++X, ++Next) {
        std::ranges::copy(std::array{X, Y, Z}, Next->Id);
        Next->Now = State::New;
        Next->HeldUp = false;
      }

  if (ActiveChecks.LockStep)
    ++ProgressCount;
  NextStack = Arena.data();
  for (bool Waiting = true; Waiting;) {
    bool Spinning = false;
    for (size_t First = 0; First < Items; First += Place.SubgroupSize) {
      Spinning |= runSubgroup(All.subspan(
          First, std::min<size_t>(Place.SubgroupSize, Items - First)));
      if (Outcome != Fault::None)
        return;
    }
    if (Spinning) {
      // The spinning items may be waiting for another group, which may have
      // faulted.
      Outcome = ActiveChecks.LockStep && isStuck(All) ? Fault::SpinLock
                                                      : Work->Outcome->load();
      if (Outcome != Fault::None)
        return;
      std::this_thread::yield();
      continue;
    }
    // As on a GPU, a barrier does not wait for items that have returned.
    Waiting = false;
    uint32_t Barrier = 0;
    for (Fiber &F : All)
      if (F.Now == State::AtBarrier) {
        if (Waiting && F.Barrier != Barrier && ActiveChecks.Barriers) {
          Outcome = Fault::DifferentBarriers;
          return;
        }
        Barrier = F.Barrier;
        F.Now = State::Ready;
        Waiting = true;
      } else if (F.Now != State::Done) {
        Outcome = Fault::Deadlock;
        return;
      }
  }
}

/// Whether lanes that spin have held up others of their sub-group for too long.
bool Executor::isStuck(std::span<Fiber> All) {
  bool AnyHeldUp = false;
  for (Fiber &F : All)
    AnyHeldUp |= F.HeldUp = F.Now == State::Converging;
  auto Now = std::chrono::steady_clock::now();
  if (!AnyHeldUp || Stall.ProgressCount != ProgressCount)
    Stall = {ProgressCount, 0, Now};
  return ++Stall.Rounds > SpinRounds && Now - Stall.Since > SpinReportTime;
}

/// Runs the lanes of a sub-group as far as they can get without other
/// sub-groups. Returns whether any lane is in a spin loop.
bool Executor::runSubgroup(std::span<Fiber> Lanes) {
  for (;;) {
    bool Spinning = false, Blocked = false;
    for (Fiber &F : Lanes) {
      if (F.Now == State::Ready)
        resume(F);
      else if (F.Now == State::New)
        start(F, [] {
          Executor &E = *Self;
          const uint32_t *Id = E.Current->Id;
          reinterpret_cast<ItemFunction *>(E.Work->Entry)(
              &E.Place, Id[0], Id[1], Id[2], E.Work->Arguments);
          E.suspend(State::Done);
        });
      if (Outcome != Fault::None)
        return false;
      Spinning |= F.Now == State::Ready;
      Blocked |= F.Now == State::Exchanging || F.Now == State::Converging;
    }
    if (!Blocked || (Spinning && ActiveChecks.LockStep) ||
        !(exchange(Lanes) || converge(Lanes)))
      return Spinning;
  }
}

/// Completes each exchange that all of its lanes have reached. Returns whether
/// there was one.
bool Executor::exchange(std::span<Fiber> Lanes) {
  bool Progress = false;
  for (Fiber &Leader : Lanes) {
    if (Leader.Now != State::Exchanging)
      continue;
    uint32_t Arrived = 0, Awaited = 0, Votes = 0;
    for (size_t Lane = 0; Lane < Lanes.size(); ++Lane) {
      const Fiber &F = Lanes[Lane];
      if (F.Now == State::Exchanging && F.Mask == Leader.Mask) {
        Arrived |= 1U << Lane;
        Votes |= (F.Value & 1) << Lane;
      } else if (F.Now != State::Done) {
        Awaited |= 1U << Lane;
      }
    }
    if (Awaited & Leader.Mask)
      continue;
    for (; Arrived; Arrived &= Arrived - 1) {
      Fiber &F = Lanes[std::countr_zero(Arrived)];
      F.Result =
          F.Votes ? Votes : Lanes[F.Source < Lanes.size() ? F.Source : 0].Value;
      F.Now = State::Ready;
    }
    Progress = true;
  }
  return Progress;
}

/// Lets the converging lanes that are furthest behind go on together. Returns
/// whether there were any.
bool Executor::converge(std::span<Fiber> Lanes) {
  const Fiber *Last = nullptr;
  for (const Fiber &F : Lanes)
    if (F.Now == State::Converging && (!Last || F.Position < Last->Position))
      Last = &F;
  if (!Last)
    return false;
  uint32_t Together = 0;
  for (size_t Lane = 0; Lane < Lanes.size(); ++Lane)
    if (Lanes[Lane].Now == State::Converging &&
        Lanes[Lane].Position == Last->Position)
      Together |= 1U << Lane;
  for (uint32_t Rest = Together; Rest; Rest &= Rest - 1) {
    Fiber &F = Lanes[std::countr_zero(Rest)];
    if (std::exchange(F.HeldUp, false))
      ++ProgressCount;
    F.Result = Together;
    F.Now = State::Ready;
  }
  return true;
}

void Executor::fail(Fault Cause) {
  Self->Outcome = Cause;
  Self->suspend(State::Done);
  __builtin_unreachable();
}

/// Returns the item that is about to wait. A kernel without fibers cannot wait,
/// and gets here only through a pointer to another module's function.
Fiber &Executor::currentItem() {
  if (Self->Work->Plan.Kind != Schedule::Fibers)
    fail(Fault::ForeignBarrier);
  return *Self->Current;
}

uint32_t Executor::exchangeValue(bool Votes, uint32_t Mask, uint32_t Value,
                                 uint32_t Source) {
  Fiber &F = currentItem();
  F.Votes = Votes;
  F.Mask = Mask;
  F.Value = Value;
  F.Source = Source;
  Self->suspend(State::Exchanging);
  return F.Result;
}

uint32_t Executor::waitToConverge(uint32_t Site) {
  Fiber &F = currentItem();
  F.Position.push_back(Site);
  Self->suspend(State::Converging);
  F.Position.pop_back();
  return F.Result;
}

ServiceTable Executor::services() {
  ServiceTable Table{};
  auto Set = [&](Service S, auto Function) {
    Table[size_t(S)] = reinterpret_cast<void *>(+Function);
  };
  Set(Service::Fail, fail);
  Set(Service::CheckStack, [](uint64_t Bytes) {
    uint64_t Left =
        static_cast<char *>(__builtin_frame_address(0)) - Self->Current->Stack;
    if (Left <
        llvm::SaturatingAdd(Bytes, HostStack + Self->Work->Plan.FrameBytes))
      fail(Fault::StackOverflow);
  });
  Set(Service::Parted, [] {
    if (ActiveChecks.Barriers)
      fail(Fault::DifferentBarriers);
  });
  Set(Service::Clock, []() -> uint64_t {
    return std::chrono::steady_clock::now().time_since_epoch() /
           std::chrono::nanoseconds(1);
  });
  Set(Service::Barrier, [](uint32_t Site) {
    currentItem().Barrier = Site;
    Self->suspend(State::AtBarrier);
  });
  Set(Service::Yield, [] {
    if (Self->Work->Plan.Kind == Schedule::Fibers)
      Self->suspend(State::Ready);
  });
  Set(Service::Shuffle, [](uint32_t Mask, uint32_t Value, uint32_t Source) {
    return exchangeValue(false, Mask, Value, Source);
  });
  Set(Service::Ballot, [](uint32_t Mask, uint32_t Vote) {
    return exchangeValue(true, Mask, Vote, 0);
  });
  Set(Service::Converge, waitToConverge);
  Set(Service::Step, [](uint32_t Site) {
    if (ActiveChecks.LockStep && Self->Work->Plan.Kind == Schedule::Fibers)
      waitToConverge(Site);
  });
  Set(Service::Enter,
      [](uint32_t Site) { Self->Current->Position.push_back(Site); });
  Set(Service::Leave, [] { Self->Current->Position.pop_back(); });
  return Table;
}

} // namespace

Fault runGroups(const Grid &Work, uint64_t Begin, uint64_t End) {
  // A pthread key deletes the executor when its thread ends. A thread_local
  // with a destructor would take the dynamic linker's lock at its first use,
  // which a library's constructor holds while it waits for a kernel.
  static thread_local Executor *Own = nullptr;
  static pthread_key_t Key;
  static const bool HasKey = !pthread_key_create(
      &Key, [](void *) { delete std::exchange(Own, nullptr); });
  if (!Own) {
    Own = new Executor;
    if (HasKey)
      pthread_setspecific(Key, Own);
  }
  return Own->run(Work, Begin, End);
}

bool isRunningGroups() { return Executor::Self; }

ServiceTable getServices() { return Executor::services(); }

} // namespace zep::cpu
