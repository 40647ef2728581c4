//===- Executor.h - Runs work groups on the calling thread ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_EXECUTOR_H
#define ZEP_CPU_RUNTIME_EXECUTOR_H

#include "Backend.h"
#include "cpu/KernelABI.h"

#include <atomic>

namespace zep::cpu {

/// A launch, as the threads that run it see it.
struct Grid {
  void *Entry = nullptr;
  KernelPlan Plan{};
  /// Stack for recursion and calls through pointers, for each item.
  uint64_t ExtraStack = 0;
  uint64_t LocalBytes = 0; ///< Static and dynamic.
  const void *Arguments = nullptr;
  /// Count, Size, GlobalOffset, PrintfBuffer and GridCounter are set.
  Group Shape{};
  /// The first fault of any thread. Items that spin give up on seeing one.
  std::atomic<Fault> *Outcome = nullptr;
};

/// Set when the device is opened.
inline backend::KernelChecks StrictChecks;

/// Runs the groups with linear ids from \p Begin up to \p End, and stops at the
/// first fault. Stacks and local memory are the calling thread's own.
Fault runGroups(const Grid &Work, uint64_t Begin, uint64_t End);

/// Whether the calling thread is in runGroups.
bool isRunningGroups();

/// What kernels call while runGroups runs them.
ServiceTable getServices();

} // namespace zep::cpu

#endif
