// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Kernels that call a library. With LIBRARY, that library, which has no state.

int shifted(int X);

#ifdef LIBRARY
int shifted(int X) { return X + 7; }
#else
static global int Total;

kernel void addOne(global int *Out) { *Out = Total += shifted(1); }
kernel void addTwo(global int *Out) { *Out = Total += shifted(2); }
#endif
