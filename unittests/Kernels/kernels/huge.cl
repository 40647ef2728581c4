// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

// Twice the stack that a thread has by default.
kernel void huge_private_array(global int *O, int Stride) {
  volatile int Array[1 << 22];
  for (int K = 0; K < 1 << 22; K += Stride)
    Array[K] = I + K;
  O[I] = Array[0] + Array[(1 << 22) - Stride];
}
