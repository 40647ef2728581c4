//===- Rows.h - What offload-bench measures ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_ROWS_H
#define OFFLOAD_BENCHMARKS_ROWS_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace benchmark {

/// How a row gets its figures.
enum class Method {
  NullDriver, ///< Counted, on a driver whose launches do nothing.
  CPUDriver,  ///< Counted, on the bundled driver's CPU back end.
  Calls,      ///< Timed ol* calls, on our liboffload and on LLVM's.
  Traced,     ///< Those of the row without "traced_", traced and not.
  Start,      ///< A whole process, on both libraries.
  Restart,    ///< A whole process, with the module cache full and empty.
  OpenMP,     ///< benchmark-openmp.
  Kernels,    ///< offload-bench-kernels.
  Simulated,  ///< offload-bench-counts, on Intel's driver over the simulator.
};

struct Target {
  enum { None, Speedup, Excess, Ceiling } Kind = None;
  /// The least speedup, the most by which ours may exceed the peer's figure, or
  /// the greatest figure.
  double Limit = 0;
  bool OnlyOnCPU = false;
};

struct Series {
  std::string Name;
  std::vector<double> Samples;
  /// Why there are no samples.
  std::string Absence;

  double median() const;
};

struct Row {
  std::string Name, Title, Unit;
  Method How;
  Target Goal;
  uint64_t Bytes = 0;
  Series Ours, Peer;

  /// How many times better than the peer, by the medians.
  std::optional<double> speedup() const;
  /// Empty without a target, or without the figures that it needs.
  std::optional<bool> holds() const;
};

std::vector<Row> listRows(bool Quick);

struct Options {
  std::optional<size_t> Device;
  /// The folder of LLVM's own liboffload, and an OpenCL loader that finds PoCL.
  std::string Upstream, OpenCL;
  unsigned Rounds = 0;
  bool Quick = false;
};

/// Fills in \p Rows, and returns the device's name. A failure ends the program.
std::string measure(std::vector<Row> &Rows, const Options &Chosen);

} // namespace benchmark

#endif
