//===- State.h - The state of a thread and of its team ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only an outermost parallel region has more than one thread. A nested region,
// or one that is reached through recursion, runs on the thread that encounters
// it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_STATE_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_STATE_H

#include "Device.h"
#include "DeviceABI.h"
#include "RuntimeHooks.h"

namespace omprt {

using omphooks::Trait;

/// The values of omp_sched_t.
enum class Schedule : uint32_t { Static = 1, Dynamic, Guided, Auto };
constexpr uint32_t MonotonicSchedule = 0x80000000;

/// The internal control variables that a task inherits.
struct Controls {
  uint64_t Allocator;
  /// nthreads-var, or 0 for all threads of the team.
  uint32_t NumThreads;
  /// An omp_sched_t, with its modifier.
  uint32_t RunSchedule;
  int32_t RunChunk;
  int32_t DefaultDevice;
  bool HasDefaultDevice;
  bool Dynamic;
  /// max-active-levels-var is 0, not 1.
  bool Serial;
};

struct Task {
  Controls Icvs;
  bool Explicit;
  bool Final;
};

/// A loop whose chunks a thread asks for one by one. Iterations count from 0.
struct Dispatch {
  uint64_t Lower;
  uint64_t Count;
  uint64_t Chunk;
  /// For a static schedule, where this thread's next chunk starts.
  uint64_t Next;
  /// The low bits of the iteration that is running.
  uint32_t Current;
  Schedule Kind;
};

struct Dimension;

/// A thread's state of cancellation. A task runs on the thread that creates it,
/// so no other thread needs to know of a taskgroup.
struct Cancellation {
  /// Counts the region's loops and `sections`.
  uint32_t Loop;
  /// How many taskgroups are open, and which of them is cancelled, or 0.
  uint32_t Taskgroups, CancelledTaskgroup;
  /// Counts cancellation points, and wraps around.
  uint8_t Checks;
  bool InLoop;
  /// The last loop was cancelled, and its barrier is still to come.
  bool LoopWasCancelled;
};

/// What a parallel region changes, and restores at its end.
struct Region {
  Task Running;
  Dispatch Loop;
  Cancellation Cancel;
  /// The bounds of a doacross loop.
  const Dimension *Dimensions;
  uint32_t NumDimensions;
  uint32_t Level;
  uint32_t ThreadNum;
  uint32_t TeamSize;
  /// The number of threads of the outermost region, or 0 if the team runs none.
  uint32_t OuterSize;
};

/// Tells __kmpc_shuffle_* whether to count, write or read the words of a
/// reduction's values, and where; see Reductions.cpp.
struct Exchange {
  enum class Mode : uint32_t { Count, Write, Read };
  uint64_t *Words;
  uint32_t Used;
  Mode Does;
};

/// A thread's variable-length arrays; see DynamicLocals.cpp.
struct DynamicLocals {
  char *Buffer;
  /// The address of the newest of the `NumBlocks` blocks on the heap.
  uint64_t LastBlock;
  uint32_t NumBlocks;
  uint32_t BytesUsed;
};

/// All state of one thread. It is a local variable of the kernel, and so lives
/// in registers unless a function that uses it is not inlined.
struct Thread {
  Region Now;
  Exchange Shuffles;
  ompabi::LaunchEnvironment *Launch;
  void *DynamicMemory;
  uint64_t StackUsed;
  int Errno;
  DynamicLocals Locals;
};
static_assert(sizeof(Thread) <= omphooks::ThreadSize &&
              sizeof(Region) <= omphooks::RegionSize);

/// The pass omp-pass-thread-state replaces the calls of these two.
extern "C" [[gnu::const]] Thread *__omp_rt_thread();
extern "C" [[gnu::const]] uint32_t __omp_rt_traits();

INLINE Thread &thread() { return *__omp_rt_thread(); }
INLINE Region &region() { return thread().Now; }
INLINE bool kernelHas(Trait T) { return __omp_rt_traits() & T; }

extern "C" [[gnu::const]] bool __spirv_SpecConstantFalse(uint32_t Id);
/// Whether the device is a CPU. The driver's compiler sees a constant.
INLINE bool onCPU() { return __spirv_SpecConstantFalse(ompabi::OnCPUConstant); }

/// The control variables, for a routine that changes them. A call gives the
/// kernel the trait SetsControls.
extern "C" Controls *__omp_rt_change_controls();

/// Whether the innermost region is the outermost one, which the team runs.
INLINE bool inTeam() {
  // The optimiser often knows the level, though not the size, so it comes
  // first.
  return region().Level == 1 && region().OuterSize;
}

/// Waits for the threads of the innermost region. Returns false if the region
/// is cancelled, in which case some of them will never arrive.
extern "C" bool __omp_rt_team_barrier();
INLINE bool teamBarrier() { return __omp_rt_team_barrier(); }

/// As groupBarrier, but the link step removes it if it orders no accesses.
extern "C" [[clang::convergent]] void __omp_rt_sync();

/// Lets the team's other threads run, in a loop that waits for one of them. The
/// lanes of a sub-group run in lockstep, and make no progress on their own.
extern "C" [[clang::convergent]] void __omp_rt_yield();
INLINE void yield() {
  if (region().OuterSize)
    __omp_rt_yield();
}
/// Acts as `yield` if the kernel yields elsewhere, and else does nothing. This
/// is for a thread that is the only active lane of its sub-group: the thread it
/// waits for can run, unless that one waits at the merged barrier.
extern "C" [[clang::convergent]] void __omp_rt_pause();
INLINE void pause() { __omp_rt_pause(); }

/// Returns to each thread of the innermost region the `Value` of the one thread
/// that passes `Source`. Returns null if the region is cancelled.
void *broadcast(void *Value, bool Source);

} // namespace omprt

#endif
