//===- Executor.h - Runs work groups on the calling thread ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_EXECUTOR_H
#define ZEP_CPU_RUNTIME_EXECUTOR_H

#include "cpu/KernelABI.h"

namespace zep::cpu {

/// A launch, as the threads that run it see it.
struct Grid {
  void *Entry = nullptr;
  KernelPlan Plan{};
  /// Stack for recursion and calls through pointers, for each item.
  uint64_t ExtraStack = 0;
  uint64_t LocalBytes = 0; ///< Static and dynamic.
  const void *Arguments = nullptr;
  /// Count, Size, GlobalOffset and PrintfBuffer are set.
  Group Shape{};
};

/// Runs the groups with linear ids from \p Begin up to \p End, and stops at the
/// first fault. Stacks and local memory are the calling thread's own.
Fault runGroups(const Grid &Work, uint64_t Begin, uint64_t End);

/// What kernels call while runGroups runs them.
ServiceTable getServices();

} // namespace zep::cpu

#endif
