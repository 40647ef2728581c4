//===- PrintfPool.h - Where kernels print -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_PRINTFPOOL_H
#define OFFLOAD_DRIVER_CUDA_PRINTFPOOL_H

#include "LibCuda.h"
#include "Printf.h"

#include <deque>
#include <mutex>
#include <vector>

namespace zep::cuda {

/// One device's buffers, in pinned host memory, which can still be read after
/// a kernel has trapped. A stream borrows one. They are never freed, as that
/// would wait for the whole GPU. Thread-safe.
class PrintfPool {
public:
  static constexpr uint32_t Capacity = 4 << 20;

  struct Buffer {
    explicit Buffer(compiler::PrintfHeader &Header) : Header(Header) {}

    /// Prints and empties it. No kernel may be writing to it.
    void flush();

    compiler::PrintfHeader &Header;
    std::mutex Mutex;
  };

  /// The device's context must be current.
  Expected<Buffer *> acquire();
  void release(Buffer &Empty);

  /// For a lost device, whose streams will not get to flush their own.
  void flushAll();

private:
  std::mutex Mutex;
  std::deque<Buffer> Buffers;
  std::vector<Buffer *> Free;
};

} // namespace zep::cuda

#endif
