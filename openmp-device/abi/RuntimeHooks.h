//===- RuntimeHooks.h - What runtime and passes agree on --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device runtime and the link step's passes both compile this header. A
// *hook* is a function `__omp_rt_*` of the runtime that the passes call, define
// or look for.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_RUNTIMEHOOKS_H
#define OFFLOAD_OPENMP_DEVICE_ABI_RUNTIMEHOOKS_H

#include <stdint.h>

namespace omphooks {

/// The facts that the link step has found out about a kernel. They become
/// constants in the inlined runtime, so the code for what a kernel does not
/// need folds away.
enum Trait : uint32_t {
  /// Only thread 0 runs the code outside parallel regions.
  Generic = 1 << 0,
  /// A parallel region may leave threads idle.
  PartialTeams = 1 << 1,
  /// Some threads of the team may meet at a barrier without the others. The
  /// hardware's barrier cannot do that, so the runtime counts them in a *gate*.
  Gated = 1 << 2,
  /// A routine such as omp_set_schedule may be called.
  SetsControls = 1 << 3,
  /// The kernel has a reduction across teams, so the host launches it with few
  /// teams.
  Reduces = 1 << 4,
  /// The kernel has a `cancel` directive. Such a kernel is also Gated.
  Cancels = 1 << 5,
  /// The kernel's regions may ask for more threads than the host expected.
  GuessedThreads = 1 << 6,
  /// The kernel is Generic, but has no workers. All threads follow the code
  /// outside parallel regions, in which thread 0 alone causes the side effects.
  Guarded = 1 << 7,
  /// On a CPU, each team has one thread; see SerialTeams.cpp.
  SerialOnCPU = 1 << 8,
};

/// The schedules that omp-distribute-loops gives to a `distribute` without a
/// `dist_schedule`. The numbers are none of clang's.
enum Distribution : int32_t {
  /// Each team takes one block of iterations, and so starts one parallel
  /// region.
  TeamBlocks = 1,
  /// Consecutive iterations go to consecutive threads of all teams. The `for`
  /// inside the `distribute` gets this schedule too. On a CPU, the teams of a
  /// kernel that Reduces or is SerialOnCPU take a block each instead.
  Interleaved,
};

/// The bytes that the passes set aside for the runtime: for a thread's state,
/// for the saved state of a parallel region, in front of a task, and at the
/// start of each chunk of the stack for recursion.
constexpr unsigned ThreadSize = 208, RegionSize = 128, TaskHeaderSize = 64,
                   ChunkHeaderSize = 16;

/// The private memory of each thread for variable-length arrays and `alloca`.
constexpr unsigned DynamicBufferSize = 8 << 10, DynamicBufferAlignment = 64;

} // namespace omphooks

#endif
