//===- PTXImage.h - What the code generator makes ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shared by both halves of the back end, so only standard types appear.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_PTXIMAGE_H
#define OFFLOAD_DRIVER_CUDA_PTXIMAGE_H

#include "ProgramInfo.h"

namespace zep::cuda {

/// Each kernel takes its own arguments and then this. In place of a pointer to
/// local memory it takes a 32-bit offset into dynamic shared memory.
struct LaunchState {
  uint32_t GlobalOffset[3];
  void *PrintfBuffer, *GridCounter;
};

/// The oldest compute capability, times ten, and CUDA version that we support.
/// Before Volta, the lanes of a warp cannot wait for each other.
constexpr int MinCapability = 70, MinCudaVersion = 11080;

constexpr uint32_t WarpSize = 32;

/// Enough for every type, up to long16.
constexpr uint32_t LocalAlignment = 128;

/// A variable named by this and an exported function's symbol holds its
/// address.
constexpr char FunctionAddressPrefix[] = "zep_address_";

struct PTXImage {
  std::string Text;
  /// For each kernel of the program, the bytes at the start of dynamic shared
  /// memory that hold its local variables. A multiple of LocalAlignment.
  std::vector<uint64_t> DynamicVariableBytes;
  /// Whether the depth of the stack is known only at run time.
  bool HasDynamicStack = false;
};

} // namespace zep::cuda

/// Compiles \p Program for a GPU of \p Capability, at least MinCapability. On
/// failure, returns false and appends the cause to \p Log. Thread-safe.
extern "C" bool zepCompileToPTX(const zep::compiler::Program &Program,
                                int Capability, zep::cuda::PTXImage &Image,
                                std::string &Log);

#endif
