//===- Launcher.h - Runs a kernel on all cores ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_LAUNCHER_H
#define ZEP_CPU_RUNTIME_LAUNCHER_H

#include "Memory.h"

namespace zep::cpu {

constexpr uint32_t MaxArgumentsSize = 32 << 10, PrintfBufferSize = 16 << 20;

/// Runs the kernels of one stream. Not thread-safe.
class Launcher {
public:
  Launcher(ThreadPool &Pool, uint64_t ExtraStack)
      : Pool(Pool), ExtraStack(ExtraStack) {}

  /// Returns when the kernel has ended and its text is printed.
  Error run(const backend::Launch &Work);

private:
  ThreadPool &Pool;
  const uint64_t ExtraStack;
  /// Holds an aligned copy of the arguments, followed by the printf buffer.
  Mapping Buffers;
};

} // namespace zep::cpu

#endif
