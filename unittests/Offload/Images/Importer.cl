// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
int shifted(int X);

kernel void useLibrary(global int *Data) { *Data = shifted(*Data); }
