// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A little of everything, for a test to damage.
typedef struct {
  int a;
  float4 v;
} Pair;
constant int table[3] = {1, 2, 3};

kernel void k(global Pair *p, global int *o, local float *l) {
  for (int i = 0; i < o[0]; ++i)
    l[i] = fmax(p[i].v.wzyx, 1.0f).x + convert_int_sat_rte(l[i + 1]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(o, sub_group_broadcast(table[get_local_id(0)], 1));
}
