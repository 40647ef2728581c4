// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
kernel void scale(int Factor, double Value, global double *Out) {
  *Out = convert_double(Factor) * Value;
}

kernel void negate(global int *Data) { *Data = -*Data; }
