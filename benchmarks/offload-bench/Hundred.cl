// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Kernels k100 to k199, which each smooth an array in a way of their own.
#define KERNEL(N)                                                              \
  kernel void k##N(global long *Out, global const long *In, long Count) {      \
    long I = get_global_id(0), Sum = N;                                        \
    for (long J = I; J < Count && J < I + N; ++J)                              \
      Sum += In[J] * (J - I + N);                                              \
    Out[I] = Sum;                                                              \
  }
#define FIVE(F, A, B, C, D, E) F(A) F(B) F(C) F(D) F(E)
#define TEN(N)                                                                 \
  FIVE(KERNEL, N##0, N##1, N##2, N##3, N##4)                                   \
  FIVE(KERNEL, N##5, N##6, N##7, N##8, N##9)

// clang-format off
TEN(10) TEN(11) TEN(12) TEN(13) TEN(14) TEN(15) TEN(16) TEN(17) TEN(18) TEN(19)
