//===- Cancel.h - What `cancel` means to the rest ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_CANCEL_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_CANCEL_H

#include "State.h"

extern "C" [[gnu::visibility("protected")]] uint32_t __omp_rtl_cancellation;

/// In a kernel without `cancel`, all of this folds away.
namespace omprt::cancel {

INLINE bool isOn() {
  return kernelHas(Trait::Cancels) && __omp_rtl_cancellation;
}

/// For one thread, while the group runs no region.
void reset();
/// Whether the region of the group's threads is cancelled.
bool ofRegion();
/// Whether a new task is to be discarded.
bool ofTasks();

/// Each thread brackets its share of a loop or of `sections` with these.
void beginLoop();
void endLoop();

} // namespace omprt::cancel

#endif
