//===- FillKernel.h - Fills that cuMemset cannot do -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_FILLKERNEL_H
#define OFFLOAD_DRIVER_CUDA_FILLKERNEL_H

#include "LibCuda.h"

#include "llvm/ADT/ArrayRef.h"

#include <atomic>
#include <mutex>

namespace zep::cuda {

/// One device's copy of the kernel, loaded on first need. Thread-safe.
class FillKernel {
public:
  /// As backend::Stream::fill. The device's context must be current.
  Error launch(CUstream Stream, void *To, llvm::ArrayRef<uint8_t> Pattern,
               size_t Size);

private:
  Error load();

  std::mutex Mutex;
  UniqueModule Module;
  std::atomic<CUfunction> Function = nullptr;
};

} // namespace zep::cuda

#endif
