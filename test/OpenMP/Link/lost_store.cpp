// clang's OpenMP optimisation drops the store to A on this target, and says
// nothing. level-zero.cfg keeps it off, and the link step insists on that.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} -O0 -g %s -o %t && %{run} %t
//
// Newer glibcs need the macro, which is otherwise level-zero.cfg's.
// RUN: clang++-22 -O2 -fopenmp -fopenmp-targets=spirv64-intel -nogpulib \
// RUN:   -D__TC__=__DC__ -foffload-lto -c %s -o %t.o
// RUN: not %{clang++} %t.o -o %t 2>&1 | FileCheck %s
// CHECK: error: '{{.*}}lost_store.cpp' was compiled without level-zero.cfg

#include <omp.h>

static void next(float *Out, float X) {
  *Out = X + omp_is_initial_device() + 1;
}

static void increment(float *A, int N) {
#pragma omp target teams distribute parallel for map(A[ : N])
  for (int I = 0; I < N; ++I) {
    float V;
    next(&V, A[I]);
    A[I] = V;
  }
}

int main() {
  constexpr int N = 1000;
  float A[N];
  for (int I = 0; I < N; ++I)
    A[I] = I;
  increment(A, N);
  for (int I = 0; I < N; ++I)
    if (A[I] != I + 1)
      return 1;
}
