// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

global int Counter = 7;
global int Table[8];

int __attribute__((overloadable)) __spirv_SpecConstant(int, int);
char __attribute__((overloadable)) __spirv_SpecConstant(int, char);

kernel void nothing(void) {}

kernel void add(global int *Data, int Amount) {
  Data[get_global_id(0)] += Amount;
}

kernel void storeAt(global int *Data, ulong Index, int Value) {
  Data[Index] = Value;
}

kernel void awaitFlag(volatile global int *Flag) {
  while (!*Flag)
    ;
}

kernel void coordinates(global uint *Out) {
  size_t X = get_global_id(0), Y = get_global_id(1), Z = get_global_id(2);
  Out[(Z * get_global_size(1) + Y) * get_global_size(0) + X] =
      X + 100 * Y + 10000 * Z;
}

kernel void reverse(global int *Data, local int *Scratch, int Bias) {
  size_t I = get_local_id(0), N = get_local_size(0);
  Scratch[I] = Data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  Data[get_global_id(0)] = Scratch[N - 1 - I] + Bias;
}

kernel void twoScratches(global int *Data, local int *A, local int *B) {
  size_t I = get_local_id(0), N = get_local_size(0);
  A[I] = I;
  B[I] = 100 * I;
  barrier(CLK_LOCAL_MEM_FENCE);
  Data[I] = A[N - 1 - I] + B[I];
}

kernel void staticScratch(global int *Data) {
  local int Scratch[256];
  Scratch[get_local_id(0)] = Data[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  Data[get_local_id(0)] = Scratch[255 - get_local_id(0)];
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void
fixedGroup(global int *Out) {
  Out[get_local_linear_id()] = 1;
}

kernel void throughPointers(global ulong *Addresses) {
  *(global int *)Addresses[get_global_id(0)] += 1;
}

kernel void count(global int *Out) { *Out = ++Counter + Table[3]; }

kernel void countWide(global atomic_long *Total) {
  atomic_fetch_add_explicit(Total, 1L << 32, memory_order_relaxed);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halve(global int *Data) { *Data = (int)((half)*Data * (half)0.5f); }

kernel void annotated(global int *Out) {
  *Out = __spirv_SpecConstant(0xFF747469, (char)0);
}
