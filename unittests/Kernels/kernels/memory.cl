// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common.cl"

#define FLAT(Id, Size) ((Id(2) * Size(1) + Id(1)) * Size(0) + Id(0))
#define PACK(Id) (Id(0) | Id(1) << 8 | Id(2) << 16)

kernel void coordinates(global int *O) {
  O += 4 * FLAT(get_global_id, get_global_size);
  O[0] = PACK(get_local_id);
  O[1] = PACK(get_group_id);
  O[2] = PACK(get_local_size);
  O[3] = PACK(get_num_groups);
}

kernel void mirror(global int *O, local int *S) {
  int Mine = FLAT(get_local_id, get_local_size);
  int Last = N * get_local_size(1) * get_local_size(2) - 1;
  S[Mine] = Mine;
  SYNC;
  O[FLAT(get_group_id, get_num_groups) * (Last + 1) + Mine] = S[Last - Mine];
}

kernel void several_locals(global int *O, local char *A, local long *B) {
  local short C[33];
  local int4 D[33];
  A[L] = L;
  B[L] = 100 * L;
  C[L] = 2 * L;
  D[L] = (int4)(10000 * L);
  SYNC;
  int Other = N - 1 - L;
  O[I] = A[Other] + B[Other] + C[Other] + D[Other].w;
}

NOINLINE int space(int *P) {
  return (to_global(P) ? 1 : 0) + (to_local(P) ? 2 : 0) +
         (to_private(P) ? 4 : 0);
}
global int Variable;
#define SPACES                                                                 \
  local int Static[4];                                                         \
  int Own[4];                                                                  \
  int *All[] = {O, &Variable, Static + 3, Dynamic, Own + 3}
kernel void spaces(global int *O, local int *Dynamic) {
  SPACES;
  O[I] = space(All[I % 5]);
}
kernel void spaces_after_barrier(global int *O, local int *Dynamic) {
  SPACES;
  SYNC;
  O[I] = space(All[I % 5]);
}

typedef struct {
  char Tag;
  double Scale;
  short Table[5];
  global int *Out;
} Settings;
kernel void by_value(char First, Settings S, int4 Vector) {
  // Each item has a copy of its own.
  S.Table[L % 5] += L;
  SYNC;
  S.Out[I] = First + S.Tag + (int)(S.Scale * S.Table[L % 5]) + Vector.w;
}

kernel void private_array(global long *O, int Stride) {
  int Array[4096];
  for (int K = 0; K < 4096; ++K)
    Array[K * Stride % 4096] = I + K;
  SYNC;
  long Sum = 0;
  for (int K = 0; K < 4096; ++K)
    Sum += Array[K];
  O[I] = Sum;
}

kernel void contend(global int *O, global float *Real) {
  local int Count;
  if (L == 0)
    Count = 0;
  SYNC;
  atomic_inc(&Count);
  atomic_max(O + 1, I);
  atomic_xor(O + 2, I);
  for (int Old = 0, Seen;; Old = Seen)
    if ((Seen = atomic_cmpxchg((global int *)Real, Old,
                               as_int(as_float(Old) + 1))) == Old)
      break;
  SYNC;
  if (L == 0)
    atomic_add(O, Count);
}

kernel void grid_stride(global int *O, int Count) {
  for (int K = I; K < Count; K += get_global_size(0))
    O[K] += K;
}

// Leaves the loop with a sum, a counter, and a value of its last turn.
kernel void strided_results(global int *O, int Count) {
  int K = I, Sum = 1, Last = -1;
  for (; K < Count; K += get_global_size(0)) {
    Last = Sum ^ K;
    Sum = Sum * 3 % 1001 + K;
  }
  vstore3((int3)(K, Sum, Last), I, O);
}

// As SYCL's loop over a rounded range.
kernel void strided_reset(global int *O, global int *Ends, int Count) {
  size_t K = get_global_id(0);
  for (bool More = K < Count; More;) {
    O[K] += K;
    More = (K += get_global_size(0)) < Count;
    if (!More)
      K = get_local_id(0);
  }
  Ends[I] = K;
}

kernel void strided_rounds(global int *O, local int *Tile, int Count) {
  for (int K = L; K < Count; K += N)
    Tile[K] = K;
  for (int Round = 0; Round < Count % 4; ++Round) {
    SYNC;
    int K = L;
    do
      O[I] += K < Count ? Tile[Count - 1 - K] : 1;
    while ((K += N) < Count);
  }
}

kernel void strided_search(global int *O, int Count) {
  if (L % 3)
    for (int K = I; K < Count; K += get_global_size(0)) {
      if (O[K] < 0)
        break;
      O[K] = 1;
    }
}
