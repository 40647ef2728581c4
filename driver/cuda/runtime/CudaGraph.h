//===- CudaGraph.h - A batch of commands as a graph -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_CUDAGRAPH_H
#define OFFLOAD_DRIVER_CUDA_CUDAGRAPH_H

#include "CudaDevice.h"

namespace zep::cuda {

/// Returns null if CUDA cannot make a graph. \p Device must have its context.
std::unique_ptr<backend::Batch> createGraphOn(CudaDevice &Device);

} // namespace zep::cuda

#endif
