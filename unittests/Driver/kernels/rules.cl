// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void follow(global long *holder) { ++*(global int *)*holder; }

kernel void by_value(long address) { ++*(global int *)address; }

// Counts the groups that do not see all others arrive within a while.
kernel void gather(volatile global int *arrived, volatile global int *lonely) {
  atomic_inc(arrived);
  for (int tries = 0; atomic_add(arrived, 0) < get_num_groups(0); ++tries)
    if (tries == 10) {
      atomic_inc(lonely);
      return;
    }
}

void part(volatile global int *data, int apart) {
  if (get_local_id(0) < apart) {
    data[0] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[1] = 1;
  } else {
    data[2] += 2;
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    atomic_inc(data + 3);
  }
}

kernel void part_in_steps(volatile global int *data, int apart) {
  part(data, apart);
}

kernel void part_on_fibers(volatile global int *data, int apart) {
  while (data[4])
    ;
  part(data, apart);
}

// Only every `stride`th item takes the lock.
kernel void spin_lock(volatile global int *data, int stride) {
  if (get_local_id(0) % stride)
    return;
  while (atomic_cmpxchg(data, 0, 1))
    ;
  ++data[1];
  atomic_xchg(data, 0);
}

kernel void paint(write_only image2d_t canvas, sampler_t unused) {
  write_imagei(canvas, (int2)0, (int4)7);
}

kernel void trap(void) {
  __builtin_trap();
  __builtin_unreachable();
}

kernel void print_literal(global char *text) {
  printf("%%%*d %s %c", 2, 7, "seven", *text);
}

kernel void print_memory(global char *text) { printf("%*d %s", 2, 7, text); }
