//===- LoopForms.h - Forms of OpenMP loops, on device and host --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_LOOPFORMS_H
#define OFFLOAD_BENCHMARKS_LOOPFORMS_H

#include <vector>

namespace benchmark {

/// One loop under a `target` directive, and under its counterpart for the host.
struct LoopForm {
  /// Reads N x N whole numbers below 1000 from `In`, and may write as many to
  /// `Out`. Returns the result of its reduction, if it has one.
  using Loop = double(double *Out, const double *In, int N);

  const char *Name, *Directive;
  Loop *OnDevice, *OnHost;
};

const std::vector<LoopForm> &getLoopForms();

} // namespace benchmark

#endif
