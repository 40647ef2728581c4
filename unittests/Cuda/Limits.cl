// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernels that PTX cannot express as they stand. Each that ends leaves
// Out[I] == 42 + I, in groups of 64 work items.

#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define NOINLINE __attribute__((noinline))

// Static and dynamic local memory that must not overlap, above 48 KiB.
#define WORDS (14 << 10)
NOINLINE void fill(local int *To, int Count, int Value) {
  for (int K = L; K < Count; K += 64)
    To[K] = Value;
}
NOINLINE int count(local int *From, int Count, int Value) {
  int Found = 0;
  for (int K = 0; K < Count; ++K)
    Found += From[K] == Value;
  return Found;
}
kernel void large_local(global int *Out, local int *First, local int *Second,
                        int Count) {
  local int Large[WORDS], Small[3];
  fill(Large, WORDS, 1);
  fill(Small, 3, 2);
  fill(First, Count, 3);
  fill(Second, Count, 4);
  barrier(CLK_LOCAL_MEM_FENCE);
  Out[I] = 42 + I + count(Large, WORDS, 1) - WORDS + count(Small, 3, 2) - 3 +
           count(First, Count, 3) + count(Second, Count, 4) - 2 * Count;
}

kernel void all_local(global int *Out, local int *All, int Count) {
  All[Count - 1 - L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  Out[I] = 42 + (All[Count - 1 - (L ^ 1)] ^ 1);
}

// What follows a 3-vector in an initial value. Vectors[0] is all zeros.
global struct {
  short3 Vectors[3];
  int After;
} Padded = {{0, (short3)(1, 2, 3), (short3)(4, 5, 6)}, 34};
kernel void padded_initializer(global int *Out) {
  Out[I] = Padded.Vectors[1].z + Padded.Vectors[2].y + Padded.After + I;
}

// Far more stack than the 1 KiB that CUDA starts with.
NOINLINE int descend(int Depth) {
  volatile int Frame[16];
  Frame[Depth % 16] = 1;
  return Depth ? descend(Depth - 1) + Frame[Depth % 16] : 0;
}
kernel void recursion(global int *Out) {
  Out[I] = descend(20 + L % 8) - L % 8 + 22 + I;
}

// One atomic instruction on each kind of memory.
NOINLINE void add(atomic_int *To, int Value) {
  atomic_fetch_add_explicit(To, Value, memory_order_acq_rel,
                            memory_scope_all_devices);
}
kernel void generic_atomics(global int *Out) {
  local int Shared[64];
  int Private = 10;
  Shared[L] = 20;
  Out[I] = I;
  add((atomic_int *)&Private, 1);
  add((atomic_int *)&Shared[L], Private);
  add((atomic_int *)&Out[I], Shared[L] + 11);
}

// The global offset, read where the kernel's parameters are out of sight.
NOINLINE int offset(void) { return get_global_offset(0); }
kernel void offset_in_callee(global int *Out, int Expected) {
  Out[I - offset()] = 42 + I - Expected;
}

kernel void print_and_trap(global int *Out) {
  if (I == 3) {
    printf("last words of %d\n", I);
    __builtin_trap();
    __builtin_unreachable();
  }
  Out[I] = 42 + I;
}

kernel void divide(global float *Values) { Values[0] /= Values[1]; }

__attribute__((intel_reqd_sub_group_size(16))) kernel void
sixteen_lanes(global uint *Out) {
  *Out = get_max_sub_group_size();
}

kernel void await_flag(volatile global int *flag) {
  while (!*flag)
    ;
}
