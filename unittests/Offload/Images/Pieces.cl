// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Kernels that share variables in several ways, for a module that is split.

global int Exported = 100;
static global int Hidden[2] = {10, 20};
static constant int Squares[] = {0, 1, 4, 9};
static constant int Cubes[] = {0, 1, 8, 27};
static constant int *global Cursor;

#define STEP(N)                                                                \
  kernel void step##N(global int *Out) {                                       \
    Out[0] = Exported += N;                                                    \
    Out[1] = ++Hidden[1];                                                      \
  }
STEP(0);
STEP(1);
STEP(2);
STEP(3);
STEP(4);
STEP(5);
STEP(6);
STEP(7);
STEP(8);
STEP(9);
STEP(10);
STEP(11);
STEP(12);
STEP(13);
STEP(14);
STEP(15);

kernel void square(global int *Out) { *Out = Squares[*Out]; }

// The address of a constant must be the same in both kernels.
kernel void seek(global int *Out) { Cursor = Cubes + *Out; }
kernel void tell(global int *Out) {
  *Out = ((ulong)Cursor - (ulong)Cubes) / sizeof(int);
}
