// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// One feature per kernel. Each leaves O[I] == 42 + I for 64 items in groups of
// 16.

#include "common.cl"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void basic(global int *O) { O[I] = 42 + I; }

kernel void group_barrier(global int *O) {
  local int S[16];
  S[15 - L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  O[I] = 42 + S[15 - L] + S[L] - (I - L + 15 - L);
}

NOINLINE void put(int *P, int V) { *P = V; }
kernel void generic_pointer(global int *O) {
  local int S[16];
  int X;
  put(&X, 40);
  put(&S[L], 2);
  put(O + I, X + S[L] + I);
}

NOINLINE int where(int *P) {
  return (to_global(P) ? 1 : 0) + (to_local(P) ? 2 : 0);
}
kernel void to_space(global int *O) {
  local int S[16];
  O[I] = 21 + I + where(O) + 10 * where(S);
}

kernel void subgroup(global int *O) {
  int Size = get_sub_group_size();
  O[I] = 42 + sub_group_broadcast(I, 0) + get_sub_group_local_id() +
         sub_group_reduce_add(1) - Size;
}

kernel void shuffle_ballot(global int *O) {
  O[I] = 42 + (sub_group_shuffle(I, get_sub_group_local_id() ^ 1) ^ 1) +
         popcount(sub_group_ballot(1).x) - get_sub_group_size();
}

global int Answer = 42;
kernel void variable(global int *O) { O[I] = Answer + I; }
kernel void variable_address(global long *O) { O[0] = (long)&Answer; }

global int Large[1 << 20];
kernel void large_variable(global int *O) {
  Large[I * 16000] = 42;
  O[I] = ((volatile global int *)Large)[I * 16000] + I;
}

int __attribute__((overloadable)) __spirv_SpecConstant(int, int);
kernel void spec_constant(global int *O) {
  O[I] = __spirv_SpecConstant(7, 1) + I;
}

kernel void print(global int *O) {
  if (!I)
    printf("[%d %s]", 7, "str");
  O[I] = 42 + I;
}

kernel void fp64(global int *O) {
  double D = 42 + I;
  O[I] = (int)rint(sqrt(D * D));
}

kernel void fp16(global int *O) {
  half H = I;
  O[I] = (int)(fabs(H) + (half)42);
}

kernel void atomic32(global int *O) {
  atomic_fetch_add((global atomic_int *)O + I, 40 + I);
  int Expected = 40 + I;
  atomic_compare_exchange_strong((global atomic_int *)O + I, &Expected, 42 + I);
}

kernel void atomic64(global int *O) {
  atomic_fetch_add_explicit((global atomic_long *)O + I / 2,
                            (long)(42 + I) << (I & 1) * 32,
                            memory_order_relaxed);
}

kernel void indirect(global int *O) {
  global int *P = ((global int *global *)O)[64];
  O[I] = P[I];
}
