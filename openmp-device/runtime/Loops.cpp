//===- Loops.cpp - Shares loops among teams and threads -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang normalises each loop to a step of 1 and inclusive bounds, and calls the
// runtime only for a loop that has an iteration. A *taker* below is one of the
// threads or teams among which a loop is shared.
//
//===----------------------------------------------------------------------===//

#include "Cancel.h"
#include "Errors.h"
#include "Heap.h"
#include "State.h"

using namespace omprt;

/// One loop of a doacross nest, as clang describes it.
struct omprt::Dimension {
  int64_t Lower, Count, Step;
};

namespace {

/// The values of llvm::omp::OMPScheduleType, whose header needs the C++
/// library.
enum : int32_t {
  StaticChunked = 33,
  StaticBlocks,
  DynamicChunked,
  GuidedChunked,
  RuntimeChosen,
  Automatic,
  StaticSimdChunked = 45,
  /// The `ordered` clause adds this to the schedules above.
  OrderedOffset = 32,
  DistributeChunked = 91,
  DistributeBlocks,
  Modifiers = 3 << 29,
};

/// The schedule is a constant, so this check folds away.
INLINE void requireKnown(int32_t Kind, bool IsKnown) {
  if (!IsKnown)
    fail("a loop has the schedule %u, which the device runtime does not know; "
         "compile it with clang 22",
         Kind);
}

/// Whether the schedule Interleaved alternates between teams. On a CPU, teams
/// that run many iterations would then each read every cache line.
INLINE bool teamsTakeTurns() {
  return !(kernelHas(Trait::Reduces) || kernelHas(Trait::SerialOnCPU)) ||
         !onCPU();
}

/// A GPU has no instruction that divides, and most launches have a taker for
/// each iteration.
template <typename T> INLINE T divide(T Span, Same<T> Takers) {
  return Span < Takers ? 0 : Span / Takers;
}

/// The bounds that clang passes in, and gets back as those of the first chunk.
template <typename T> struct StaticLoop {
  using Unsigned = __make_unsigned(T);
  int32_t &IsLast;
  T &Lower, &Upper, &Stride;

  /// The number of iterations, less 1.
  INLINE Unsigned span() const { return Unsigned(Upper) - Unsigned(Lower); }

  /// Gives the caller `Size` iterations from `First` on, or as many as are
  /// left. The stride leads just past the end, so that adding it cannot
  /// overflow.
  INLINE void takeOnce(uint64_t First, Unsigned Size) {
    Unsigned Span = span();
    T End = Upper + 1;
    IsLast = First <= Span && Span - First < Size;
    Lower = First <= Span && Size ? T(Lower + First) : End;
    if (Unsigned(End - Lower) > Size)
      Upper = Lower + Size - 1;
    Stride = End - Lower;
  }

  /// Gives each taker one block. The blocks' sizes differ by at most 1.
  INLINE void takeBlock(Unsigned Id, Unsigned Takers) {
    Unsigned Span = span(), End = Unsigned(Upper) + 1;
    Unsigned Size = divide(Span, Takers), Larger = Span - Size * Takers + 1;
    Unsigned First = Lower + Id * Size + min(Id, Larger);
    IsLast = Id == min(Span, Takers - 1);
    Lower = First;
    Upper = First + Size - (Id >= Larger);
    Stride = End - First;
  }

  /// Deals out chunks round-robin.
  INLINE void takeChunks(Unsigned Id, Unsigned Takers, Unsigned Chunk) {
    Unsigned Span = span();
    // Wider chunks would overflow the products.
    if (Chunk > UINT32_MAX)
      Chunk = min<uint64_t>(Chunk, Span + 1);
    uint64_t Round = uint64_t(Takers) * Chunk;
    takeOnce(uint64_t(Id) * Chunk, Chunk);
    IsLast = Span / Chunk % Takers == Id;
    if (Round < Unsigned(Stride))
      Stride = Round;
  }

  /// As takeChunks with chunks of 1. The bounds may wrap around, which the
  /// tests that omp-flatten-chunk-loops gives such a loop allow for.
  INLINE void takeTurns(uint32_t Id, uint32_t Takers) {
    IsLast = span() + 1 != 0 && span() % Takers == Id;
    Upper = Lower = Unsigned(Lower) + Id;
    Stride = Takers;
  }

  INLINE void shareAmongThreads(int32_t Kind, T Chunk) {
    const Region &Now = region();
    Kind &= ~Modifiers;
    requireKnown(Kind, Kind == omphooks::Interleaved || Kind == StaticChunked ||
                           Kind == StaticBlocks || Kind == StaticSimdChunked);
    cancel::beginLoop();
    if (Kind == omphooks::Interleaved && teamsTakeTurns())
      takeTurns(groupId() * groupSize() + itemId(),
                __builtin_spirv_global_size(0));
    else if (Kind == StaticBlocks || Chunk < 1)
      takeBlock(Now.ThreadNum, Now.TeamSize);
    else if (Chunk == 1)
      takeTurns(Now.ThreadNum, Now.TeamSize);
    else
      takeChunks(Now.ThreadNum, Now.TeamSize, Chunk);
  }

  INLINE void shareAmongTeams(int32_t Kind, T Chunk) {
    Unsigned Team = groupId(), Threads = groupSize();
    T Last = Upper;
    // Intel's driver passes each size that a kernel names, even in code for a
    // CPU. An interleaved loop names the global size anyway.
    Unsigned Teams =
        Kind == omphooks::Interleaved
            ? uint32_t(__builtin_spirv_global_size(0)) / groupSize()
            : groupCount();
    requireKnown(
        Kind, Kind == omphooks::Interleaved || Kind == omphooks::TeamBlocks ||
                  Kind == DistributeChunked || Kind == DistributeBlocks);
    if (Kind == omphooks::Interleaved && teamsTakeTurns()) {
      // The team gets all iterations, and its threads skip those of others.
      IsLast = span() / Threads % Teams == Team;
      Stride = span() + 1;
    } else if (Kind == omphooks::TeamBlocks) {
      // A block is a multiple of the team's size, which keeps accesses aligned.
      // For a single team, rounding up could overflow.
      Unsigned Size = Teams == 1
                          ? span() + 1
                          : (divide(span() / Threads, Teams) + 1) * Threads;
      takeOnce(uint64_t(Team) * Size, Size);
    } else if (Kind == DistributeChunked && Chunk > 0) {
      takeChunks(Team, Teams, Chunk);
    } else if (Kind == DistributeBlocks && span() < Teams) {
      // Most launches have a team for each iteration.
      IsLast = Team == span();
      Lower += Team;
      Upper = min(Upper, Lower);
      Stride = 1;
    } else {
      takeBlock(Team, Teams);
      // A non-rectangular nest may have no iteration.
      Upper = min(Upper, Last);
    }
    // This lets the optimiser drop clang's own clamp of the upper bound.
    if (Kind == DistributeBlocks)
      __builtin_assume(Upper <= Last);
  }
};

//===-- Dispatch ----------------------------------------------------------===//

/// The next chunk of a dynamic loop, and the iteration that may run `ordered`.
GROUP_LOCAL uint32_t ChunksTaken, OrderedTurn;
/// The address of a bitmap of the doacross loop's iterations that have posted.
GROUP_LOCAL uint64_t Posted;

/// The most chunks of a loop. Each thread takes one chunk past the end, and
/// ChunksTaken must not wrap around then.
constexpr uint64_t MaxChunks = 1U << 31;

INLINE void startDispatch(int32_t Kind, uint64_t Lower, uint64_t Count,
                          int64_t Chunk) {
  Region &Now = region();
  Kind &= ~Modifiers;
  if (Kind >= StaticChunked + OrderedOffset &&
      Kind <= Automatic + OrderedOffset)
    Kind -= OrderedOffset;
  requireKnown(Kind, (Kind >= StaticChunked && Kind <= Automatic) ||
                         Kind == StaticSimdChunked);
  cancel::beginLoop();

  Schedule Chosen = Kind == DynamicChunked  ? Schedule::Dynamic
                    : Kind == GuidedChunked ? Schedule::Guided
                                            : Schedule::Static;
  if (Kind == RuntimeChosen) {
    Chosen = Schedule(Now.Running.Icvs.RunSchedule & ~MonotonicSchedule);
    Chunk = Now.Running.Icvs.RunChunk;
  } else if (Kind == StaticBlocks) {
    Chunk = 0;
  }
  if (Chosen == Schedule::Auto || Now.TeamSize == 1)
    Chosen = Schedule::Static;

  uint64_t Size = min<uint64_t>(max<int64_t>(Chunk, 1), Count);
  uint64_t First = Now.ThreadNum * Size;
  if (Chosen != Schedule::Static) {
    Size *= divideUp(divideUp(Count, Size), MaxChunks);
  } else if (Chunk < 1) {
    // Each thread gets the same block as in a static loop, as its only chunk.
    // From here on, Schedule::Auto stands for that.
    int32_t IsLast;
    uint64_t Last = Count - 1, Stride;
    First = 0;
    StaticLoop<uint64_t>{IsLast, First, Last, Stride}.takeBlock(Now.ThreadNum,
                                                                Now.TeamSize);
    Size = Last + 1 - First;
    Chosen = Schedule::Auto;
  }
  Now.Loop = {Lower, Count, Size, First, 0, Chosen};

  // Other threads may still use the counters for the previous loop.
  teamBarrier();
  if (Now.TeamSize > 1 && Now.ThreadNum == 0)
    ChunksTaken = OrderedTurn = 0;
  if (!teamBarrier())
    Now.Loop = {0, 0, 0, 0, 0, Schedule::Static};
}

/// Returns how many iterations to run from `First` on, or 0 at the end.
INLINE uint64_t nextChunk(uint64_t &First) {
  Region &Now = region();
  Dispatch &Loop = Now.Loop;
  uint32_t &Taken = *(uint32_t *)&ChunksTaken;
  uint64_t Size = Loop.Chunk;
  if (Loop.Kind == Schedule::Dynamic) {
    First = InGroup::add(Taken, 1) * Size;
  } else if (Loop.Kind == Schedule::Guided) {
    uint32_t All = divideUp(Loop.Count, Size), Old, Share;
    do {
      Old = InGroup::load(Taken);
      if (Old >= All)
        return 0;
      Share = divideUp(All - Old, 2 * Now.TeamSize);
    } while (!InGroup::replace(Taken, Old, Old + Share));
    First = Old * Size;
    Size *= Share;
  } else {
    First = Loop.Next;
    Loop.Next =
        Loop.Kind == Schedule::Auto ? Loop.Count : First + Size * Now.TeamSize;
  }
  Loop.Current = First;
  return First < Loop.Count ? min(Size, Loop.Count - First) : 0;
}

template <typename T>
INLINE int32_t dispatchNext(int32_t &IsLast, T &Lower, T &Upper, T &Stride) {
  uint64_t First, Size = nextChunk(First);
  if (!Size)
    return 0;
  const Dispatch &Loop = region().Loop;
  IsLast = First + Size == Loop.Count;
  Lower = Loop.Lower + First;
  Upper = Lower + (Size - 1);
  Stride = 1;
  return 1;
}

INLINE void waitForTurn() {
  while (region().TeamSize > 1 &&
         InGroup::load<Acquire>(*(uint32_t *)&OrderedTurn) !=
             region().Loop.Current)
    yield();
}

INLINE void endOrderedIteration() {
  waitForTurn();
  if (region().TeamSize > 1)
    InGroup::store<Release>(*(uint32_t *)&OrderedTurn, ++region().Loop.Current);
}

/// The word and `Bit` of an iteration in Posted. Null if there is nothing to
/// wait for: the iteration is outside the loop, or the team has one thread.
INLINE uint32_t *findPosted(const int64_t *Iteration, uint32_t &Bit) {
  const Region &Now = region();
  if (Now.TeamSize == 1 || !Now.Dimensions)
    return nullptr;
  uint64_t Index = 0;
  for (uint32_t I = 0; I < Now.NumDimensions; ++I) {
    uint64_t Count = Now.Dimensions[I].Count;
    if (uint64_t(Iteration[I]) >= Count)
      return nullptr;
    Index = Index * Count + Iteration[I];
  }
  Bit = 1U << Index % 32;
  return reinterpret_cast<uint32_t *>(Posted) + Index / 32;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define LOOP_ENTRIES(Suffix, T)                                                \
  ENTRY void __kmpc_for_static_init_##Suffix(                                  \
      void *, int32_t, int32_t Kind, int32_t *IsLast, T *Lower, T *Upper,      \
      T *Stride, T, T Chunk) {                                                 \
    StaticLoop<T>{*IsLast, *Lower, *Upper, *Stride}.shareAmongThreads(Kind,    \
                                                                      Chunk);  \
  }                                                                            \
  ENTRY void __kmpc_distribute_static_init_##Suffix(                           \
      void *, int32_t, int32_t Kind, int32_t *IsLast, T *Lower, T *Upper,      \
      T *Stride, T, T Chunk) {                                                 \
    StaticLoop<T>{*IsLast, *Lower, *Upper, *Stride}.shareAmongTeams(Kind,      \
                                                                    Chunk);    \
  }                                                                            \
  ENTRY void __kmpc_dispatch_init_##Suffix(void *, int32_t, int32_t Kind,      \
                                           T Lower, T Upper, T, T Chunk) {     \
    startDispatch(Kind, Lower, uint64_t(Upper) - Lower + 1, Chunk);            \
  }                                                                            \
  ENTRY int32_t __kmpc_dispatch_next_##Suffix(                                 \
      void *, int32_t, int32_t *IsLast, T *Lower, T *Upper, T *Stride) {       \
    return dispatchNext(*IsLast, *Lower, *Upper, *Stride);                     \
  }                                                                            \
  ENTRY void __kmpc_dispatch_fini_##Suffix(void *, int32_t) {                  \
    endOrderedIteration();                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
