// A team has the threads that its regions ask for, or a warning says why not.
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: env LIBOMPTARGET_INFO=0x10 ZE_PORTABLE_PROFILE=b580 \
// RUN:   offload-run --driver cpu -- %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=SIZES,SHORT
// RUN: %{run} --check=LATE %t late
// RUN: %{run} --check=HUGE %t huge

// The driver hears of the bound, also of one that only the launch knows.
// RUN: %{clang} -O2 %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis %t.0.spv | FileCheck %s --check-prefix=BOUND

#include "Inputs/Check.h"

#include <string.h>

// More than clang's default. Each device and profile of the tests has so many.
enum { Many = 384, Values = 40 };
static float Data[Many][Values];

/// Keeps many values in registers.
#define STEP(I) V##I += V0 * V##I;
#define STEPS(I) STEP(I) STEP(I) STEP(I) STEP(I)
#define EACH(Do, T)                                                            \
  Do(T##0) Do(T##1) Do(T##2) Do(T##3) Do(T##4) Do(T##5) Do(T##6) Do(T##7)
#define ALL(Do) EACH(Do, 1) EACH(Do, 2) EACH(Do, 3)
#define LOAD(I) float V##I = Own[I];
#define STORE(I) Own[I] = V##I;
static inline int work(float *Own, int Rounds) {
  float V0 = Own[0];
  ALL(LOAD)
  while (Rounds--) {
    ALL(STEPS) ALL(STEPS) ALL(STEPS)
  }
  ALL(STORE)
  return 1;
}

static void limits(int Limit) {
  int Threads = 0;
  // BOUND-DAG: OpExecutionMode {{.*}}_l[[@LINE+1]] MaxWorkgroupSizeINTEL 384 1 1
#pragma omp target teams num_teams(1) thread_limit(Many) map(Threads, Data)
#pragma omp parallel
#pragma omp atomic
  Threads += work(Data[omp_get_thread_num()], Limit / Many);
  EXPECT(Threads, Many);

  // BOUND-DAG: OpExecutionMode {{.*}}_l[[@LINE+1]]_wide MaxWorkgroupSizeINTEL 1024 1 1
#pragma omp target teams num_teams(1) thread_limit(Limit) map(Threads, Data)
#pragma omp parallel
#pragma omp atomic
  Threads -= work(Data[omp_get_thread_num()], Limit / Many);
  EXPECT(Threads, 0);
}

static void innerRegions(int Wanted) {
  int Got[2] = {0};
  // BOUND-DAG: OpExecutionMode {{.*}}_l[[@LINE+1]] MaxWorkgroupSizeINTEL 384 1 1
#pragma omp target teams distribute map(Got)
  for (int I = 0; I < 2; ++I)
#pragma omp parallel num_threads(Many)
    Got[I] = omp_get_num_threads();
  EXPECT(Got[1], Many);

#pragma omp target teams distribute map(Got)
  for (int I = 0; I < 2; ++I)
#pragma omp parallel num_threads(Wanted)
    Got[I] = omp_get_num_threads();
  EXPECT(Got[1], Wanted);

#pragma omp target map(Got)
  {
    omp_set_num_threads(Wanted);
#pragma omp parallel
    Got[0] = omp_get_num_threads();
  }
  EXPECT(Got[0], Wanted);

#pragma omp target teams distribute thread_limit(256) map(Got)
  for (int I = 0; I < 2; ++I)
#pragma omp parallel num_threads(Many)
    Got[I] = omp_get_num_threads();
  EXPECT(Got[1], 256);
}

/// Regions that agree on their size get a team with no idle thread.
static void exactTeams(int Wanted) {
  int Sum = 0, Sizes[3] = {0};
  // SIZES: _exactTeams_l[[@LINE+1]] with 3 teams of 5 threads
#pragma omp target teams distribute num_teams(3) reduction(+ : Sum)
  for (int I = 0; I < 3; ++I)
#pragma omp parallel num_threads(Wanted) reduction(+ : Sum)
    Sum += omp_get_num_threads() * Wanted;
  EXPECT(Sum, 3 * Wanted * Wanted * Wanted);

  // SIZES: _exactTeams_l[[@LINE+1]] with 1 teams of 7 threads
#pragma omp target teams num_teams(1) thread_limit(64) map(Sizes)
  for (int I = 0; I < 2; ++I)
#pragma omp parallel num_threads(7) if (I)
#pragma omp single
    Sizes[I] = omp_get_num_threads();
  EXPECT(Sizes[0], 1);
  EXPECT(Sizes[1], 7);

  // The first region changes the count, so the second one needs fewer threads.
#pragma omp target map(Sizes)
  for (int I = 0; I < 3; ++I)
#pragma omp parallel num_threads(Wanted)
  {
#pragma omp barrier
#pragma omp single
    Sizes[I] = omp_get_num_threads(), --Wanted;
  }
  EXPECT(Sizes[0], 5);
  EXPECT(Sizes[2], 3);
}

/// On a GPU, a short loop that cannot tell gets teams for all cores.
static void shortLoops(void) {
  int Sizes[128];
  // SHORT: _shortLoops_l[[@LINE+1]] with 4 teams of 32 threads
#pragma omp target teams distribute parallel for thread_limit(128) map(Sizes)
  for (int I = 0; I < 128; ++I)
    Sizes[I] = I;
  EXPECT(Sizes[127], 127);

#pragma omp target teams distribute parallel for thread_limit(128) map(Sizes)
  for (int I = 0; I < 128; ++I)
    Sizes[I] = omp_get_num_threads();
  EXPECT(Sizes[127], 128);
}

int main(int Count, char **Words) {
  if (Count == 1) {
    limits(Many);
    innerRegions(Many - 1);
    exactTeams(5);
    shortLoops();
  } else if (!strcmp(Words[1], "late")) {
    // LATE: asked for 300 threads{{.*}} give the target region a thread_limit
#pragma omp target map(Count)
    {
      ++Count;
#pragma omp parallel num_threads(100 * Count)
      Data[0][0] = 1;
    }
  } else {
    // HUGE: line [[@LINE+1]] in main asks for teams of 4096 threads, but device {{.}} gives it
#pragma omp target parallel num_threads(4096)
    Data[0][0] = 1;
  }
  return finish();
}
