//===- LoopClausesABI.h - The clauses of flang's loops ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang drops the clauses of each loop on a device: its schedules, `ordered`,
// and with `nowait` even the barrier at its end. So a mend begins the body of
// each loop with a call that states them, which fortran-lower-loops reads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_LOOPCLAUSESABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_LOOPCLAUSESABI_H

namespace offload::loopabi {

constexpr const char *ClausesName = "__offload_loop_clauses";

/// The arguments of that call, each of 64 bits.
enum Clause : unsigned {
  /// A constant llvm::omp::OMPScheduleType, and the size of its chunks.
  ThreadSchedule,
  ThreadChunk,
  /// The same for `dist_schedule`. Both are 0 without that clause.
  TeamSchedule,
  TeamChunk,
  /// Constants that are 0 or 1.
  HasNoWait,
  HasSimd,
  NumClauses
};

} // namespace offload::loopabi

#endif
