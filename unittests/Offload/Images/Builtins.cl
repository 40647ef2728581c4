// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// What OpenCLBuiltins.h mends.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define EACH_TARGET(F, From)                                                   \
  F(From, char)                                                                \
  F(From, uchar)                                                               \
  F(From, short)                                                               \
  F(From, ushort) F(From, int) F(From, uint) F(From, long) F(From, ulong)
#define CONVERT(From, To)                                                      \
  *Out++ = convert_##To((From)X);                                              \
  *Out++ = convert_##To##_sat((From)X);                                        \
  *Out++ = convert_##To##3_rte((From##3)(From)X).y;                            \
  *Out++ = convert_##To##3_sat_rtp((From##3)(From)X).z;

kernel void convertIntegers(global long *In, global long *Out) {
  long X = In[get_global_id(0)];
  Out += get_global_id(0) * 8 * 8 * 4;
  EACH_TARGET(CONVERT, char)
  EACH_TARGET(CONVERT, uchar)
  EACH_TARGET(CONVERT, short)
  EACH_TARGET(CONVERT, ushort)
  EACH_TARGET(CONVERT, int)
  EACH_TARGET(CONVERT, uint)
  EACH_TARGET(CONVERT, long)
  EACH_TARGET(CONVERT, ulong)
}

kernel void convertFloats(global float *P) {
  float X = P[0], Large = P[1];
  P[0] = convert_float_rtz(X);
  P[1] = convert_char_rte(X);
  P[2] = convert_int2_rtn((float2)X).y;
  P[3] = convert_uchar_sat(X);
  P[4] = convert_char_sat_rtp(Large);
  P[5] = convert_half_rtz(Large);
  P[6] = convert_half2_rtp((int2)(int)Large).y;
  P[7] = convert_half((half)X);
  P[8] = convert_float_rtp(convert_uint(Large) << 13 | 1);
}

kernel void loadHalves(global half *In, global float *Out) {
  vstore3(vloada_half3(1, In), 0, Out);
  local ushort Copy[12] __attribute__((aligned(8)));
  for (int I = 0; I < 12; ++I)
    Copy[I] = ((global ushort *)In)[I];
  vstore3(vloada_half3(2, (local half *)Copy), 1, Out);
}

kernel void testSigns(global int *P) {
  int4 V = vload4(0, P);
  P[0] = any(V);
  P[1] = all(V);
  P[2] = any(V.xyz);
  P[3] = all(convert_long16((int16)V.w));
}

kernel void count(global int *P) {
  global atomic_int *A = (global atomic_int *)P;
  int Own = get_global_id(0);
  atomic_fetch_add(A, 2);
  atomic_fetch_sub_explicit(A + 1, 1, memory_order_acq_rel);
  atomic_fetch_min(A + 2, 5 - Own);
  atomic_fetch_max((global atomic_uint *)P + 3, 5 - Own);
  for (int Old = atomic_load(A + 4);
       !atomic_compare_exchange_weak(A + 4, &Old, Old + 3);)
    ;
  atomic_inc(P + 5);
  atomic_fetch_max((global atomic_float *)P + 11, (float)Own);
  if (!atomic_flag_test_and_set((global atomic_flag *)P + 6))
    atomic_add(P + 7, 10);
  if (atomic_cmpxchg(P + 8, 0, 7) == 0)
    atomic_store(A + 9, atomic_exchange(A + 10, 4) + 1);
}
