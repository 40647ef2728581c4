// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

int negated(int X) { return -X; }
int squared(int X) { return X * X; }

kernel void call(global int *Data, ulong Function) {
  *Data = ((int (*)(int))Function)(*Data);
}
