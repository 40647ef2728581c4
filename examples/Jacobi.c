//===- Jacobi.c - Solve Laplace's equation with OpenMP --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Jacobi iteration on a square, until no point moves. The boundary values come
// from a function that solves the discrete equation exactly, so the answer is
// known. In single precision, which every device has.
//   clang-22 --config=build/share/level-zero.cfg -O2 Jacobi.c -o jacobi
//
//===----------------------------------------------------------------------===//

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 128, Points = N * N, SweepsPerCheck = 200, MaxSweeps = 100000 };

static float solution(int Row, int Column) {
  return (float)(Row * Row - Column * Column) / Points;
}

static void sweep(const float *Old, float *New) {
#pragma omp target teams distribute parallel for
  for (int I = N; I < Points - N; ++I)
    if (I % N != 0 && I % N != N - 1)
      New[I] = 0.25f * (Old[I - N] + Old[I - 1] + Old[I + 1] + Old[I + N]);
}

static float getLargestChange(const float *Old, const float *New) {
  float Change = 0;
#pragma omp target teams distribute parallel for reduction(max : Change)
  for (int I = 0; I < Points; ++I)
    Change = fmaxf(Change, fabsf(New[I] - Old[I]));
  return Change;
}

int main(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  if (OnHost) {
    fprintf(stderr, "error: target regions do not run on a device\n");
    return EXIT_FAILURE;
  }

  static float A[Points], B[Points];
  for (int Row = 0; Row < N; ++Row)
    for (int Column = 0; Column < N; ++Column)
      if (Row % (N - 1) == 0 || Column % (N - 1) == 0)
        A[Row * N + Column] = B[Row * N + Column] = solution(Row, Column);

  int Sweeps = 0;
  double Start = omp_get_wtime();
#pragma omp target data map(tofrom : A) map(to : B)
  do {
    for (int I = 0; I < SweepsPerCheck; I += 2, Sweeps += 2) {
      sweep(A, B);
      sweep(B, A);
    }
  } while (getLargestChange(B, A) > 1e-6f && Sweeps < MaxSweeps);
  double Seconds = omp_get_wtime() - Start;

  for (int I = 0; I < Points; ++I)
    if (!(fabsf(A[I] - solution(I / N, I % N)) < 2e-3f)) {
      fprintf(stderr, "error: point %d is wrong after %d sweeps\n", I, Sweeps);
      return EXIT_FAILURE;
    }
  printf("Jacobi on %d x %d points, on device %d: correct, %d sweeps in %.2f "
         "s\n",
         N, N, omp_get_default_device(), Sweeps, Seconds);
}
