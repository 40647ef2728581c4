// Loops give the same results in the shape for a CPU, whose teams have one
// thread, and in the shape for a GPU.
// RUN: %{cc} -O2 -Wno-pass-failed %s -o %t && %{run} %t
// RUN: env ZE_PORTABLE_PROFILE=b580 offload-run --driver cpu -- %t
// RUN: env LIBOMPTARGET_INFO=0x10 offload-run --driver cpu -- %t 2>&1 \
// RUN:   | FileCheck %s

#include "Inputs/Check.h"

#include <limits.h>

enum { Most = 4000 };
static int Cells[Most];

// CHECK: _downwards_{{.*}} with 5 teams of 1 threads
static void downwards(unsigned From, unsigned Count) {
  unsigned Last = 0;
  long Sum = 0;
#pragma omp target teams distribute parallel for num_teams(5) num_threads(16)  \
    thread_limit(16) lastprivate(Last) reduction(+ : Sum)
  for (unsigned I = From; I > From - 3 * Count; I -= 3) {
    Last = I;
    Sum += From - I;
  }
  EXPECT(Last, From - 3 * (Count - 1));
  EXPECT(Sum, 3L * Count * (Count - 1) / 2);
}

// Taking turns, as on a GPU, would waste a CPU's caches.
// CHECK: owners: 0 0 0 1 1 1
static void owners(void) {
#pragma omp target teams distribute parallel for num_teams(2) map(Cells)
  for (int I = 0; I < 6; ++I)
    Cells[I] = omp_get_team_num();
  fprintf(stderr, "owners: %d %d %d %d %d %d\n", Cells[0], Cells[1], Cells[2],
          Cells[3], Cells[4], Cells[5]);
}

// Teams begin and end in the middle of rows.
static void nest(int Slices, int Rows, int Columns) {
  int Wrong = 0;
#pragma omp target teams distribute parallel for collapse(3) num_teams(7)      \
    map(Cells)
  for (int I = 0; I < Slices; ++I)
    for (int J = Rows - 1; J >= 0; --J)
      for (int K = 0; K < Columns; ++K)
        Cells[(I * Rows + J) * Columns + K] = I << 20 | J << 10 | K;
  for (int I = 0; I < Slices * Rows * Columns; ++I)
    Wrong += Cells[I] != (I / Columns / Rows << 20 | I / Columns % Rows << 10 |
                          I % Columns);
  EXPECT(Wrong, 0);
}

static inline long mix(long I, long By) {
  return I / By * 7 + I % By + (unsigned)I / (unsigned)By * 3L + (I & 63) +
         ((int)I >> 6);
}

// The counter passes a place where a quotient's sign or width changes.
static void rows(long Middle, long By) {
  long Sum = 0, Expected = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) num_teams(1)
  for (long I = Middle - 200; I < Middle + 200; ++I)
    Sum += mix(I, By) ^ I;
  for (long I = Middle - 200; I < Middle + 200; ++I)
    Expected += mix(I, By) ^ I;
  EXPECT(Sum, Expected);
}

// All iterations use the same private array, which `simd` must allow for.
static void simdSum(int Count) {
  float Sum = 0;
#pragma omp target parallel for simd reduction(+ : Sum) map(Cells)
  for (int I = 0; I < Count; ++I) {
    int Pair[2] = {I, I + 1};
    Cells[I] = Pair[Cells[I] & 1] - (Cells[I] & 1);
    Sum += 0.5F * (float)Cells[I];
  }
  EXPECT((long)(4 * Sum), (long)Count * (Count - 1));
}

static void addPrevious(int *Cell) {
#pragma omp ordered simd
  Cell[0] += Cell[-1];
}

// clang takes the iterations of both simd loops for independent.
static void dependentSimd(int Count) {
#pragma omp target map(Cells)
  {
    for (int I = 0; I < Count; ++I)
      Cells[I] = 1;
#pragma omp simd
    for (int I = 1; I < Count; ++I)
      addPrevious(&Cells[I]);
  }
  EXPECT(Cells[Count - 1], Count);

  int Wrong = 0;
#pragma omp target map(Cells)
  {
    // The address of Pair is stored, so Pair moves to the team's memory.
#pragma omp simd
    for (int I = 0; I < Count; ++I) {
      int Pair[2] = {I, I + 1};
      struct {
        int *Data;
      } View = {Pair};
      Cells[I] = View.Data[Cells[I] & 1] - (Cells[I] & 1);
    }
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Cells[I] -= I;
  }
  for (int I = 0; I < Count; ++I)
    Wrong += Cells[I] != 0;
  EXPECT(Wrong, 0);
}

// These can tell how many threads they have.
// CHECK: _threads_{{.*}} teams of 4 threads
// CHECK: _threads_{{.*}} teams of 4 threads
// CHECK: _threads_{{.*}} teams of 4 threads
// CHECK: _threads_{{.*}} teams of 4 threads
static void threads(void) {
  int Turn = 0, Threads = 0;
#pragma omp target parallel for num_threads(4) schedule(static, 1)             \
    firstprivate(Turn) map(Cells)
  for (int I = 0; I < 40; ++I)
    Cells[I] = Turn++;
  EXPECT(Cells[39], 9);
#pragma omp target parallel num_threads(4) reduction(+ : Threads)              \
    map(Cells, Threads)
  {
    ++Threads;
#pragma omp for
    for (int I = 0; I < 40; ++I)
      Cells[I] = I;
  }
  EXPECT(Threads, 4);
#pragma omp target parallel num_threads(4) reduction(+ : Threads)              \
    map(Cells, Threads)
  {
    Threads = 1;
#pragma omp for
    for (int I = 0; I < 40; ++I)
      Cells[I] = I;
  }
  EXPECT(Threads, 8);
#pragma omp target parallel num_threads(4) map(Cells)
  {
    printf("a thread starts\n");
#pragma omp for
    for (int I = 0; I < 40; ++I)
      Cells[I] = I;
  }
}

int main(void) {
  downwards(UINT_MAX, 1000);
  downwards(9, 3);
  owners();
  nest(3, 11, 101);
  nest(2, 1, 1);
  const long Middles[] = {0, 1 << 24, 1L << 31, 1L << 32};
  const long Divisors[] = {1, 3, 77, -1, -77, 1L << 24, UINT_MAX};
  for (int I = 0; I < 4; ++I)
    for (int J = 0; J < 7; ++J)
      rows(Middles[I], Divisors[J]);
  simdSum(1001);
  dependentSimd(1001);
  threads();
  return finish();
}
