//===- Teams.cpp - Parallel regions and barriers --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass omp-lower-regions builds each parallel region from these hooks:
//
//   if (enter_team(&Saved, Size)) outlined(...);
//   leave_team(&Saved);
//
// In an SPMD or guarded kernel all threads reach that code on their own. In any
// other kernel thread 0 calls `fork`, and all threads meet in `next_region`.
//
//===----------------------------------------------------------------------===//

#include "Cancel.h"
#include "Errors.h"
#include "State.h"

using namespace omprt;

namespace {

/// A barrier in software, for a region that has only some of the team's
/// threads.
struct Gate {
  uint32_t Arrived;
  uint32_t TimesOpened;
};

/// The message of a generic kernel's thread 0 to its workers.
struct Work {
  /// The number of the region to run, or 0 at the kernel's end.
  uint32_t Region;
  uint32_t Size;
  Controls Icvs;
};

GROUP_LOCAL Gate TeamGate;
GROUP_LOCAL Work Assigned;
GROUP_LOCAL uint64_t Broadcast;
/// The last even and the last odd round in which a thread yielded. It starts
/// undefined, which at worst costs one needless round.
GROUP_LOCAL uint32_t YieldedIn[2];

/// All threads of the team must call this, outside any parallel region.
INLINE void resetGate() {
  if (itemId() == 0) {
    *(Gate *)&TeamGate = {};
    cancel::reset();
  }
  groupBarrier();
}

/// Waits until `Threads` threads have arrived. Returns false if the region is
/// cancelled first.
INLINE bool passGate(uint32_t Threads) {
  if (cancel::ofRegion())
    return false;
  Gate &G = *(Gate *)&TeamGate;
  uint32_t Before = InGroup::load(G.TimesOpened);
  if (InGroup::add<AcquireRelease>(G.Arrived, 1) == Threads - 1) {
    InGroup::store(G.Arrived, 0);
    InGroup::store<Release>(G.TimesOpened, Before + 1);
  }
  // The last thread yields too, or it would run ahead of its sub-group.
  for (;;) {
    __omp_rt_yield();
    // The cancellation is read before the gate, because another thread may pass
    // the gate and then cancel.
    bool Cancelled = cancel::ofRegion();
    if (InGroup::load<Acquire>(G.TimesOpened) != Before)
      return true;
    if (Cancelled)
      return false;
  }
}

INLINE void enter(Region *Saved, uint32_t ThreadNum, uint32_t Size) {
  Region &Now = region();
  *Saved = Now;
  Now.Running.Explicit = Now.Running.Final = false;
  if (kernelHas(Trait::Cancels))
    Now.Cancel = {};
  ++Now.Level;
  Now.ThreadNum = ThreadNum;
  Now.TeamSize = Size;
}

} // namespace

//===-- Hooks -------------------------------------------------------------===//

ENTRY void __omp_rt_start(void *DynamicMemory) {
  Thread &Self = thread();
  Self = {};
  Self.Now.Running.Icvs.RunSchedule = uint32_t(Schedule::Static);
  Self.Now.TeamSize = 1;
  Self.DynamicMemory = DynamicMemory;
  if (kernelHas(Trait::Gated))
    resetGate();
}

MARKER void __omp_rt_sync() { groupBarrier(); }

ENTRY int32_t __omp_rt_is_main() { return itemId() == 0; }

/// How many threads a region gets. `Wanted` is -1 without a clause.
ENTRY uint32_t __omp_rt_team_size(int32_t If, int32_t Wanted, int32_t Strict) {
  if (!kernelHas(Trait::PartialTeams))
    return groupSize();
  const Controls &Icvs = region().Running.Icvs;
  if (!If || Icvs.Serial)
    return 1;
  uint32_t Size = Wanted > 0 ? Wanted : Icvs.NumThreads;
  if (Strict && Size > groupSize())
    fail("a parallel region needs strictly %u threads, and its team has %u; "
         "raise thread_limit",
         Size, groupSize());
  if (kernelHas(Trait::GuessedThreads) && Size > groupSize() &&
      !(kernelHas(Trait::SerialOnCPU) && onCPU()))
    reportThreadsWanted(Size);
  return Size ? min(Size, groupSize()) : groupSize();
}

ENTRY void __omp_rt_fork(uint32_t Region, uint32_t Size) {
  Work &Next = *(Work *)&Assigned;
  Next.Region = Region;
  if (kernelHas(Trait::PartialTeams))
    Next.Size = Size;
  if (kernelHas(Trait::SetsControls))
    Next.Icvs = region().Running.Icvs;
}

