// Small maps travel together, and that changes no result.
// RUN: %{host-cc} %s -o %t.host && %t.host
// RUN: %{cc} -DWAITS -rdynamic %s -o %t && %{run} %t && env ZE_PORTABLE_STRICT=0 %t
// RUN: env ZE_PORTABLE_PROFILE=old LIBOMPTARGET_SMALL_MAP_SIZE=256k %t
// RUN: env LIBOMPTARGET_SMALL_MAP_SIZE=0 %t
// RUN: env LIBOMPTARGET_SMALL_MAP_SIZE=1M not %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD
// BAD: LIBOMPTARGET_SMALL_MAP_SIZE='1M' is not valid; expected at most 256K

// RUN: env OFFLOAD_TRACE=1 %t region 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PACKED
// PACKED: second region
// PACKED-NEXT: olxMemAllocAligned
// PACKED-NEXT: olMemcpy
// PACKED-NEXT: olLaunchKernel
// PACKED-NEXT: olMemcpy
// PACKED-NEXT: olSyncQueue
// PACKED-NEXT: olMemFree
// PACKED-NEXT: done

// RUN: env OFFLOAD_TRACE=1 LIBOMPTARGET_SMALL_MAP_SIZE=0 %t region 2>&1 \
// RUN:   | FileCheck %s --check-prefix=APART
// APART: second region
// APART-COUNT-5: olxMemAllocAligned
// APART-COUNT-3: olMemcpy
// APART-NEXT: olLaunchKernel

// A map that may outlast its neighbours keeps little of their memory.
// RUN: env OFFLOAD_TRACE=1 %t survivor 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SURVIVOR
// SURVIVOR: done
// SURVIVOR-COUNT-2: olxMemAllocAligned
// SURVIVOR-NOT: olxMemAllocAligned
// SURVIVOR: olMemFree
// SURVIVOR-NEXT: one is left
// The same holds for the parts that a mapper makes.
// SURVIVOR: olxMemAllocAligned
// SURVIVOR: olMemFree
// SURVIVOR-NEXT: one part is left

// An idle queue keeps the buffer of a small reduction, but not of a large one.
// RUN: env OFFLOAD_TRACE=1 %t reductions 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCRATCH
// SCRATCH: 2 teams
// SCRATCH: olMemFill
// SCRATCH: 2 teams
// SCRATCH-NOT: olMemFill
// SCRATCH: 1100 teams
// SCRATCH: olMemFill
// SCRATCH: 2 teams
// SCRATCH: olMemFill

// A device that is not used gets no program, queue or memory.
// RUN: env OFFLOAD_TRACE=1 ZE_PORTABLE_PROFILE=dual %t none 2>&1 \
// RUN:   | FileCheck %s --check-prefix=IDLE --implicit-check-not=olCreate \
// RUN:     --implicit-check-not=MemAlloc
// IDLE: 2 devices
// RUN: env OFFLOAD_TRACE=1 ZE_PORTABLE_PROFILE=dual %t region 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not=CreateProgram
// ONE: CreateProgram

// With only host images no driver starts, or it would refuse this profile.
// RUN: env ZE_PORTABLE_PROFILE=unknown %t.host region 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HOST --implicit-check-not=PROFILE
// HOST: 4 devices

// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _GNU_SOURCE

#include "Inputs/Expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

static void everyKindOfMap(int Seed) {
  unsigned char To[3] = {1, 2, Seed};
  int Scratch[100], From = 0;
  _Alignas(512) int Aligned[128] = {[127] = Seed};
  short Both[5] = {[4] = 7};
#pragma omp target map(to : To) map(alloc : Scratch) map(from : From)          \
    map(Aligned, Both)
  {
    volatile uintptr_t Address = (uintptr_t)Aligned;
    Scratch[99] = To[2], To[2] = 0;
    From = Scratch[99] + Address % 512;
    Aligned[0] = Aligned[127] + Both[4]++;
  }
  EXPECT(To[2] == Seed && From == Seed);
  EXPECT(Aligned[0] == Seed + 7 && Aligned[127] == Seed && Both[4] == 8);
}

static void neighboursAreLeftAlone(void) {
  int A[16] = {1}, B[16] = {2}, C[16] = {3};
#pragma omp target enter data map(to : A, B, C)
  A[0] = 10, B[0] = 20, C[0] = 30;
#pragma omp target update to(A, C)
  A[0] = C[0] = 0;
#pragma omp target update from(A, C)
  EXPECT(A[0] == 10 && B[0] == 20 && C[0] == 30);

  // B outlasts the others, whose like then comes and goes.
#pragma omp target exit data map(delete : A, C)
#pragma omp target enter data map(to : A, C) map(to : B)
#pragma omp target exit data map(delete : A, C) map(release : B)
  everyKindOfMap(5);
#pragma omp target exit data map(from : B)
  EXPECT(B[0] == 2 && !isPresent(B));
}

static void oneMapSurvives(void) {
  static int A[4096], B[4096], Kept, Small;
#pragma omp target enter data map(to : Kept, A, Small, B)
#pragma omp target exit data map(delete : A, B, Small)
  fputs("one is left\n", stderr);
}

typedef struct {
  int Size, *Values;
} Row;
#pragma omp declare mapper(Row R) map(R, R.Values[0 : R.Size])

