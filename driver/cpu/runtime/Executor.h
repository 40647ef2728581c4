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
  /// The bytes of stack that each item gets for recursion and for calls through
  /// pointers.
  uint64_t ExtraStack = 0;
  uint64_t LocalBytes = 0; ///< Static and dynamic.
  const void *Arguments = nullptr;
  /// The members that all groups share: Count, Size, GlobalOffset, PrintfBuffer
  /// and GridCounter.
  Group Shape{};
  /// The first fault of any thread. An item in a spin loop gives up when there
  /// is one.
  std::atomic<Fault> *Outcome = nullptr;
};

/// The checks that were asked for when the device was opened.
inline backend::KernelChecks ActiveChecks;

/// Runs the groups with linear ids from \p Begin up to \p End, and stops at the
/// first fault. Stacks and local memory are the calling thread's own.
Fault runGroups(const Grid &Work, uint64_t Begin, uint64_t End);

/// Whether the calling thread is in runGroups.
bool isRunningGroups();

/// Returns the functions that generated code calls while runGroups runs it.
ServiceTable getServices();

} // namespace zep::cpu

#endif
