// A small result comes back without a copy command, unless the kernel would be
// slow or wrong on host memory.
// RUN: %{cc} %s -o %t && %{run} %t

// RUN: env OFFLOAD_TRACE=1 ZE_PORTABLE_PROFILE=a770 %t once 2>&1 \
// RUN:   | grep -E '^round|olMemcpy' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DISCRETE
// CHECK: round 1: scalar
// CHECK-NEXT: round 1: reduction
// CHECK-NEXT: round 1: atomic
// DISCRETE-NEXT: olMemcpy
// DISCRETE-NEXT: olMemcpy
// CHECK-NEXT: round 1: teams
// DISCRETE-NEXT: olMemcpy
// DISCRETE-NEXT: olMemcpy
// CHECK-NEXT: round 1: loop
// DISCRETE-NEXT: olMemcpy
// DISCRETE-NEXT: olMemcpy
// CHECK-NEXT: round 1: alias
// DISCRETE-NEXT: olMemcpy
// DISCRETE-NEXT: olMemcpy
// CHECK-NEXT: round 1: private and update
// DISCRETE-COUNT-4: olMemcpy
// CHECK-NEXT: round 1: done

// A device that works in host memory needs no command for any of these.
// RUN: env OFFLOAD_TRACE=1 ZE_PORTABLE_STRICT=0 %t once 2>&1 \
// RUN:   | grep -E '^round|olMemcpy' | FileCheck %s

#include "Inputs/Expect.h"

#include <pthread.h>

static void runEachKind(int Round) {
  int Value = 1;
  fprintf(stderr, "round %d: scalar\n", Round);
#pragma omp target map(Value)
  ++Value;
  EXPECT(Value == 2);

  fprintf(stderr, "round %d: reduction\n", Round);
#pragma omp target teams distribute parallel for reduction(+ : Value)
  for (int I = 0; I < 1000; ++I)
    Value += I;
  EXPECT(Value == 499502);

  fprintf(stderr, "round %d: atomic\n", Round);
#pragma omp target teams distribute parallel for map(Value)
  for (int I = 0; I < 1000; ++I) {
#pragma omp atomic
    Value -= I;
  }
  EXPECT(Value == 2);

  fprintf(stderr, "round %d: teams\n", Round);
  int Seen[4] = {0};
#pragma omp target teams num_teams(2 * Value) map(Seen)
  Seen[omp_get_team_num()] = 1;
  EXPECT(Seen[0] && Seen[3]);

  fprintf(stderr, "round %d: loop\n", Round);
  int Steps[64] = {1};
#pragma omp target map(Steps)
  for (int I = 1; I < 32 * Value; ++I)
    Steps[I] = Steps[I / 2] + 1;
  EXPECT(Steps[63] == 7);

  fprintf(stderr, "round %d: alias\n", Round);
  int Pair[2] = {0, 0}, *Second = &Pair[1];
#pragma omp target map(Pair)
  {
    Pair[0] = 5;
#pragma omp atomic
    ++*Second;
  }
  EXPECT(Pair[0] == 5 && Pair[1] == 1);

  fprintf(stderr, "round %d: private and update\n", Round);
#pragma omp target data map(to : Value)
  {
    Value = 10;
#pragma omp target update to(Value)
#pragma omp target firstprivate(Pair) map(Value)
    Value += Pair[0]++;
    EXPECT(Value == 10 && Pair[0] == 5);
#pragma omp target update from(Value)
  }
  EXPECT(Value == 15);
  fprintf(stderr, "round %d: done\n", Round);
}

enum { Turns = 20 };
static int Shared[2];

// Its atomics must never meet the copy that the other thread has in host
// memory.
static void *countAtomically(void *Unused) {
  for (int Turn = 0; Turn < Turns; ++Turn) {
#pragma omp target parallel for map(Shared)
    for (int I = 0; I < 8; ++I) {
#pragma omp atomic
      ++Shared[1];
    }
  }
  return NULL;
}

static void threadsShareALightMap(void) {
  pthread_t Other;
  EXPECT(!pthread_create(&Other, NULL, countAtomically, NULL));
  for (int Turn = 0; Turn < Turns; ++Turn) {
#pragma omp target map(Shared)
    ++Shared[0];
  }
  pthread_join(Other, NULL);
  EXPECT(Shared[0] == Turns && Shared[1] == 8 * Turns);
}

int main(int Argc, char **Argv) {
  expectOnDevice();
  // The first launch of a kernel also reads its properties from the device.
  runEachKind(0);
  runEachKind(1);
  if (Argc == 1)
    threadsShareALightMap();
}
