// lastprivate and linear on a combined construct bring the value to the host.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=2 %t
// RUN: %{clang++} %{without}last-values %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

struct Point {
  int X, Y;
};

template <class T> static void scalars(int N) {
  T Last = 0, Both = 5, Linear = 3;
  int I = -1;
#pragma omp target teams distribute parallel for lastprivate(Last, I)
  for (I = 0; I < N; ++I)
    Last = I;
  EXPECT(Last == N - 1 && I == N);

#pragma omp target parallel for firstprivate(Both) lastprivate(Both)           \
    linear(Linear : 2) nowait
  for (int K = 0; K < N; ++K) {
    if (K == N - 1)
      Both += Linear;
    Linear += 2;
  }
#pragma omp taskwait
  EXPECT(Both == 5 + 3 + 2 * (N - 1) && Linear == 3 + 2 * N);
}

static void pointers() {
  int Cells[8] = {}, *Next = Cells;
#pragma omp target data map(Cells)
  for (int Pass = 0; Pass < 2; ++Pass) {
#pragma omp target parallel for linear(Next)
    for (int I = 0; I < 4; ++I)
      *Next++ = I + Pass;
  }
  EXPECT(Next == Cells + 8 && Cells[7] == 4);

  // The last value lies beyond the mapped section.
  Next = Cells;
#pragma omp target simd linear(Next : 3) map(Next[0 : 4])
  for (int I = 0; I < 2; ++I)
    *Next = 9, Next += 3;
  EXPECT(Next == Cells + 6 && Cells[3] == 9);

  Next = Cells;
#pragma omp target parallel for firstprivate(Next) lastprivate(Next) map(Cells)
  for (int I = 0; I < 4; ++I)
    if (I == 3)
      *++Next = 7;
  EXPECT(Next == Cells + 1 && Cells[1] == 7);
}

int Linked;
#pragma omp declare target link(Linked)
static int readLinked() { return Linked; }

static void linkedVariable(int N) {
#pragma omp target teams distribute parallel for lastprivate(Linked)
  for (int I = 0; I < N; ++I)
    Linked = I;
  EXPECT(Linked == N - 1);
  int Seen = 0;
#pragma omp target simd linear(Linked : 2) map(Linked, Seen)
  for (int I = 0; I < 3; ++I) {
    if (I == 0)
      Seen = readLinked();
    Linked += 2;
  }
  EXPECT(Linked == N + 5 && Seen == N - 1);
}

static float Global;

static void others(int N, float &Reference) {
  Point Both = {1, 2};
  int Array[2] = {3, 4}, Values[4] = {}, *Walks = Values;
  const char *Pointer = "";
#pragma omp target parallel for firstprivate(Both, Array)                      \
    lastprivate(Both, Array, Pointer)
  for (int I = 0; I < N; ++I) {
    Both.X = Array[0] = I;
    Pointer = nullptr;
  }
  EXPECT(Both.X == N - 1 && Both.Y == 2 && Array[0] == N - 1 && Array[1] == 4);
  EXPECT(!Pointer);

  [&] {
#pragma omp target simd lastprivate(Global, Reference) linear(Walks)           \
    map(Walks[ : 4])
    for (int I = 0; I < 4; ++I)
      Global = Reference = *Walks++ = I;
  }();
  EXPECT(Global == 3 && Reference == 3 && Values[2] == 2);

  int Attributed = 0;
  [[omp::directive(target teams distribute lastprivate(Attributed))]] //
      for (int I = 0; I < N; ++I)
    Attributed = I;
  EXPECT(Attributed == N - 1);
}

struct Holder {
  int Before = 7, Field = 0, Linear = 1, After = 2;
  Point Whole = {};

  void run(int N) {
#pragma omp target parallel for lastprivate(Field) map(Field)
    for (int I = 0; I < N; ++I)
      Field = I;
    EXPECT(Field == N - 1);
#pragma omp target teams distribute parallel for lastprivate(Field, Whole)
    for (int I = 0; I < N; ++I) {
      Field = I + Before + After;
      Whole = {I, twice(I)};
    }
    EXPECT(Field == N + 8 && Whole.Y == 2 * (N - 1) && Before == 7);
#pragma omp target parallel for firstprivate(Field) lastprivate(Field)         \
    linear(Linear)
    for (int I = 0; I < N; ++I)
      Field += I == N - 1 ? Before + Linear + After : 0;
    EXPECT(Field == N + 8 + 7 + N + 2 && Linear == N);
  }
  int twice(int Value) const { return After * Value; }
};

int main(int One, char **) {
  scalars<short>(95 * One);
  scalars<long>(1000 * One);
  pointers();
  linkedVariable(10 * One);
  float Referred = 0;
  others(95 * One, Referred);
  Holder().run(9 * One);
}
