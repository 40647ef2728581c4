//===- CudaStream.h - Streams on a GPU --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_CUDASTREAM_H
#define OFFLOAD_DRIVER_CUDA_CUDASTREAM_H

#include "CudaDevice.h"

namespace zep::cuda {

/// The device has its context.
Expected<std::unique_ptr<backend::Stream>> createStreamOn(CudaDevice &Device);

/// For appending to \p Own, which is from createStreamOn.
CUstream getHandle(backend::Stream &Own);

} // namespace zep::cuda

#endif
