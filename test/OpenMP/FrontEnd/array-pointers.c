// A region with serial code keeps the value of a pointer to a variable-length
// array, as a matrix parameter is in C.
// RUN: %{cc} -O2 %s -o %t && %{run} --also=b580 %t

#include "../Device/Inputs/Check.h"

#pragma omp declare target
static void addToRow(int N, int A[N][N], int Row) {
#pragma omp parallel for
  for (int J = 0; J < N; ++J)
    A[Row][J] += 32;
}
#pragma omp end declare target

static void fill(int N, int A[N][N]) {
#pragma omp target map(A[ : N])
  for (int I = 0; I < N * N; ++I)
    A[I / N][I % N] = 1;

#pragma omp target teams distribute map(A[ : N])
  for (int I = 0; I < N; ++I)
#pragma omp parallel for
    for (int J = 0; J < N; ++J)
      A[I][J] += 2;

  // The threads see a change that serial code makes to the pointer.
#pragma omp target map(A[ : N])
  for (int I = 0; I < N; ++I, ++A)
#pragma omp parallel for
    for (int J = 0; J < N; ++J)
      A[0][J] += 4;

  int Row[N], Copy[N];
  for (int J = 0; J < N; ++J)
    Row[J] = 8;
#pragma omp target teams map(A[ : N]) map(to : Row) map(Copy) num_teams(2)
  {
#pragma omp distribute parallel for firstprivate(A, Row)
    for (int I = 0; I < N * N; ++I)
      A[I / N][I % N] += Row[I % N];
#pragma omp distribute
    for (int I = 0; I < N; ++I)
      Copy[I] = Row[I];
  }
  EXPECT(Copy[N - 1], 8);

#pragma omp target data map(A[ : N])
#pragma omp target teams distribute firstprivate(Row)
  for (int I = 0; I < N; ++I)
#pragma omp parallel for
    for (int J = 0; J < N; ++J)
      A[I][J] += 2 * Row[J];

#pragma omp target teams distribute map(A[ : N])
  for (int I = 0; I < N; ++I)
    addToRow(N, A, I);
}

int main(void) {
  enum { Size = 5 };
  int Matrix[Size][Size] = {{0}};
  fill(Size, Matrix);
  for (int I = 0; I < Size * Size; ++I)
    EXPECT(Matrix[I / Size][I % Size], 63);
  return finish();
}
