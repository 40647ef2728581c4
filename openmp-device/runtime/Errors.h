//===- Errors.h - Ends a kernel, and tells the host why ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_ERRORS_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_ERRORS_H

#include "Device.h"

namespace omprt {

/// Reports a failure to the host, and traps. Each `%s`, `%u` or `%zu` in
/// `Format` stands for the next of the values. `Prefix` precedes the text.
[[noreturn, gnu::cold]] void failWith(const char *Format, uint64_t A = 0,
                                      uint64_t B = 0, uint64_t C = 0,
                                      uint64_t D = 0, const char *Prefix = "");

template <typename... Types>
[[noreturn]] INLINE void fail(const char *Format, Types... Values) {
  failWith(Format, uint64_t(Values)...);
}

/// Has the host warn that an allocation has returned null.
void reportHeapExhausted();
/// Has the host warn that a parallel region got fewer threads than `Threads`.
void reportThreadsWanted(uint32_t Threads);

} // namespace omprt

extern "C" [[noreturn]] void __omp_bad_indirect_call(bool IsVirtual);

#endif
