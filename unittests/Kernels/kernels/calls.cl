// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

NOINLINE int add42(int X) { return X + 42; }
NOINLINE int add41(int X) { return X + 41; }
kernel void function_pointer(global int *O) {
  int (*volatile P)(int) = (I & 1) ? add41 : add42;
  O[I] = P(I) + (I & 1);
}

NOINLINE int next(local int *S, int V) {
  S[L] = V;
  SYNC;
  V = S[(L + 1) % N];
  SYNC;
  return V;
}
kernel void barrier_through_pointer(global int *O, local int *S) {
  int (*volatile P)(local int *, int) = next;
  O[I] = P(S, I);
}

// As OpenMP's generic mode: item 0 runs serial code, and hands the others work.
NOINLINE void addId(global int *O) { O[I] += L; }
NOINLINE void twice(global int *O) { O[I] *= 2; }
kernel void workers(global int *O) {
  local int Job;
  for (int Step = 0;; ++Step) {
    if (L == 0)
      Job = Step == 3 ? -1 : Step & 1;
    SYNC;
    int Mine = Job;
    if (Mine < 0)
      return;
    void (*volatile Work)(global int *) = Mine ? twice : addId;
    if (L != 0)
      Work(O);
    SYNC;
  }
}

NOINLINE int nextTimes(local int *S, int V, int Times) {
  return Times ? next(S, nextTimes(S, V, Times - 1)) : V;
}
kernel void barrier_in_recursion(global int *O, local int *S, int Times) {
  O[I] = nextTimes(S, I, Times);
}

NOINLINE int fibonacci(int X) {
  return X < 2 ? X : fibonacci(X - 1) + fibonacci(X - 2);
}
kernel void recursion(global int *O) { O[I] = fibonacci(I); }
