// Variable-length arrays and alloca, in each kind of kernel. The heap is too
// small for a leak to go unnoticed.
// RUN: %{cc} -O2 %s -o %t && %{run} LIBOMPTARGET_HEAP_SIZE=2M %t

// RUN: %{run} --fails --check=FULL LIBOMPTARGET_HEAP_SIZE=64K %t
// FULL: heap of 65536 bytes has no room for 400000 bytes for a variable-length array or alloca; raise LIBOMPTARGET_HEAP_SIZE

// RUN: not %{clang} %{without}variable-arrays -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CLANG
// CLANG: variable length arrays are not supported

#include "Inputs/Check.h"

#include <alloca.h>
#include <stdint.h>

/// Fills every `Step`th element, and returns how many of them kept their value.
__attribute__((noinline)) static int probe(int *Array, int Length, int Step) {
  int Kept = 0;
  for (int I = 0; I < Length; I += Step)
    Array[I] = I + Length;
  for (int I = 0; I < Length; I += Step)
    Kept += ((volatile int *)Array)[I] == I + Length;
  return Kept;
}

static int inCallee(int Length, int Step) {
  int Array[Length];
  return probe(Array, Length, Step);
}

/// Each level's array outlives the deeper ones, and the later ones no longer
/// fit in private memory.
static int recurse(int Depth, int Length) {
  int Array[Length];
  Array[0] = Array[Length - 1] = Depth;
  int Below = Depth ? recurse(Depth - 1, Length) : 0;
  return Below + Array[Depth % 2 * (Length - 1)];
}

/// Each alloca of a loop has memory of its own until the function returns.
static int chain(int Length, int Padding) {
  struct Link {
    struct Link *Next;
    int Value;
  } *Head = 0;
  for (int I = 0; I < Length; ++I) {
    struct Link *New =
        I % 2 ? alloca(sizeof(struct Link)) : alloca(sizeof *New + Padding);
    *New = (struct Link){Head, I};
    Head = New;
  }
  int Sum = 0;
  for (; Head; Head = Head->Next)
    Sum += Head->Value;
  return Sum;
}

static int trace(int N, int Matrix[N][N]) {
  int Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum += Matrix[I][I];
  return Sum;
}

static void testOneThread(int One) {
  int Got[7] = {0};
#pragma omp target map(Got)
  {
    // Each way out of the scope frees the array.
    for (int I = 0; I < 12; ++I) {
      int Array[100000 * One];
      if (I % 3 == 0)
        continue;
      Got[0] += probe(Array, 100000, 25000);
      if (I % 3 == 1)
        goto Next;
      Got[1] += inCallee(100000 * One, 50000);
    Next:;
    }
    Got[2] = recurse(9, 500 * One);
    for (int I = 0; I < 8; ++I)
      Got[3] += chain(10, 100000 * One);

    int N = 5 * One, Matrix[N][N];
    for (int I = 0; I < N * N; ++I)
      Matrix[I / N][I % N] = I;
    Got[4] = trace(N, Matrix) + sizeof Matrix;

    char Odd[3 * One];
    _Alignas(64) int Line[One];
    _Alignas(512) int Page[One];
    volatile uintptr_t Addresses[] = {(uintptr_t)Line, (uintptr_t)Page,
                                      (uintptr_t)Odd};
    Got[5] = Addresses[0] % 64 + Addresses[1] % 512;

    // This length is a constant, but too large for private memory.
    Got[6] = probe(alloca(1200000), 300000, 100000);
  }
  EXPECT(Got[0], 32);
  EXPECT(Got[1], 8);
  EXPECT(Got[2], 45);
  EXPECT(Got[3], 360);
  EXPECT(Got[4], 160);
  EXPECT(Got[5], 0);
  EXPECT(Got[6], 3);
}

static void testEachThread(int One) {
  int Sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32) \
    reduction(+ : Sum)
  for (int I = 0; I < 128; ++I) {
    // Some threads' arrays are on the heap, and others' are not.
    int Length = I % 5 ? I + One : 3000, Own[Length], Counted[One];
    Own[Length - 1] = I;
    Counted[0] = 0;
#pragma omp atomic
    Counted[0] += inCallee(Length, Length);
    Sum += Own[Length - One] + Counted[0];
  }
  EXPECT(Sum, 127 * 64 + 128);

  int Given[4 * One], Scratch[4 * One], Last[4 * One], Out[40];
  for (int I = 0; I < 4; ++I)
    Given[I] = I;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(8)  \
    firstprivate(Given) private(Scratch) lastprivate(Last) map(from : Out)
  for (int I = 0; I < 40; ++I) {
    for (int J = 0; J < 4 * One; ++J)
      Last[J] = Scratch[J] = Given[J] + I;
    Out[I] = Scratch[I % 4];
  }
  EXPECT(Out[22], 24);
  EXPECT(Last[3], 42);
}

static void testShared(int One) {
  int Sums[3] = {0}, Seen = 0;
#pragma omp target teams distribute num_teams(3) thread_limit(16) map(Sums)
  for (int Team = 0; Team < 3; ++Team) {
    int Length = 20 * One + Team, Tile[Length];
    int *More = alloca(Length * sizeof(int));
#pragma omp parallel for
    for (int I = 0; I < Length; ++I)
      More[I] = Tile[I] = inCallee(I + 1, 1);
    for (int I = 0; I < Length; ++I)
      Sums[Team] += Tile[I] + More[I];
  }
  EXPECT(Sums[0], 420);
  EXPECT(Sums[2], 506);

  int *Published[2];
#pragma omp target parallel num_threads(8) map(alloc : Published)              \
    reduction(+ : Seen)
  {
    int Own[2 * One], Fixed = omp_get_thread_num();
    Own[1] = 10 + Fixed;
    if (Fixed == 3) {
      Published[0] = Own;
      Published[1] = &Fixed;
    }
#pragma omp barrier
    Seen += Published[0][1] + *Published[1];
#pragma omp barrier
  }
  EXPECT(Seen, 8 * 16);
}

int main(int One, char **Words) {
  testOneThread(One);
  testEachThread(One);
  testShared(One);
  return finish();
}
