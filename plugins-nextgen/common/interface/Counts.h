//===- Counts.h - What a thread's calls have needed -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_COUNTS_H
#define OFFLOAD_COUNTS_H

#include <cstdint>

namespace offload {

/// Counts slow steps on one thread. Tracing compares the values before and
/// after a call to learn whether a pool or the module cache has served it.
struct ThreadCounts {
  uint32_t DriverAllocations = 0, CachedModules = 0;
};
[[gnu::tls_model(
    "initial-exec")]] constinit inline thread_local ThreadCounts OwnCounts;

} // namespace offload

#endif
