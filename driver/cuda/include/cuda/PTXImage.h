//===- PTXImage.h - What the code generator makes ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The code generator and the run time of the CUDA back end share only this
// header.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CUDA_PTXIMAGE_H
#define ZEP_CUDA_PTXIMAGE_H

#include "Archive.h"

#include <vector>

namespace zep::cuda {

/// The hidden last parameter of every kernel. The kernel's own parameters come
/// first, with a 32-bit offset into dynamic shared memory in place of each
/// pointer to local memory.
struct LaunchState {
  uint32_t GlobalOffset[3];
  uint32_t ClockMHz;
  void *PrintfBuffer, *GridCounter;
};

/// The oldest compute capability, times ten, and CUDA version that we support.
/// Before Volta, the lanes of a warp cannot wait for each other.
constexpr int MinCapability = 70, MinCudaVersion = 11080;

constexpr uint32_t WarpSize = 32;

/// The alignment of local memory. It is enough for every type, up to long16.
constexpr uint32_t LocalAlignment = 128;

/// For each exported function, a variable holds its address. The variable's
/// name is this prefix and the function's symbol.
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

ZEP_ARCHIVE_MEMBERS(zep::cuda::PTXImage, Text, DynamicVariableBytes,
                    HasDynamicStack);

#endif
