// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

kernel void null_call(global long *O) { ((void (*)(global long *))O[0])(O); }

NOINLINE long descend(global long *O, long Depth) {
  volatile long Frame[64];
  Frame[Depth & 63] = Depth;
  return Depth == O[0] ? 0 : descend(O, Depth + 1) ^ Frame[O[0] & 63];
}
kernel void endless_recursion(global long *O) { O[1] = descend(O, 1); }

kernel void assertion(global long *O) {
  if (O[0] + 21 == I) {
    // At -O0, clang leaves nothing of a trap alone in SPIR-V.
    __builtin_trap();
    __builtin_unreachable();
  }
  SYNC;
  O[1] = 1;
}

// What icpx makes of assert.
void __devicelib_assert_fail(constant char *Condition, constant char *File,
                             int Line, constant char *Function, long, long,
                             long, long, long, long);
kernel void sycl_assertion(global long *O) {
  if (O[0] + 21 == I)
    __devicelib_assert_fail("x < 3", "a.cpp", 7, "f()", I, 2, 3, L, 5, 6);
}

kernel void divide(global int *O, int Divisor) { O[I] /= Divisor; }
