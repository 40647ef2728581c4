// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Each writes a row of results for each item.

#include "common.cl"

#define LANE ((int)get_sub_group_local_id())

kernel void subgroup_shape(global int *O) {
  O += 5 * I;
  O[0] = get_max_sub_group_size();
  O[1] = get_sub_group_size();
  O[2] = get_num_sub_groups();
  O[3] = get_sub_group_id();
  O[4] = LANE;
}

kernel void subgroup_collectives(global int *O, global const int *In) {
  int V = In[I];
  O += 7 * I;
  O[0] = sub_group_reduce_add(V);
  O[1] = sub_group_reduce_max(V);
  O[2] = sub_group_scan_inclusive_add(V);
  O[3] = sub_group_scan_exclusive_add(V);
  O[4] = sub_group_broadcast((long)V << 32, 0) >> 32;
  O[5] = sub_group_any(V > 40) != 0;
  O[6] = sub_group_reduce_min((float)V);
}

kernel void group_collectives(global int *O, global const int *In) {
  int V = In[I];
  O += 7 * I;
  O[0] = work_group_reduce_add(V);
  O[1] = work_group_reduce_max(V);
  O[2] = work_group_scan_inclusive_add(V);
  O[3] = work_group_scan_exclusive_add(V);
  O[4] = work_group_broadcast((long)V << 32, 0) >> 32;
  O[5] = work_group_any(V > 40) != 0;
  O[6] = work_group_reduce_min((float)V);
}

kernel void shuffle_in_loop(global int *O, int Times) {
  int V = I;
  for (int T = 0; T < Times; ++T)
    V = sub_group_shuffle(V, (LANE + 1) % get_sub_group_size());
  O[I] = V;
}

// More values are live at each exchange than a CPU has registers.
#define EACH(Statement) _Pragma("unroll") for (int K = 0; K < 36; ++K) Statement
kernel void many_shuffles(global int *O, int Times) {
  int V[36], Kept[36];
  EACH(V[K] = O[36 * I + K]);
  EACH(Kept[K] = V[K] * V[K]);
  EACH(V[K] += 2 * sub_group_shuffle(V[K], LANE ^ 1));
  for (int T = 0; T < Times; ++T) {
    EACH(V[K] += sub_group_shuffle(V[K] ^ Kept[35 - K], LANE ^ 2));
    EACH(V[K] -= sub_group_shuffle(V[35 - K] & 7, LANE ^ 1) * (K < 18));
  }
  EACH(O[36 * I + K] = V[K]);
  if (LANE & 1)
    EACH(O[36 * I + K] += Kept[K]);
}

__attribute__((intel_reqd_sub_group_size(32))) kernel void
wide_subgroups(global int *O) {
  O[I] = sub_group_shuffle(I, LANE ^ 31) +
         1000 * popcount(sub_group_ballot(I & 1).x);
}

kernel void odd_subgroups(global int *O) {
  O[I] = get_sub_group_id() & 1 ? sub_group_reduce_add(LANE) : -1;
}

NOINLINE int present(void) { return sub_group_ballot(1).x; }
kernel void divergent_ballot(global int *O) {
  O += 2 * I;
  if (LANE % 3 == 0)
    O[0] = present();
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  O[1] = present();
}

kernel void lock_by_lane(global int *Count, volatile global atomic_int *Lock) {
  for (int Turn = 0; Turn < get_sub_group_size(); ++Turn) {
    if (Turn == LANE) {
      while (atomic_exchange_explicit(Lock, 1, memory_order_acquire,
                                      memory_scope_device))
        ;
      ++*(volatile global int *)Count;
      atomic_store_explicit(Lock, 0, memory_order_release, memory_scope_device);
    }
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// The first item waits for the last, which is in another sub-group.
kernel void wait_for_last(global int *O) {
  local atomic_int Flag;
  if (L == 0)
    atomic_store(&Flag, 0);
  SYNC;
  if (L == N - 1)
    atomic_store(&Flag, I);
  if (L == 0) {
    int Seen;
    while (!(Seen = atomic_load(&Flag)))
      ;
    O[get_group_id(0)] = Seen;
  }
}
