// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void saxpy(float A, global const float *X, global float *Y) {
  size_t I = get_global_id(0);
  Y[I] += A * X[I];
}
