//===- Counts.h - What a thread's calls have needed -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_COUNTS_H
#define OFFLOAD_COUNTS_H

#include <cstdint>

namespace offload {

/// They only grow, so tracing learns of a call from their values around it.
struct ThreadCounts {
  uint32_t DriverAllocations = 0, CachedModules = 0;
};
[[gnu::tls_model(
    "initial-exec")]] constinit inline thread_local ThreadCounts OwnCounts;

} // namespace offload

#endif
