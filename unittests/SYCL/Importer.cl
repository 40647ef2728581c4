// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int scale(int Value, int Factor);

kernel void triple(global int *Data) { *Data = scale(*Data, 3); }
