// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void triad(global double *restrict A, global const double *restrict B,
                  global const double *restrict C, double Scalar) {
  size_t I = get_global_id(0);
  A[I] = B[I] + Scalar * C[I];
}
