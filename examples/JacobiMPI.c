//===- JacobiMPI.c - Jacobi.c, with its rows shared among MPI ranks -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each rank keeps a band of rows on its device, between two halo rows that
// belong to its neighbours. The halos travel through host memory, so any MPI
// serves, while the device computes the rest of the band. The answer is the
// same, bit for bit, for any number of ranks.
//   OMPI_CC=offload-cc mpicc -fopenmp -O2 JacobiMPI.c -o jacobi
//   mpirun -np 4 offload-run --bind ./jacobi 128
//
//===----------------------------------------------------------------------===//

#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LargestN = 512, SweepsPerCheck = 50, MaxSweeps = 1000000 };

/// Rows 1 to Rows of a rank's arrays are its own, and 0 and Rows + 1 the halos.
typedef struct {
  int N, Rows;
  /// The square's row that is row 0 here.
  int Offset;
  /// The neighbours' ranks.
  int Above, Below;
} Band;

static void fail(const char *Message) {
  fprintf(stderr, "error: %s\n", Message);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static float solution(Band Own, int I) {
  int Row = Own.Offset + I / Own.N, Column = I % Own.N;
  return (float)(Row * Row - Column * Column) / (float)(Own.N * Own.N);
}

static inline void relax(const float *Old, float *New, int N, int I) {
  if (I % N != 0 && I % N != N - 1)
    New[I] = 0.25f * (Old[I - N] + Old[I - 1] + Old[I + 1] + Old[I + N]);
}

static void sweep(Band Own, const float *Old, float *New) {
  int N = Own.N, First = N, Last = Own.Rows * N;

  // The two rows that the neighbours wait for.
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 2 * N; ++I)
    relax(Old, New, N, I < N ? First + I : Last + I - N);
#pragma omp target update from(New[First : N])
#pragma omp target update from(New[Last : N])

  // The device computes the others during the exchange.
#pragma omp target teams distribute parallel for nowait
  for (int I = First + N; I < Last; ++I)
    relax(Old, New, N, I);

  MPI_Request Requests[4];
  MPI_Comm All = MPI_COMM_WORLD;
  MPI_Irecv(New, N, MPI_FLOAT, Own.Above, 0, All, &Requests[0]);
  MPI_Irecv(New + Last + N, N, MPI_FLOAT, Own.Below, 0, All, &Requests[1]);
  MPI_Isend(New + First, N, MPI_FLOAT, Own.Above, 0, All, &Requests[2]);
  MPI_Isend(New + Last, N, MPI_FLOAT, Own.Below, 0, All, &Requests[3]);
  MPI_Waitall(4, Requests, MPI_STATUSES_IGNORE);
#pragma omp target update to(New[0 : N])
#pragma omp target update to(New[Last + N : N])
#pragma omp taskwait
}

static float getLargestChange(Band Own, const float *Old, const float *New) {
  float Change = 0;
  int Begin = Own.N, End = (Own.Rows + 1) * Own.N;
#pragma omp target teams distribute parallel for reduction(max : Change)
  for (int I = Begin; I < End; ++I)
    Change = fmaxf(Change, fabsf(New[I] - Old[I]));
  MPI_Allreduce(MPI_IN_PLACE, &Change, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
  return Change;
}

/// Compares the band with the known answer. Returns a sum over all ranks that
/// depends on each point's bits and place.
static unsigned long check(Band Own, const float *Values) {
  unsigned long Sum = 0;
  for (int I = Own.N; I < (Own.Rows + 1) * Own.N; ++I) {
    if (!(fabsf(Values[I] - solution(Own, I)) < 3e-7f * Own.N * Own.N))
      fail("a point is wrong");
    unsigned Bits = 0;
    memcpy(&Bits, &Values[I], sizeof(Bits));
    Sum += (unsigned long)Bits * (Own.Offset * Own.N + I);
  }
  MPI_Allreduce(MPI_IN_PLACE, &Sum, 1, MPI_UNSIGNED_LONG, MPI_SUM,
                MPI_COMM_WORLD);
  return Sum;
}

int main(int Count, char **Words) {
  // OpenMP has threads of its own, but only this one calls MPI.
  int Level = 0, Rank = 0, Ranks = 0;
  MPI_Init_thread(&Count, &Words, MPI_THREAD_FUNNELED, &Level);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);

  char *Rest = "";
  long Side = Count > 1 ? strtol(Words[1], &Rest, 10) : 128;
  if (Count > 2 || *Rest || Side < 2 * Ranks + 2 || Side > LargestN)
    fail("the one argument is the square's side: at least 2 more than twice "
         "the ranks, and at most 512");

  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  if (OnHost)
    fail("target regions do not run on a device");

  int N = Side, Offset = (N - 2) * Rank / Ranks;
  Band Own = {N, (N - 2) * (Rank + 1) / Ranks - Offset, Offset,
              Rank > 0 ? Rank - 1 : MPI_PROC_NULL,
              Rank + 1 < Ranks ? Rank + 1 : MPI_PROC_NULL};
  int Points = (Own.Rows + 2) * N;
  static float A[LargestN * LargestN], B[LargestN * LargestN];
  for (int I = 0; I < Points; ++I)
    if ((Offset + I / N) % (N - 1) == 0 || I % N % (N - 1) == 0)
      A[I] = B[I] = solution(Own, I);

  int Sweeps = 0;
  double Start = MPI_Wtime();
#pragma omp target data map(tofrom : A[0 : Points]) map(to : B[0 : Points])
  do {
    for (int I = 0; I < SweepsPerCheck; I += 2, Sweeps += 2) {
      sweep(Own, A, B);
      sweep(Own, B, A);
    }
  } while (getLargestChange(Own, B, A) > 1e-6f && Sweeps < MaxSweeps);
  double Seconds = MPI_Wtime() - Start;

  unsigned long Sum = check(Own, A);
  if (Rank == 0)
    printf("Jacobi on %d x %d points: correct, %d sweeps, checksum %lx\n"
           "Ranks: %d, in %.2f s\n",
           N, N, Sweeps, Sum, Ranks, Seconds);
  MPI_Finalize();
}
