//===- Reductions.cpp - Reductions within and across teams ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang describes a reduction's variables by a list of their addresses and by
// helper functions. The shuffle function is meant for warps: it passes each
// word of the values through __kmpc_shuffle_*, and can combine the words that
// come back with the thread's own values. Our __kmpc_shuffle_* can also write
// or read memory instead, which works for any threads and any size of values.
//
//===----------------------------------------------------------------------===//

#include "Cancel.h"
#include "Heap.h"
#include "State.h"

using namespace omprt;

/// Whether the lanes of a sub-group stay together. The pass omp-allow-subgroups
/// replaces the calls.
extern "C" [[gnu::const]] uint32_t __omp_rt_may_use_subgroups();

namespace {

using ShuffleFunction = void (*)(void *List, int16_t Lane, int16_t Offset,
                                 int16_t Algorithm);
/// If the reduction is a sum of scalars, gives each lane the sums of the lanes
/// that pass `Counts`. Otherwise returns 0. See omp-add-subgroup-sums.
using SumFunction = int32_t (*)(void *List, int32_t Counts);
using RecordFunction = void (*)(void *Records, int32_t Index, void *List);

constexpr uint32_t ScratchWords = 512;
GROUP_LOCAL uint64_t Scratch[ScratchWords];
GROUP_LOCAL uint32_t IsLastTeam;

/// The shuffle function's algorithms that we use.
constexpr int16_t AlwaysCombine = 0, NeverCombine = 3;
/// A flag in a shuffle's offset: the words go between lanes, not through
/// memory.
constexpr int16_t BetweenLanes = 0x100;

/// The values that one thread contributes to a reduction.
struct Values {
  void *List;
  ShuffleFunction Shuffle;
  SumFunction Sum;

  INLINE uint32_t countWords() const {
    return exchange(Exchange::Mode::Count, nullptr);
  }
  INLINE void writeTo(uint64_t *Words) const {
    exchange(Exchange::Mode::Write, Words);
  }
  INLINE void combineWith(uint64_t *Words) const {
    exchange(Exchange::Mode::Read, Words);
  }
  /// All lanes of the sub-group must call this.
  INLINE void combineWithLane(uint32_t Distance, bool Takes) const {
    subgroupBarrier();
    Shuffle(List, 0, int16_t(Distance | BetweenLanes),
            Takes ? AlwaysCombine : NeverCombine);
  }

private:
  INLINE uint32_t exchange(Exchange::Mode Does, uint64_t *Words) const {
    thread().Shuffles = {Words, 0, Does};
    Shuffle(List, 0, 1,
            Does == Exchange::Mode::Read ? AlwaysCombine : NeverCombine);
    return thread().Shuffles.Used;
  }
};

/// Each sub-group combines its values, and thread 0 the sub-groups' results.
/// All threads of the team must call this.
INLINE void reduceInSubgroups(const Values &Own, uint32_t Words,
                              uint32_t Threads) {
  uint32_t Id = itemId(), Width = subgroupWidth(), Lane = Id & (Width - 1);
  // The first test folds where a region has all threads.
  bool Counts = Threads == groupSize() || Id < Threads;
  if (!Own.Sum(Own.List, Counts))
    for (uint32_t Distance = Width / 2; Distance; Distance /= 2)
      Own.combineWithLane(Distance, Lane < Distance && Id + Distance < Threads);

  auto *Memory = (uint64_t *)Scratch;
  if (Lane == 0 && Counts)
    Own.writeTo(Memory + (Id >> __builtin_ctz(Width)) * Words);
  __omp_rt_sync();
  if (Id == 0)
    for (uint32_t First = Width; First < Threads; First += Width)
      Own.combineWith(Memory += Words);
  __omp_rt_sync();
}

/// In each round, as many threads as fit in the scratch memory give their
/// values to the first 16 threads, or at the end to thread 0.
template <typename Function>
INLINE void reduceInMemory(const Values &Own, uint64_t Bytes, uint32_t Words,
                           uint32_t Threads, Function Barrier) {
  uint32_t Id = itemId();
  // A word holds at least a byte. Bytes is always a constant, unlike Words, so
  // for small values the path through the heap folds away.
  bool Fits = Bytes <= ScratchWords || Words <= ScratchWords;
  auto *Memory = (uint64_t *)Scratch;
  uint32_t Slots = ScratchWords / max(Words, 1U);
  if (!Fits) {
    Slots = 1;
    if (Id == 0)
      Scratch[0] = reinterpret_cast<uint64_t>(
          heap::allocate("a reduction", Words * sizeof(uint64_t)));
    Barrier();
    Memory = reinterpret_cast<uint64_t *>(Scratch[0]);
    Barrier();
  }

  while (Threads > 1) {
    uint32_t Takers = Threads > 16 ? 16 : 1;
    uint32_t Givers = min(Threads - Takers, Slots);
    Threads -= Givers;
    if (Id - Threads < Givers)
      Own.writeTo(Memory + (Id - Threads) * Words);
    Barrier();
    if (Id < Takers)
      for (uint32_t Slot = Id; Slot < Givers; Slot += Takers)
        Own.combineWith(Memory + Slot * Words);
    Barrier();
  }
  if (!Fits && Id == 0)
    heap::release(Memory);
}

/// Combines the values of the first `Threads` threads into those of thread 0.
template <typename Function>
INLINE void reduce(const Values &Own, uint64_t Bytes, uint32_t Threads,
                   Function Barrier) {
  constexpr uint32_t MaxBytes = 128, MinWidth = 8;
  uint32_t Words = Own.countWords();
  // The scratch memory must hold the words of each sub-group. The first test
  // lets the optimiser decide for few words.
  auto Fits = [&](uint32_t Width) {
    return Words <= ScratchWords * Width / ompabi::MaxTeamSize;
  };
  // In a gated kernel, some threads of the team may not be here.
  if (!onCPU() && !kernelHas(Trait::Gated) && Bytes <= MaxBytes &&
      __omp_rt_may_use_subgroups() && (Fits(MinWidth) || Fits(subgroupWidth())))
    reduceInSubgroups(Own, Words, Threads);
  else
    reduceInMemory(Own, Bytes, Words, Threads, Barrier);
}

} // namespace