ENTRY uint32_t __omp_rt_next_region() {
  groupBarrier();
  const Work &Next = *(Work *)&Assigned;
  if (kernelHas(Trait::SetsControls))
    region().Running.Icvs = Next.Icvs;
  return Next.Region;
}

ENTRY uint32_t __omp_rt_forked_size() { return Assigned.Size; }

/// Returns whether this thread takes part.
ENTRY int32_t __omp_rt_enter_team(Region *Saved, uint32_t Size) {
  bool Partial = kernelHas(Trait::PartialTeams);
  enter(Saved, itemId(), Partial ? Size : groupSize());
  // The optimiser does not know that a group has a thread.
  region().OuterSize = max(region().TeamSize, 1U);
  return !Partial || itemId() < Size;
}

ENTRY void __omp_rt_leave_team(const Region *Saved) {
  // Nothing follows a region in an SPMD kernel that could see its results.
  if (kernelHas(Trait::Guarded) && !kernelHas(Trait::Gated))
    __omp_rt_sync();
  else if (kernelHas(Trait::Generic) || kernelHas(Trait::Gated))
    groupBarrier();
  if (cancel::isOn())
    resetGate();
  region() = *Saved;
}

ENTRY void __omp_rt_enter_alone(Region *Saved) { enter(Saved, 0, 1); }
ENTRY void __omp_rt_leave_alone(const Region *Saved) { region() = *Saved; }

MARKER Controls *__omp_rt_change_controls() { return &region().Running.Icvs; }

MARKER bool __omp_rt_team_barrier() {
  if (!inTeam())
    return true;
  uint32_t Threads = region().TeamSize;
  if (kernelHas(Trait::Gated) && (Threads != groupSize() || cancel::isOn()))
    return passGate(Threads);
  groupBarrier();
  return true;
}

// In a kernel that yields, omp-merge-barriers replaces each yield and each
// barrier by one of these two hooks. A round ends when all threads have reached
// the barrier in either. A thread at a barrier waits for a round without
// yields.

ENTRY void __omp_rt_round_yield(uint32_t *Round) {
  ++*Round;
  InGroup::store(((uint32_t *)YieldedIn)[*Round % 2], *Round);
  groupBarrier();
}

ENTRY void __omp_rt_round_barrier(uint32_t *Round) {
  do {
    groupBarrier();
    ++*Round;
  } while (InGroup::load(((uint32_t *)YieldedIn)[*Round % 2]) == *Round);
}

[[gnu::always_inline]] void *omprt::broadcast(void *Value, bool Source) {
  if (region().TeamSize == 1)
    return Value;
  if (Source)
    Broadcast = reinterpret_cast<uint64_t>(Value);
  if (!teamBarrier())
    return nullptr;
  Value = reinterpret_cast<void *>(Broadcast);
  teamBarrier();
  return Value;
}

//===-- What clang calls --------------------------------------------------===//

ENTRY int32_t __kmpc_target_init(void *, ompabi::LaunchEnvironment *Launch) {
  thread().Launch = Launch;
  return -1;
}
ENTRY void __kmpc_target_deinit() {}

/// clang only passes this number back to the runtime, which has no use for it.
ENTRY int32_t __kmpc_global_thread_num(void *) { return 0; }
ENTRY uint32_t __kmpc_get_hardware_thread_id_in_block() { return itemId(); }
ENTRY uint32_t __kmpc_get_hardware_num_threads_in_block() {
  return groupSize();
}

/// A device's threads cannot be bound.
ENTRY void __kmpc_push_proc_bind(void *, int32_t, int32_t) {}

ENTRY void __kmpc_barrier(void *, int32_t) {
  if (cancel::isOn())
    region().Cancel.LoopWasCancelled = false;
  teamBarrier();
}
ENTRY void __kmpc_flush(void *) { OnDevice::fence<Sequential>(); }

ENTRY int32_t __kmpc_masked(void *, int32_t, uint32_t Filter) {
  return region().ThreadNum == Filter;
}
ENTRY int32_t __kmpc_master(void *, int32_t) { return !region().ThreadNum; }
ENTRY int32_t __kmpc_single(void *, int32_t) { return !region().ThreadNum; }
ENTRY void __kmpc_end_masked(void *, int32_t) {}
ENTRY void __kmpc_end_master(void *, int32_t) {}
ENTRY void __kmpc_end_single(void *, int32_t) {}

/// omp-expand-copyprivate has marked the list and its variables as shared.
ENTRY void __kmpc_copyprivate(void *, int32_t, size_t, void *List,
                              void (*Copy)(void *To, void *From),
                              int32_t Source) {
  void *From = broadcast(List, Source);
  if (!Source && From)
    Copy(List, From);
  teamBarrier();
}
