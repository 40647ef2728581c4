// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

global int counter = 5;

int __attribute__((overloadable)) __spirv_SpecConstant(int, int);
long __attribute__((overloadable)) __spirv_SpecConstant(int, long);
bool __attribute__((overloadable)) __spirv_SpecConstant(int, bool);

kernel void add(global int *data, int amount) {
  data[get_global_id(0)] += amount;
}

kernel void mixed(char a, global long *out, short b, long c) {
  *out = a + b + c;
}

kernel void two_locals(global int *out, local char *small, local int *large) {
  size_t i = get_local_id(0);
  if (i == 0)
    small[0] = 100;
  large[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = small[0] + large[get_local_size(0) - 1 - i];
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void
fixed_size(global int *out) {
  *out = get_local_size(0) * 10 + get_local_size(1);
}

kernel void count(void) { ++counter; }

kernel void constants(global long *out) {
  out[0] = __spirv_SpecConstant(1, 10);
  out[1] = __spirv_SpecConstant(2, 20L);
  out[2] = __spirv_SpecConstant(3, false);
}

kernel void churn(volatile global int *data, int rounds) {
  for (int i = 0; i < rounds; ++i)
    *data += 1;
}
