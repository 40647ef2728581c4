//===- PrintfPool.h - Where kernels print -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_PRINTFPOOL_H
#define OFFLOAD_DRIVER_CUDA_PRINTFPOOL_H

#include "LibCuda.h"
#include "Printf.h"
#include "support/Mutex.h"

#include <deque>
#include <vector>

namespace zep::cuda {

/// The printf buffers of one device. They are in pinned host memory, which can
/// still be read after a kernel has trapped. A stream borrows one buffer.
/// Buffers are never freed, because freeing pinned memory waits for the whole
/// GPU. Thread-safe.
class PrintfPool {
public:
  static constexpr uint32_t Capacity = 4 << 20;

  struct Buffer {
    explicit Buffer(compiler::PrintfHeader &Header) : Header(Header) {}

    /// Prints and empties the buffer. No kernel may be writing to it.
    void flush();

    compiler::PrintfHeader &Header;
    offload::BlockingMutex Mutex;
  };

  /// The device's context must be current.
  Expected<Buffer *> acquire();
  void release(Buffer &Empty);

  /// Flushes every buffer. The streams of a lost device cannot do that any
  /// more.
  void flushAll();

private:
  offload::BlockingMutex Mutex;
  std::deque<Buffer> Buffers GUARDED_BY(Mutex);
  std::vector<Buffer *> Free GUARDED_BY(Mutex);
};

} // namespace zep::cuda

#endif
