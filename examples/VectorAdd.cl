// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void vector_add(global const float *A, global const float *B,
                       global float *Sum, uint Count) {
  size_t I = get_global_id(0);
  if (I < Count)
    Sum[I] = A[I] + B[I];
}
