// Target tasks and host threads.
// RUN: %{host-cc} -DHOST_PLUGIN %s -o %t.host && %t.host
// RUN: %{cc} %s -o %t && %{run} --also=not-strict --also=random %t

#include "Inputs/Expect.h"

#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

// Its data is free for others while the kernel runs, from the first time on.
static void nowaitSharesItsData(void) {
  int *Go = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc), In[4] = {0};
  *Go = 0;
#pragma omp target is_device_ptr(Go) map(to : In) nowait
  while (__atomic_load_n(Go, __ATOMIC_ACQUIRE) == In[0]) {
  }
  while (!isPresent(In))
    usleep(1000);
#pragma omp target data map(to : In)
  __atomic_store_n(Go, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  omp_free(Go, llvm_omp_target_host_mem_alloc);
}

// The first region ends only when the thread that started it has gone on.
static void nowaitDoesNotWait(void) {
  int *Go = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
  int X = 1, Y = 0;
  *Go = 0;
#pragma omp target enter data map(to : X) nowait depend(out : X)
#pragma omp target is_device_ptr(Go) map(X) nowait depend(inout : X)
  {
    while (!__atomic_load_n(Go, __ATOMIC_ACQUIRE)) {
    }
    X += 1;
  }
#pragma omp target update from(X) nowait depend(inout : X)
#pragma omp target map(X) nowait depend(inout : X)
  X *= 10;
#pragma omp target exit data map(from : X) nowait depend(inout : X)

  // Neither does it hold up other mappings.
#pragma omp target enter data map(to : Y)
#pragma omp target exit data map(from : Y)
  __atomic_store_n(Go, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  EXPECT(X == 20 && !isPresent(&X));
  omp_free(Go, llvm_omp_target_host_mem_alloc);
}

enum { Blocks = 3, Edge = 8, Block = Edge * Edge };

// Tasks share blocks of A and B, which they map and unmap at any time.
static void blockedProductIsAlwaysRight(void) {
  static int A[Blocks][Blocks][Block], B[Blocks][Blocks][Block];
  for (int Run = 0; Run < 100; ++Run) {
    int C[Blocks][Blocks][Block] = {0};
    for (int I = 0; I < Blocks * Blocks * Block; ++I)
      ((int *)A)[I] = Run, ((int *)B)[I] = I / Block / Blocks + 1;
    for (int I = 0; I < Blocks * Blocks * Blocks; ++I) {
      int Row = I % Blocks, Column = I / Blocks % Blocks;
      int K = I / Blocks / Blocks;
      int *X = A[Row][K], *Y = B[K][Column], *Z = C[Row][Column];
#pragma omp target nowait depend(inout : Z[0])                                 \
    map(to : X[0 : Block], Y[0 : Block]) map(Z[0 : Block])
#ifndef HOST_PLUGIN // libomp 19 aborts when its helper threads fork.
#pragma omp teams distribute parallel for
#endif
      for (int J = 0; J < Block; ++J)
        for (int L = 0; L < Edge; ++L)
          Z[J] += X[J / Edge * Edge + L] * Y[L * Edge + J % Edge];
    }
#pragma omp taskwait
    for (int I = 0; I < Blocks * Blocks * Block; ++I)
      EXPECT(((int *)C)[I] == Run * Edge * (1 + 2 + 3));
  }
}

enum { Threads = 8, Turns = 200 };
static int Counts[1 << 14];

// The array comes and goes as a whole, and no thread's increment may get lost.
static void *countInOwnElement(void *Argument) {
  intptr_t Own = (intptr_t)Argument;
  for (int Turn = 0; Turn < Turns; ++Turn) {
    intptr_t Echo = -1;
#pragma omp target map(Counts) map(from : Echo)
    ++Counts[Own << 10], Echo = Own;
    EXPECT(Echo == Own);
  }
  return NULL;
}

static void mappingIsAtomic(void) {
  pthread_t All[Threads];
  for (intptr_t I = 0; I < Threads; ++I)
    EXPECT(!pthread_create(&All[I], NULL, countInOwnElement, (void *)I));
  for (int I = 0; I < Threads; ++I)
    pthread_join(All[I], NULL);
  for (int I = 0; I < Threads; ++I)
    EXPECT(Counts[I << 10] == Turns);
}

int main(void) {
  alarm(120);
  expectOnDevice();
  nowaitSharesItsData();
  nowaitDoesNotWait();
  blockedProductIsAlwaysRight();
  mappingIsAtomic();
}
