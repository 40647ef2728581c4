//===- BlockCopy.h - What omp_target_memcpy and its kin copy ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_API_BLOCKCOPY_H
#define OFFLOAD_LIBOMPTARGET_API_BLOCKCOPY_H

#include "Device.h"

namespace omptarget {

inline char *toBytes(const void *Ptr, size_t Offset = 0) {
  return static_cast<char *>(const_cast<void *>(Ptr)) + Offset;
}

/// A copy whose arguments have been checked.
struct BlockCopy {
  Error bind(int ToNumber, int FromNumber);
  Error run() const;
  Error runOnDevice() const;

  char *To;
  char *From;
  size_t RowBytes;
  SmallVector<CopyDimension, 3> Levels = {};
  Device *ToDevice = nullptr, *FromDevice = nullptr;
};

// These take the arguments of OpenMP's routines.
Expected<BlockCopy> planCopy(void *To, const void *From, size_t Size,
                             size_t ToOffset, size_t FromOffset, int ToNumber,
                             int FromNumber);
Expected<BlockCopy>
planRectangle(void *To, const void *From, size_t ElementSize, int Rank,
              const size_t *Volume, const size_t *ToOffsets,
              const size_t *FromOffsets, const size_t *ToExtents,
              const size_t *FromExtents, int ToNumber, int FromNumber);

} // namespace omptarget

#endif
