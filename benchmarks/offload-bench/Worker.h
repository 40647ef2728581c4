//===- Worker.h - The measuring side of offload-bench -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_WORKER_H
#define OFFLOAD_BENCHMARKS_WORKER_H

#include <cstddef>
#include <string>
#include <vector>

namespace benchmark {

/// Does each of \p Jobs and reports as Protocol.h says. A job is a row's name,
/// or "devices". It calls only what LLVM's own liboffload has too, and finds
/// the rest by name. A failure ends the program.
void work(const std::vector<std::string> &Jobs, size_t Device, bool Quick);

} // namespace benchmark

#endif
