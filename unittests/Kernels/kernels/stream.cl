// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

kernel void add_far(global char *O, long Step) { O[I * Step] += I; }

kernel void wait_for_host(global atomic_int *Flag, global int *O) {
  while (!(*O = atomic_load_explicit(Flag, memory_order_acquire,
                                     memory_scope_all_svm_devices)))
    ;
}

// Each group passes its value to its neighbour, once a round.
kernel void pass_round(global atomic_int *Arrived, volatile global int *Values,
                       int Rounds, local int *Seen) {
  int Groups = get_num_groups(0) * get_num_groups(1);
  int Own = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  for (int Step = 1; Step <= 2 * Rounds; ++Step) {
    if (L == N - 1 && Step % 2)
      *Seen = Values[(Own + 1) % Groups];
    if (L == 0 && Step % 2 == 0)
      Values[Own] = *Seen;
    SYNC;
    if (L == 0) {
      atomic_fetch_add_explicit(Arrived, 1, memory_order_acq_rel);
      while (atomic_load_explicit(Arrived, memory_order_acquire) <
             Step * Groups)
        ;
    }
    SYNC;
  }
}

kernel void global_ids(global ulong *O) {
  global ulong *Own = O + 6 * get_global_linear_id();
  for (int D = 0; D < 3; ++D) {
    Own[D] = get_global_id(D);
    Own[3 + D] = get_global_offset(D);
  }
}

void __attribute__((overloadable, convergent)) __spirv_ControlBarrier(int, int,
                                                                      int);

// As pass_round, with the barrier for all groups that SYCL's root group has.
kernel void pass_at_barriers(global int *Unused, global int *Values, int Rounds,
                             local int *Seen) {
  enum { Device = 1, Semantics = 0x310 };
  int Groups = get_num_groups(0) * get_num_groups(1);
  int Own = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  for (int Round = 0; Round < Rounds; ++Round) {
    int Next = Values[(Own + 1) % Groups];
    __spirv_ControlBarrier(Device, Device, Semantics);
    if (L == N - 1)
      Values[Own] = Next;
    __spirv_ControlBarrier(Device, Device, Semantics);
  }
}
