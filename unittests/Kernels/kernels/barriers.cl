// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Most of these pass values round a group, one place for each barrier.

#include "common.cl"

#define ROTATE(V)                                                              \
  do {                                                                         \
    S[L] = V;                                                                  \
    SYNC;                                                                      \
    V = S[(L + 1) % N];                                                        \
    SYNC;                                                                      \
  } while (0)

kernel void in_loop(global int *O, local int *S, int Times) {
  int V = I;
  for (int T = 0; T < Times; ++T)
    ROTATE(V);
  O[I] = V;
}

kernel void in_nested_loops(global int *O, local int *S, int Times) {
  int V = I;
  for (int T = 0;; ++T) {
    if (T * 3 >= Times)
      break;
    for (int U = T * 3; U < min(Times, T * 3 + 3); ++U)
      ROTATE(V);
  }
  O[I] = V;
}

kernel void in_conditional(global int *O, local int *S, int Times) {
  int V = I;
  for (int T = 0; T < 2 * Times; ++T) {
    if ((T + get_group_id(0)) & 1)
      ROTATE(V);
    else
      V += 1;
  }
  O[I] = V - Times;
}

kernel void in_switch(global int *O, local int *S, int Times) {
  int V = I;
  while (Times)
    switch (Times % 3) {
    case 2:
      ROTATE(V);
      --Times;
      __attribute__((fallthrough));
    default:
      ROTATE(V);
      --Times;
    }
  O[I] = V;
}

NOINLINE void inner(local int *S, int *V) { ROTATE(*V); }
NOINLINE int outer(local int *S, int V, int Times) {
  for (int T = 0; T < Times; ++T)
    inner(S, &V);
  return V;
}
kernel void in_function(global int *O, local int *S, int Times) {
  O[I] = outer(S, outer(S, I, Times / 2), Times - Times / 2);
}

kernel void count_in_memory(global int *O, local int *S, int Times) {
  local int Left;
  int V = I;
  if (L == 0)
    Left = Times;
  SYNC;
  while (Left) {
    ROTATE(V);
    if (L == N - 1)
      --Left;
    SYNC;
  }
  O[I] = V;
}

// All items take the same number of turns, but no compiler can tell.
kernel void count_per_item(global int *O, local int *S, int Times) {
  int V = I;
  for (int T = L; T < Times * N; T += N)
    ROTATE(V);
  O[I] = V;
}

kernel void after_assertion(global int *O, local int *S, int Times) {
  int V = I;
  for (int T = 0; T < Times; ++T) {
    if (V < 0)
      __builtin_trap();
    ROTATE(V);
  }
  O[I] = V;
}

kernel void live_values(global int *O, local int *S, int Times) {
  int V = I, Array[8];
  long Wide = (long)I << 33;
  float4 Vector = (float4)(I);
  bool Odd = I & 1;
  global int *Mine = O + I;
  for (int K = 0; K < 8; ++K)
    Array[K] = I + K;
  for (int T = 0; T < Times; ++T) {
    ROTATE(V);
    Array[(T + L) & 7] += 1;
    Wide += T;
    Vector += (float4)(1, 2, 3, 4);
    Odd = !Odd;
  }
  int Sum = 0;
  for (int K = 0; K < 8; ++K)
    Sum += Array[K];
  bool Kept = Sum == 8 * I + 28 + Times &&
              Wide == ((long)I << 33) + Times * (Times - 1) / 2 &&
              Vector.x + Vector.w == 2 * I + 5 * Times &&
              Odd == ((I + Times) & 1);
  *Mine = Kept ? V : -1;
}

kernel void early_return(global int *O, local int *S, int Count) {
  if (L >= Count)
    return;
  S[L] = I;
  SYNC;
  O[I] = S[Count - 1 - L];
}

// Only item 0 uses what it read, so the others' race with its store is
// harmless.
kernel void read_then_write(global int *O) {
  global int *Mine = O + 2 * get_group_id(0);
  int Old = Mine[0];
  if (L == 0)
    Mine[0] = Old + 1;
  SYNC;
  if (L == 0)
    Mine[1] = Old;
}

kernel void tree_sum(global int *O, local int *S) {
  S[L] = I;
  for (int Half = N / 2; Half > 0; Half /= 2) {
    SYNC;
    if (L < Half)
      S[L] += S[L + Half];
  }
  if (L == 0)
    O[get_group_id(0)] = S[0];
}

kernel void tiled_product(global const float *A, global const float *B,
                          global float *C, int Size) {
  local float TileA[8][8], TileB[8][8];
  int X = L, Y = get_local_id(1), Row = get_global_id(1);
  float Sum = 0;
  for (int Start = 0; Start < Size; Start += 8) {
    TileA[Y][X] = A[Row * Size + Start + X];
    TileB[Y][X] = B[(Start + Y) * Size + I];
    SYNC;
    for (int K = 0; K < 8; ++K)
      Sum += TileA[Y][K] * TileB[K][X];
    SYNC;
  }
  C[Row * Size + I] = Sum;
}

kernel void plain_product(global const float *A, global const float *B,
                          global float *C, int Size) {
  int Row = get_global_id(1);
  float Sum = 0;
  for (int K = 0; K < Size; ++K)
    Sum += A[Row * Size + K] * B[K * Size + I];
  C[Row * Size + I] = Sum;
}
