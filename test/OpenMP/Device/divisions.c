// Loops that multiply by a reciprocal, as for `collapse`, divide exactly.
// RUN: %{cc} -O2 %s -o %t && %{run} %t

#include "Inputs/Check.h"

#include <stdint.h>

static void collapsed(int Slices, int Rows, int Columns) {
  static int Cells[4000];
  int Count = Slices * Rows * Columns, Wrong = 0;
#pragma omp target teams distribute parallel for collapse(3) num_teams(3)      \
    thread_limit(5) map(from : Cells[0 : Count])
  for (int I = 0; I < Slices; ++I)
    for (int J = 0; J < Rows; ++J)
      for (int K = 0; K < Columns; ++K)
        Cells[(I * Rows + J) * Columns + K] = I << 20 | J << 10 | K;
  for (int I = 0; I < Count; ++I)
    Wrong += Cells[I] != (I / Columns / Rows << 20 | I / Columns % Rows << 10 |
                          I % Columns);
  EXPECT(Wrong, 0);
}

enum { Count = 16 };
static const int64_t Edges[Count] = {
    0,           1,          2,          3,          7,          65535,
    65536,       0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff, 0x100000000,
    0x100000001, -1,         -7,         INT64_MAX};

// The loop must not divide by 0 ahead of time either.
static void edges(int64_t By) {
  int64_t Results[Count][4] = {0};
#pragma omp target map(to : Edges) map(Results)
  for (int I = 0; I < Count; ++I)
    if (By != 0 || Results[I][0]) {
      Results[I][0] = Edges[I] / By;
      Results[I][1] = Edges[Count - 1 - I] % By;
      Results[I][2] = (uint64_t)Edges[I] / By;
      Results[I][3] = (uint64_t)Edges[Count - 1 - I] % By;
    }
  for (int I = 0; I < Count; ++I) {
    EXPECT(Results[I][0], By ? Edges[I] / By : 0);
    EXPECT(Results[I][1], By ? Edges[Count - 1 - I] % By : 0);
    EXPECT(Results[I][2], By ? (uint64_t)Edges[I] / By : 0);
    EXPECT(Results[I][3], By ? (uint64_t)Edges[Count - 1 - I] % By : 0);
  }
}

int main(void) {
  collapsed(7, 19, 29);
  collapsed(5, 1, 1);
  collapsed(2, 64, 16);
  for (int I = 0; I < Count; ++I)
    edges(Edges[I]);
  return finish();
}
