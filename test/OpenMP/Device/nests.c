// A collapsed nest runs each iteration once, with the right counters, whatever
// its shape and the size of the launch. The setup b580 has a GPU's loops.
// RUN: %{cc} -O2 %s -o %t && %{run} --also=b580 %t

#include "Inputs/Check.h"

#include <stddef.h>
#include <string.h>

enum { Room = 1 << 19 };
static unsigned char Visits[Room];

static void expectOnce(size_t Count) {
  int Wrong = 0;
  for (size_t I = 0; I < Count + 64; ++I)
    Wrong += Visits[I] != (I < Count);
  EXPECT(Wrong, 0);
  memset(Visits, 0, Count + 64);
}
#define VISITS(Count) map(Visits [0:(Count) + 64])

/// A wrong counter must not make up for another.
#define VISIT(Row, Column, Columns)                                            \
  Visits[(Row) * (Columns) + (Column)] +=                                      \
      (size_t)(Column) < (size_t)(Columns) ? 1 : 9

static void plain(int Rows, int Columns) {
#pragma omp target teams distribute parallel for collapse(2)                   \
    VISITS(Rows *Columns)
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J < Columns; ++J)
      VISIT(I, J, Columns);
  expectOnce(Rows * Columns);
}

static void wideAndBackwards(size_t Rows, long Columns, int Teams) {
  size_t I = 0;
  long J = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(Teams)  \
    thread_limit(7) lastprivate(I, J) VISITS(Rows *Columns)
  for (I = 0; I < Rows; ++I)
    for (J = 3 * Columns; J > 0; J -= 3)
      VISIT(I, J / 3 - 1, Columns);
  expectOnce(Rows * Columns);
  EXPECT(I, Rows);
  EXPECT(J, 0);
}

static void fourDeep(int Blocks, unsigned Rows, short Columns, int Teams) {
  long Sum = 0, Count = Blocks * 5 * Rows * Columns;
#pragma omp target teams distribute parallel for collapse(4) num_teams(Teams)  \
    thread_limit(16) reduction(+ : Sum) VISITS(Count)
  for (int B = 0; B < Blocks; ++B)
    for (int S = -2; S <= 2; ++S)
      for (unsigned I = 0; I < Rows; ++I)
        for (short J = 0; J < Columns; ++J) {
          VISIT((B * 5 + S + 2) * Rows + I, J, Columns);
          Sum += I < Rows && S * S <= 4;
        }
  expectOnce(Count);
  EXPECT(Sum, Count);
}

static void withinTeam(int Rows, int Columns) {
#pragma omp target teams distribute thread_limit(12) VISITS(3 * Rows * Columns)
  for (int Slice = 0; Slice < 3; ++Slice)
#pragma omp parallel for collapse(2)
    for (int I = 0; I < Rows; ++I)
      for (int J = 0; J < Columns; ++J)
        VISIT(Slice * Rows + I, J, Columns);
  expectOnce(3 * Rows * Columns);
}

static void triangle(int Rows) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(2)      \
    VISITS(Rows *Rows)
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J <= I; ++J)
      ++Visits[I * (I + 1) / 2 + J];
  expectOnce(Rows * (Rows + 1) / 2);
}

int main(void) {
  static const int Sizes[][2] = {{1, 1}, {1, 40}, {40, 1}, {7, 7},
                                 {2, 7}, {9, 32}, {33, 5}};
  for (int Each = 0; Each < 7; ++Each) {
    int Rows = Sizes[Each][0], Columns = Sizes[Each][1];
    plain(Rows, Columns);
    withinTeam(Rows, Columns);
    triangle(Rows);
    for (int Teams = 1; Teams <= 7; Teams += 3) {
      wideAndBackwards(Rows, Columns, Teams);
      fourDeep(2, Rows, Columns, Teams);
    }
  }
  plain(0, 5);
  plain(5, 0);
  // The first estimate of a thread's row falls short here.
  plain(500000, 1);
  return finish();
}
