//===- LoopClauses.h - The clauses of flang's loops -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang drops the clauses of each loop on a device: its schedules, `ordered`,
// and with `nowait` even the barrier at its end. So offload-fc begins the body
// of each loop with a call that states them, which fortran-lower-loops reads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_LOOPCLAUSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_LOOPCLAUSES_H

#include "llvm/ADT/StringRef.h"

namespace offload::link {

constexpr llvm::StringLiteral LoopClausesName = "__offload_loop_clauses";

/// The arguments of that call, each of 64 bits.
enum LoopClause : unsigned {
  /// A constant omp::OMPScheduleType, and the size of its chunks.
  ThreadSchedule,
  ThreadChunk,
  /// The same for `dist_schedule`. Both are 0 without that clause.
  TeamSchedule,
  TeamChunk,
  /// Constants that are 0 or 1.
  HasNoWait,
  HasSimd,
  NumLoopClauses
};

} // namespace offload::link

#endif
