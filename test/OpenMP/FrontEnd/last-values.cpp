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

static void simdCounters(int N) {
  int I = 0, J = 0, Cells[12] = {};
#pragma omp target simd
  for (I = 0; I < N; ++I)
    Cells[I] = 1;
  EXPECT(I == N);
#pragma omp target simd nowait lastprivate(I)
  for (I = 0; I < N - 1; ++I)
    Cells[I] = 1;
#pragma omp taskwait
  EXPECT(I == N - 1);
#pragma omp target teams distribute parallel for simd collapse(2)
  for (I = 0; I < 4; ++I)
    for (J = 0; J < 3; ++J)
      Cells[I * 3 + J] = 2;
  EXPECT(I == 4 && J == 3 && Cells[11] == 2);
}

// The host never reads the pointer's last value.
static void pointerStartsAnew() {
  int Cells[4] = {}, *Next;
  for (int Pass = 0; Pass < 2; ++Pass) {
    Next = Cells;
#pragma omp target data map(Cells)
#pragma omp target parallel for linear(Next)
    for (int I = 0; I < 4; ++I)
      *Next++ += I;
  }
  EXPECT(Cells[3] == 6);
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
  simdCounters(10 * One);
  pointerStartsAnew();
  float Referred = 0;
  others(95 * One, Referred);
  Holder().run(9 * One);
}
