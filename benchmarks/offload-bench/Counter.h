//===- Counter.h - Instructions, allocations and locks ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_COUNTER_H
#define OFFLOAD_BENCHMARKS_COUNTER_H

#include "Launcher.h"
#include "Steps.h"

#include <deque>

namespace benchmark {

/// Does the jobs whose results are exact, and reports them.
class Counter {
public:
  Counter(Session &S, bool Quick) : S(S), Quick(Quick) {}

  /// Needs the driver of NullLaunches.cpp.
  void countLaunch(const std::string &Job);
  /// A lock is global if two threads that share only the device both take it.
  /// What is found is named on stderr.
  void countHotPath(const std::string &Job);

private:
  /// Counts each piece of work on a new queue and kernel, and returns the
  /// counts by its name.
  std::map<std::string, std::optional<Counts>> stepThroughHotPath();

  Session &S;
  const bool Quick;
  /// The first thread's queue is kept, so that the second thread's locks cannot
  /// reuse its addresses.
  std::deque<Launcher> Stepped;
  std::map<std::string, std::optional<Counts>> HotPath[2];
};

} // namespace benchmark

#endif
