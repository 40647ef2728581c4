// Reductions in a region with `cancel`, and of arrays of bool.
//
// RUN: %{cc} -O2 -DCANCEL -DBOOLS %s -o %t && %{run} %t
// RUN: env OMP_TARGET_OFFLOAD=disabled %t
// RUN: not %{clang} %{without}reductions -DCANCEL %s -o %t 2>&1 | FileCheck %s
// RUN: not %{clang} %{without}reductions -DBOOLS %s -o %t 2>&1 | grep 'Invalid record'
// CHECK: error: {{.*}}reductions.c:{{[0-9]+}}: clang has generated invalid device code

#include <stdbool.h>

int main(int Count, char **Words) {
  int Sum = 0;
  bool Seen[10] = {false};
#ifdef CANCEL
#pragma omp target parallel num_threads(4) reduction(+ : Sum)
  {
#pragma omp cancel parallel if (Count > 1)
    ++Sum;
  }
#endif
#ifdef BOOLS
#pragma omp target teams distribute parallel for reduction(|| : Seen[ : 10])
  for (int I = 0; I < 900; ++I)
    Seen[I / 100] = true;
#endif
  return Sum != 4 || !Seen[0] || !Seen[8] || Seen[9];
}
