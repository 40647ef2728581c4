//===- Cancel.h - Cancellation, for the other files -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_CANCEL_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_CANCEL_H

#include "State.h"

extern "C" [[gnu::visibility("protected")]] uint32_t __omp_rtl_cancellation;

/// In a kernel without a `cancel` directive, these functions fold away.
namespace omprt::cancel {

INLINE bool isOn() {
  return kernelHas(Trait::Cancels) && __omp_rtl_cancellation;
}

/// Clears the team's cancellations. One thread calls it, outside any region.
void reset();
/// Whether the outermost parallel region is cancelled.
bool ofRegion();
/// Whether a new task is to be discarded.
bool ofTasks();

/// Each thread calls these around its share of a loop or of `sections`.
void beginLoop();
void endLoop();

} // namespace omprt::cancel

#endif