LOOP_ENTRIES(4, int32_t)
LOOP_ENTRIES(4u, uint32_t)
LOOP_ENTRIES(8, int64_t)
LOOP_ENTRIES(8u, uint64_t)

ENTRY void __kmpc_for_static_fini(void *, int32_t) { cancel::endLoop(); }
ENTRY void __kmpc_distribute_static_fini(void *, int32_t) { cancel::endLoop(); }
ENTRY void __kmpc_dispatch_deinit(void *, int32_t) { cancel::endLoop(); }

ENTRY void __kmpc_ordered(void *, int32_t) { waitForTurn(); }
ENTRY void __kmpc_end_ordered(void *, int32_t) {}

ENTRY void __kmpc_doacross_init(void *, int32_t, uint32_t NumDimensions,
                                const Dimension *Dimensions) {
  Region &Now = region();
  // In a cancelled region, some iterations will never post.
  Now.Dimensions = nullptr;
  if (cancel::isOn() && !teamBarrier())
    return;
  Now.Dimensions = Dimensions;
  Now.NumDimensions = NumDimensions;
  if (Now.TeamSize > 1 && Now.ThreadNum == 0) {
    uint64_t Count = 1;
    for (uint32_t I = 0; I < NumDimensions; ++I)
      Count *= max<int64_t>(Dimensions[I].Count, 0);
    size_t Size = (Count / 32 + 1) * sizeof(uint32_t);
    Posted = reinterpret_cast<uint64_t>(
        __builtin_memset(heap::allocate("a doacross loop", Size), 0, Size));
  }
  teamBarrier();
}

ENTRY void __kmpc_doacross_wait(void *, int32_t, const int64_t *Iteration) {
  uint32_t Bit;
  if (uint32_t *Word = findPosted(Iteration, Bit))
    while (!(InGroup::load<Acquire>(*Word) & Bit))
      yield();
}

ENTRY void __kmpc_doacross_post(void *, int32_t, const int64_t *Iteration) {
  uint32_t Bit;
  if (uint32_t *Word = findPosted(Iteration, Bit))
    __scoped_atomic_fetch_or(Word, Bit, Release, __MEMORY_SCOPE_WRKGRP);
}

ENTRY void __kmpc_doacross_fini(void *, int32_t) {
  teamBarrier();
  if (region().TeamSize > 1 && region().ThreadNum == 0 && region().Dimensions)
    heap::release(reinterpret_cast<void *>(Posted));
}
