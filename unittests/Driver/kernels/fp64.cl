// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void third(global double *data) { *data /= 3; }
