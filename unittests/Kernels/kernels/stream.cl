// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

kernel void add_far(global char *O, long Step) { O[I * Step] += I; }

kernel void wait_for_host(global atomic_int *Flag, global int *O) {
  while (!(*O = atomic_load_explicit(Flag, memory_order_acquire,
                                     memory_scope_all_svm_devices)))
    ;
}
