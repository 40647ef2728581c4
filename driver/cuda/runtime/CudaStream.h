//===- CudaStream.h - Streams on a GPU --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_CUDASTREAM_H
#define OFFLOAD_DRIVER_CUDA_CUDASTREAM_H

#include "CudaDevice.h"

namespace zep::cuda {

/// \p Device must have its context.
Expected<std::unique_ptr<backend::Stream>> createStreamOn(CudaDevice &Device);

/// Returns CUDA's stream, so that the caller can append to it. \p Own is a
/// result of createStreamOn.
CUstream getHandle(backend::Stream &Own);

} // namespace zep::cuda

#endif
