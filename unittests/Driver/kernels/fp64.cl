// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void third(global double *data) { *data /= 3; }

kernel void halve(global float *data) { *data /= 2; }
