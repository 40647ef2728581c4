//===- BlockCopy.h - The copies of omp_target_memcpy routines -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_API_BLOCKCOPY_H
#define OFFLOAD_LIBOMPTARGET_API_BLOCKCOPY_H

#include "Device.h"

namespace omptarget {

inline char *toBytes(const void *Ptr, size_t Offset = 0) {
  return static_cast<char *>(const_cast<void *>(Ptr)) + Offset;
}

/// A contiguous or rectangular copy whose arguments have been checked.
struct BlockCopy {
  /// Finds the two devices by their numbers.
  Error bind(int ToNumber, int FromNumber);
  Error run() const;
  Error runOnDevice() const;

  char *To;
  char *From;
  size_t RowBytes;
  SmallVector<CopyDimension, 3> Dimensions = {};
  /// Null stands for the host.
  Device *ToDevice = nullptr, *FromDevice = nullptr;
};

// These two check the arguments of omp_target_memcpy and of
// omp_target_memcpy_rect.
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