ENTRY uint64_t __kmpc_shuffle_int64(uint64_t Value, int16_t Offset, int16_t) {
  if (Offset & BetweenLanes) {
    uint32_t Mask = Offset & (BetweenLanes - 1);
    return uint64_t(swapWithLane(Value >> 32, Mask)) << 32 |
           swapWithLane(Value, Mask);
  }
  Exchange &State = thread().Shuffles;
  uint32_t Index = State.Used++;
  if (State.Does == Exchange::Mode::Write)
    State.Words[Index] = Value;
  return State.Does == Exchange::Mode::Read ? State.Words[Index] : Value;
}

ENTRY uint32_t __kmpc_shuffle_int32(uint32_t Value, int16_t Offset, int16_t) {
  if (Offset & BetweenLanes)
    return swapWithLane(Value, Offset & (BetweenLanes - 1));
  return __kmpc_shuffle_int64(Value, 0, 0);
}

/// clang passes this size only to the shuffles, which ignore it.
ENTRY uint32_t __kmpc_get_warp_size() { return 1; }

/// Returns 1 to the thread that holds the result.
ENTRY int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(void *, uint64_t Bytes,
                                                     void *List,
                                                     ShuffleFunction Shuffle,
                                                     SumFunction Sum) {
  const Region &Now = region();
  if (!inTeam())
    return 1;
  // Not all threads will come, and OpenMP leaves the result undefined.
  if (cancel::isOn() && (Now.Cancel.LoopWasCancelled || !teamBarrier()))
    return 0;
  reduce({List, Shuffle, Sum}, Bytes, Now.TeamSize, teamBarrier);
  return itemId() == 0;
}

ENTRY void *__kmpc_reduction_get_fixed_buffer() { return thread().Launch + 1; }

/// Each team stores its values, which thread 0 holds, as a record in global
/// memory. The last team to finish combines all records, so no team waits for
/// another.
ENTRY int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    void *, void *Records, uint32_t, uint64_t Bytes, void *List,
    ShuffleFunction Shuffle, SumFunction Sum, RecordFunction Store,
    RecordFunction, RecordFunction Load, RecordFunction Combine) {
  uint32_t Id = itemId(), Teams = groupCount();
  bool Alone = kernelHas(Trait::Generic), Last = false;
  if (Id == 0) {
    uint32_t &Finished = thread().Launch->FinishedTeams;
    Store(Records, groupId(), List);
    Last = OnDevice::add<AcquireRelease>(Finished, 1) == Teams - 1;
    if (Last)
      OnDevice::store(Finished, 0);
  }
  if (!Alone) {
    if (Id == 0)
      IsLastTeam = Last;
    groupBarrier();
    Last = IsLastTeam;
  }
  if (!Last)
    return 0;

  uint32_t Threads = Alone ? 1 : min(groupSize(), Teams);
  if (Id < Threads) {
    OnDevice::fence<Acquire>();
    Load(Records, Id, List);
    for (uint32_t Team = Id + Threads; Team < Teams; Team += Threads)
      Combine(Records, Team, List);
  }
  if (!Alone)
    reduce({List, Shuffle, Sum}, Bytes, Threads, groupBarrier);
  return Id == 0;
}

//===-- Reductions over a variable length ---------------------------------===//

// The front end has each thread, and then each team, combine its copy with the
// original. It calls one of these two functions for the turns 0, 1 and so on.
// They return 1 if the turn is the caller's, 0 if it is another's, and -1 when
// no turn is left.

ENTRY int32_t __omp_await_thread_turn(uint32_t Turn) {
  const Region &Now = region();
  if ((cancel::isOn() && Now.Cancel.LoopWasCancelled) || !teamBarrier() ||
      Turn == Now.TeamSize)
    return -1;
  return Turn == Now.ThreadNum;
}

/// A team's only turn lasts as long as it holds a lock.
MARKER int32_t __omp_await_team_turn(uint32_t Turn) {
  static uint32_t IsLocked;
  if (itemId() != 0)
    return -1;
  if (Turn != 0) {
    OnDevice::store<Release>(IsLocked, 0);
    return -1;
  }
  while (!OnDevice::replace<Acquire>(IsLocked, 0, 1))
    ;
  return 1;
}