static void onePartSurvives(void) {
  static int Large[4096], Small;
  static Row Rows[] = {{4096, Large}, {1, &Small}};
#pragma omp target enter data map(to : Rows)
#pragma omp target enter data map(to : Small)
#pragma omp target exit data map(release : Rows)
  fputs("one part is left\n", stderr);
  EXPECT(isPresent(&Small) && !isPresent(Large));
}

static void reduceArray(int Teams) {
  int Sums[256] = {0};
  fprintf(stderr, "%d teams\n", Teams);
#pragma omp target teams num_teams(Teams) thread_limit(1) reduction(+ : Sums)
  ++Sums[255];
  EXPECT(Sums[255] == Teams);
}

// Several times what one copy takes, in rows on both sides of the limit.
static void deepCopy(void) {
  enum { Count = 200 };
  Row Rows[Count];
  for (int I = 0; I < Count; ++I) {
    Rows[I].Size = 1 + I * 25;
    Rows[I].Values = malloc(Rows[I].Size * sizeof(int));
    for (int J = 0; J < Rows[I].Size; ++J)
      Rows[I].Values[J] = I * J;
  }
#pragma omp target map(Rows[0 : Count])
  for (int I = 0; I < Count; ++I)
    for (int J = 0; J < Rows[I].Size; ++J)
      Rows[I].Values[J] += I + 1;
  for (int I = 0; I < Count; ++I) {
    for (int J = 0; J < Rows[I].Size; ++J)
      EXPECT(Rows[I].Values[J] == I * J + I + 1);
    free(Rows[I].Values);
  }
}

#ifdef WAITS
static int Shared, IsArmed, HasLaunched;

void *olLaunchKernel(void *Queue, void *Device, void *Kernel, void *Arguments,
                     size_t Size, void *Shape) {
  if (IsArmed)
    HasLaunched = 1;
  __typeof__(olLaunchKernel) *Next = dlsym(RTLD_NEXT, "olLaunchKernel");
  return Next(Queue, Device, Kernel, Arguments, Size, Shape);
}

// Stands in for a thread that runs between a region's kernel and its exit.
void *olSyncQueue(void *Queue) {
  void *Result = ((void *(*)(void *))dlsym(RTLD_NEXT, "olSyncQueue"))(Queue);
  if (HasLaunched) {
    HasLaunched = IsArmed = 0;
#pragma omp target map(Shared)
    Shared += 10;
  }
  return Result;
}

static void whatWasFetchedEarlyMayBeStale(void) {
  // A `nowait` region lets other constructs use its data during its kernel.
  IsArmed = 1;
#pragma omp target map(Shared) nowait
  Shared += 1;
#pragma omp taskwait
  EXPECT(Shared == 11);
}
#endif

enum { Threads = 8, Turns = 300 };
static int Counts[Threads];

static void *countInOwnElement(void *Argument) {
  intptr_t Own = (intptr_t)Argument;
  for (int Turn = 0; Turn < Turns; ++Turn) {
    int Echo = Turn;
#pragma omp target map(Counts, Echo)
    ++Counts[Own], ++Echo;
    EXPECT(Echo == Turn + 1);
  }
  return NULL;
}

static void threadsShareAMap(void) {
  pthread_t All[Threads];
  for (intptr_t I = 0; I < Threads; ++I)
    EXPECT(!pthread_create(&All[I], NULL, countInOwnElement, (void *)I));
  for (int I = 0; I < Threads; ++I)
    pthread_join(All[I], NULL);
  for (int I = 0; I < Threads; ++I)
    EXPECT(Counts[I] == Turns);
}

static void *mapOwnRows(void *Unused) {
  enum { Count = 5000 };
  Row *Rows = calloc(Count, sizeof(Row));
  int *Values = calloc(Count, 2 * sizeof(int));
  for (size_t I = 0; I < Count; ++I)
    Rows[I] = (Row){1, &Values[2 * I]};
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp target map(Rows[0 : Count])
    ++Rows[Count - 1].Values[0];
  }
  EXPECT(Rows[Count - 1].Values[0] == 2 && Values[0] == 0);
  free(Values);
  free(Rows);
  return NULL;
}

static void threadsApplyMappers(void) {
  pthread_t Other;
  EXPECT(!pthread_create(&Other, NULL, mapOwnRows, NULL));
  mapOwnRows(NULL);
  pthread_join(Other, NULL);
}

int main(int Argc, char **Argv) {
  fprintf(stderr, "%d devices\n", omp_get_num_devices());
  if (Argc > 1 && strcmp(Argv[1], "none") == 0)
    return 0;
  expectOnDevice();
  everyKindOfMap(1);
  fputs("second region\n", stderr);
  everyKindOfMap(2);
  fputs("done\n", stderr);
  if (Argc > 1 && strcmp(Argv[1], "survivor") == 0) {
    oneMapSurvives();
    onePartSurvives();
  }
  for (int I = 0; I < 4 && Argc > 1 && strcmp(Argv[1], "reductions") == 0; ++I)
    reduceArray(I == 2 ? 1100 : 2);
  if (Argc > 1)
    return 0;
  neighboursAreLeftAlone();
  deepCopy();
#ifdef WAITS
  whatWasFetchedEarlyMayBeStale();
#endif
  threadsShareAMap();
  threadsApplyMappers();
}
