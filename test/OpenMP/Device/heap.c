// The device's heap joins and splits its free blocks.
// RUN: %{cc} -O2 %s -o %t
// RUN: %{run} --also=lock-step --also=not-strict LIBOMPTARGET_HEAP_SIZE=1M %t

#include "Inputs/Check.h"

#include <stdint.h>
#include <stdlib.h>

// A block has 16 bytes before the memory that malloc returns.
enum { Heap = 1 << 20, Header = 16, Small = 256, Blocks = Heap / Small };
enum { Teams = 16, Threads = 128 };

static void **Slots;

/// Fills every `Step`th slot from `First` on. Returns how many got no memory.
static int fill(int First, int Step, size_t Size) {
  int Refused = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Refused) is_device_ptr(Slots)
  for (int I = First; I < Blocks; I += Step) {
    int *Block = Slots[I] = malloc(Size - Header);
    if (Block)
      Block[0] = Block[(Size - Header) / 4 - 1] = I;
    Refused += !Block;
  }
  return Refused;
}

/// Frees what fill() allocated. Returns how many blocks were overwritten.
static int empty(int First, int Step, size_t Size) {
  int Wrong = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Wrong) is_device_ptr(Slots)
  for (int I = First; I < Blocks; I += Step) {
    int *Block = Slots[I];
    Wrong += Block && (Block[0] != I || Block[(Size - Header) / 4 - 1] != I);
    free(Block);
  }
  return Wrong;
}

static int fits(size_t Size) {
  int Fits = 0;
#pragma omp target map(Fits)
  {
    // The volatile variable keeps the optimiser from removing both calls.
    void *volatile Block = malloc(Size - Header);
    Fits = Block != NULL;
    free(Block);
  }
  return Fits;
}

/// Threads allocate and free blocks of many sizes at once.
static int churn(void) {
  int Wrong = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Wrong)
  for (int I = 0; I < Teams * Threads; ++I) {
    volatile int *Held = NULL;
    int Last = 0;
    for (int Round = 0; Round < 6; ++Round) {
      int Words = 1 + (I * 7 + Round * 13) % 28;
      volatile int *New = malloc(Words * 4);
      Wrong += !New || (Held && (Held[0] != I || Held[Last] != I));
      free((void *)Held);
      Held = New;
      Last = Words - 1;
      if (Held)
        Held[0] = Held[Last] = I;
    }
    free((void *)Held);
  }
  return Wrong;
}

int main(void) {
  Slots = omp_target_alloc(Blocks * sizeof(void *), omp_get_default_device());

  // Small blocks join into one as large as the heap.
  EXPECT(fill(0, 1, Small), 0);
  EXPECT(fits(Small), 0);
  EXPECT(empty(0, 1, Small), 0);
  EXPECT(fits(Heap), 1);

  // Exactly as many requests fail as do not fit.
  EXPECT(fill(0, 1, 2 * Small), Blocks / 2);
  EXPECT(empty(0, 1, 2 * Small), 0);
  EXPECT(fits(Heap), 1);

  // Blocks in use stay intact while the gaps between them are joined and split.
  EXPECT(fill(0, 1, Small), 0);
  EXPECT(empty(0, 2, Small) + empty(1, 4, Small), 0);
  EXPECT(fill(0, 2, Small / 2) + fill(1, 4, Small), 0);
  EXPECT(empty(0, 2, Small / 2) + empty(1, 4, Small), 0);
  EXPECT(churn(), 0);
  EXPECT(empty(3, 4, Small), 0);
  EXPECT(fits(Heap), 1);
  return finish();
}
