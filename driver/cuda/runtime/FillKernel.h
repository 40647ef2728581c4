//===- FillKernel.h - Fills that cuMemset cannot do -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_FILLKERNEL_H
#define OFFLOAD_DRIVER_CUDA_FILLKERNEL_H

#include "LibCuda.h"
#include "support/Mutex.h"

#include "llvm/ADT/ArrayRef.h"

#include <atomic>

namespace zep::cuda {

/// The kernel that fills memory with any pattern. Each device loads it on first
/// need. Thread-safe.
class FillKernel {
public:
  /// As backend::Stream::fill. The device's context must be current.
  Error launch(CUstream Stream, void *To, llvm::ArrayRef<uint8_t> Pattern,
               size_t Size);

private:
  Error load();

  offload::BlockingMutex Mutex;
  UniqueModule Module GUARDED_BY(Mutex);
  std::atomic<CUfunction> Function = nullptr;
};

} // namespace zep::cuda

#endif
