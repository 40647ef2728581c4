//===- CudaStream.h - Streams and markers on a GPU --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_CUDASTREAM_H
#define OFFLOAD_DRIVER_CUDA_CUDASTREAM_H

#include "CudaDevice.h"

namespace zep::cuda {

// The device has its context.
Expected<std::unique_ptr<backend::Stream>> createStreamOn(CudaDevice &Device);
Expected<std::unique_ptr<backend::Marker>> createMarkerOn(CudaDevice &Device,
                                                          bool Timed);

/// \p Own is from createStreamOn.
CUstream getHandle(backend::Stream &Own);

} // namespace zep::cuda

#endif
