// The counters of `loop` and `simd` get their last values without a clause.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=2 %t
// RUN: %{clang++} %{without}loop-counters %s -o %t.unmended && not %t.unmended
//
// A counter that nothing reads afterwards is not mapped.
// RUN: env LIBOMPTARGET_INFO=1 %t 2>&1 | FileCheck %s --implicit-check-not=Unread
// CHECK: 'Read'

#include "../Mapping/Inputs/Expect.h"

static int Global;
static int readGlobal() { return Global; }

static void onLoop(int N) {
  int Read = -1, Inner = -1, Cells[40] = {};
  const int *Pointer = &Read;
#pragma omp target teams loop
  for (Read = 0; Read < N; ++Read)
    Cells[Read] = 1;
  EXPECT(*Pointer == N);
#pragma omp target parallel loop collapse(2)
  for (Read = 0; Read < 4; ++Read)
    for (Inner = 0; Inner < N; Inner += 3)
      Cells[Read * N + Inner] = 2;
  EXPECT(*Pointer == 4 && Inner++ == 12);
#pragma omp target teams loop
  for (Global = N; Global > 2; --Global)
    Cells[Global] = 3;
  EXPECT(readGlobal() == 2 && Cells[3] == 3);

  int Unread;
  for (Unread = 0; Unread < N; ++Unread)
    Cells[Unread] = 0;
#pragma omp target teams loop nowait
  for (Unread = 0; Unread < N; ++Unread)
    Cells[Unread] = 4;
#pragma omp taskwait
  EXPECT(Cells[N - 1] == 4);
}

static void onSimd(int N, int &Counter) {
  int Cells[10] = {}, I = -1, J = -1;
#pragma omp target simd collapse(2)
  for (I = 0; I < 2; ++I)
    for (J = 0; J < 5; ++J)
      Cells[I * 5 + J] = 1;
  EXPECT(I == 2 && J == 5);
#pragma omp target simd nowait
  for (Counter = 0; Counter < N; ++Counter)
    Cells[Counter] = 2;
#pragma omp target teams distribute parallel for simd nowait
  for (Global = 0; Global < N - 1; ++Global)
    ;
#pragma omp taskwait
  EXPECT(readGlobal() == N - 1 && Cells[N - 1] == 2);
}

static void inOtherConstructs(int N) {
  int I = -1, Cells[10] = {}, Seen = 0;
#pragma omp target data map(Cells)
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target teams loop
  for (I = 0; I < N; ++I)
    Cells[I] = 1;
  EXPECT(I == N);
#pragma omp target map(I)
#pragma omp teams loop
  for (I = 0; I < N - 1; ++I)
    Cells[I] = 2;
  EXPECT(I == N - 1);
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task
#pragma omp target parallel loop
  for (I = 0; I < N - 2; ++I)
    Cells[I] = 2;
  EXPECT(I == N - 2);
  // The region has its own copy.
#pragma omp target
#pragma omp teams loop
  for (I = 0; I < N; ++I)
    Cells[I] = 2;
  EXPECT(I == N - 2);
#pragma omp target map(Seen)
  {
    int J = -1;
#pragma omp parallel loop
    for (J = 0; J < N; ++J)
      Cells[J] = 3;
    Seen = J;
  }
  EXPECT(Seen == N && Cells[N - 1] == 3);
}

struct Walker {
  void run(int N) {
#pragma omp target teams distribute parallel for simd
    for (Step = 0; Step < N; ++Step)
      Cells[Step] = 1;
    EXPECT(Step == N);
#pragma omp target simd lastprivate(Step)
    for (Step = 0; Step < N - 1; ++Step)
      Cells[Step] = 2;
    EXPECT(Step == N - 1 && Cells[N - 2] == 2);
  }

  int Step, Between[100], Cells[10];
};

int main(int One, char **) {
  onLoop(10 * One);
  int Counter = -1;
  onSimd(10 * One, Counter);
  EXPECT(Counter == 10);
  inOtherConstructs(10 * One);
  Walker().run(10 * One);
}
