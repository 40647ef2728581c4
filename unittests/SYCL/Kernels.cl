// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

global int Counter = 5;

__attribute__((noinline)) int scale(int Value, int Factor) {
  return Value * Factor;
}

kernel void multiply(global int *Data, int Factor) {
  Data[get_global_id(0)] = scale(Data[get_global_id(0)], Factor);
}

kernel void count(void) { ++Counter; }
