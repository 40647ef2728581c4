//===- RuntimeHooks.h - What runtime and lowering agree on ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The functions `__omp_rt_*` of the runtime are those that the lowering calls,
// defines or looks for.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_RUNTIMEHOOKS_H
#define OFFLOAD_OPENMP_DEVICE_ABI_RUNTIMEHOOKS_H

#include <stdint.h>

namespace omphooks {

/// What the link step found out about a kernel. These are constants in all code
/// that is inlined, so what a kernel does not need folds away.
enum Trait : uint32_t {
  /// Only thread 0 runs the code outside parallel regions.
  Generic = 1 << 0,
  /// A parallel region may leave threads idle.
  PartialTeams = 1 << 1,
  /// Some of the group's threads may meet at a barrier without the others.
  Gated = 1 << 2,
  /// A routine such as omp_set_schedule may be called.
  SetsControls = 1 << 3,
  /// It has a reduction across teams, and so few teams for a long loop.
  Reduces = 1 << 4,
  /// It has a `cancel` directive. Such a kernel is also Gated.
  Cancels = 1 << 5,
  /// Its regions may ask for more threads than the host expected.
  GuessedThreads = 1 << 6,
};

/// clang's numbers for what a `cancel` directive cancels.
enum CancelKind : int32_t {
  CancelParallel = 1,
  CancelLoop,
  CancelSections,
  CancelTaskgroup,
};

/// Schedules that the lowering gives to a `distribute` that has none.
enum Distribution : int32_t {
  /// One block for each team, and so one parallel region.
  TeamBlocks = 1,
  /// Given to the `for` inside it too. All threads of all teams take turns.
  /// In a kernel that Reduces, teams of one thread take a block each instead.
  Interleaved,
};

/// Upper bounds, in bytes, of what the lowering sets aside for the runtime: for
/// a thread, for a parallel region, in front of a task, and at the start of
/// each chunk of the stack for recursion.
constexpr unsigned ThreadSize = 192, RegionSize = 128, TaskHeaderSize = 64,
                   ChunkHeaderSize = 16;

} // namespace omphooks

#endif
