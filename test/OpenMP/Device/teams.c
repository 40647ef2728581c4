// Teams, parallel regions, barriers, and the variables that they share.
// RUN: %{cc} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{cc} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

#include "Inputs/Check.h"

enum { Threads = 24 };

#pragma omp declare target
static int countThreads(void) {
  int Count = 0;
#pragma omp parallel
#pragma omp atomic
  ++Count;
  return Count;
}

static int countInRecursion(int Depth) {
  int Count = Depth ? countInRecursion(Depth - 1) : 0;
#pragma omp parallel
  {
#pragma omp barrier
#pragma omp atomic
    ++Count;
  }
  return Count;
}

static void waitInRecursion(int Depth) {
#pragma omp barrier
  if (Depth)
    waitInRecursion(Depth - 1);
#pragma omp barrier
}

static int readNeighbour(int **Places) {
  int Own = 10 * omp_get_thread_num();
  Places[omp_get_thread_num()] = &Own;
#pragma omp barrier
  int Other = *Places[(omp_get_thread_num() + 1) % omp_get_num_threads()];
#pragma omp barrier
  return Other;
}

static void next(int *Out, int X) { *Out = X + 1; }
#pragma omp end declare target

static void spmd(void) {
  int Seen[3][Threads] = {0}, Wrong = 0;
#pragma omp target teams num_teams(3) thread_limit(Threads) map(Seen, Wrong)
#pragma omp parallel
  {
    int *Row = Seen[omp_get_team_num()], Id = omp_get_thread_num();
    next(&Row[Id], Id);
#pragma omp barrier
    if (Row[Threads - 1 - Id] != Threads - Id || omp_get_num_teams() != 3 ||
        omp_get_num_threads() != Threads)
      Wrong = 1;
  }
  EXPECT(Seen[2][Threads - 1], Threads);
  EXPECT(Wrong, 0);

  // A team has one copy of its variables, even where all threads run all code.
  int Count = 5, Total = 0;
#pragma omp target teams num_teams(2) thread_limit(Threads)                    \
    firstprivate(Count) map(Total)
#pragma omp parallel
  {
#pragma omp atomic
    ++Count;
#pragma omp barrier
#pragma omp masked
#pragma omp atomic
    Total += Count;
  }
  EXPECT(Total, 2 * (5 + Threads));
}

static void generic(void) {
  int Sums[4] = {0}, Sequential = 0;
#pragma omp target teams distribute num_teams(2) thread_limit(Threads)         \
    map(Sums, Sequential)
  for (int I = 0; I < 4; ++I) {
    int Small[Threads], Large[5000];
#pragma omp atomic
    ++Sequential;
    for (int Turn = 0; Turn <= I; ++Turn) {
#pragma omp parallel
      Small[omp_get_thread_num()] = Large[200 * omp_get_thread_num()] = Turn;
      for (int J = 0; J < Threads; ++J)
        Sums[I] += Small[J] + Large[200 * J];
    }
    Sums[I] += countThreads();
  }
  EXPECT(Sequential, 4);
  for (int I = 0; I < 4; ++I)
    EXPECT(Sums[I], (I * (I + 1) + 1) * Threads);
}

static void partialTeams(int Five, int Zero) {
  int Sizes[4] = {0}, Early = 0;
#pragma omp target thread_limit(Threads) map(Sizes, Early)
  {
    int Arrived = 0;
#pragma omp parallel num_threads(Five)
    for (int Turn = 1; Turn <= 3; ++Turn) {
#pragma omp atomic
      ++Arrived;
#pragma omp barrier
      if (Arrived != 5 * Turn)
        Early = 1;
#pragma omp barrier
    }
    Sizes[0] = Arrived / 3;
#pragma omp parallel if (Zero)
    Sizes[1] = omp_get_num_threads();
    Sizes[2] = countThreads();
    omp_set_num_threads(7);
    Sizes[3] = countThreads();
  }
  EXPECT(Early, 0);
  EXPECT(Sizes[0], 5);
  EXPECT(Sizes[1], 1);
  EXPECT(Sizes[2], Threads);
  EXPECT(Sizes[3], 7);

  // More threads than a team has by default.
#pragma omp target map(Sizes)
  {
    Sizes[0] = 0;
#pragma omp parallel num_threads(200)
#pragma omp atomic
    ++Sizes[0];
  }
  EXPECT(Sizes[0], 200);
}

static void nesting(void) {
  int Got[9] = {0};
#pragma omp target parallel num_threads(Threads) map(Got)
  {
    int Outer = omp_get_thread_num(), Inner = countThreads();
#pragma omp parallel
    if (Outer == 5) {
      Got[0] = omp_get_level();
      Got[1] = omp_get_active_level();
      Got[2] = omp_get_thread_num();
      Got[3] = omp_get_ancestor_thread_num(1);
      Got[4] = omp_get_team_size(1);
      Got[5] = omp_get_team_size(2);
      Got[6] = omp_get_team_size(3);
      Got[7] = omp_in_parallel();
      Got[8] = Inner;
    }
  }
  const int Expected[] = {2, 1, 0, 5, Threads, 1, -1, 1, 1};
  for (int I = 0; I < 9; ++I)
    EXPECT(Got[I], Expected[I]);
}

static void recursion(int Depth) {
  int Regions = 0, Whole = 0, Part = 0;
#pragma omp target map(Regions)
  Regions = countInRecursion(Depth);
#pragma omp target parallel num_threads(Threads) map(Whole)
  {
    waitInRecursion(Depth);
    Whole = omp_get_num_threads();
  }
#pragma omp target map(Part)
  {
    Part = -1;
#pragma omp parallel num_threads(Depth)
    {
      waitInRecursion(Depth);
      Part = omp_get_num_threads();
    }
  }
  EXPECT(Regions, Depth + 1);
  EXPECT(Whole, Threads);
  EXPECT(Part, Depth);
}

static void sharing(void) {
  int Read[Threads], Copied[Threads], Once[4] = {0}, *Places[Threads];
#pragma omp target parallel num_threads(Threads) map(from : Read, Copied)      \
    map(Once) map(alloc : Places)
  {
    int Id = omp_get_thread_num(), Value = -1, Array[3];
    Read[Id] = readNeighbour(Places);
#pragma omp single copyprivate(Value, Array)
    Value = Array[2] = ++Once[0];
    Copied[Id] = Value + Array[2];
#pragma omp masked filter(3)
    Once[1] += Id;
#pragma omp sections
    {
#pragma omp section
      ++Once[2];
#pragma omp section
      ++Once[3];
    }
  }
  for (int I = 0; I < Threads; ++I) {
    EXPECT(Read[I], (I + 1) % Threads * 10);
    EXPECT(Copied[I], 2);
  }
  EXPECT(Once[1], 3);
  EXPECT(Once[2] * Once[3], 1);
}

static void routines(void) {
  int Got[10] = {0};
#pragma omp target thread_limit(Threads) map(Got)
  {
    Got[0] = omp_get_thread_limit();
    Got[1] = omp_get_max_threads();
    Got[2] = omp_get_num_threads() + omp_get_level() + omp_in_parallel();
    Got[3] = omp_get_device_num();
    Got[4] = omp_get_num_devices();
    Got[5] = omp_get_initial_device();
    Got[6] = omp_get_num_procs() > 0;
    omp_set_dynamic(1);
    Got[7] = omp_get_dynamic();
    omp_set_max_active_levels(0);
    Got[8] = countThreads();
    omp_set_max_active_levels(5);
    Got[9] = omp_get_max_active_levels();
  }
  EXPECT(Got[0], Threads);
  EXPECT(Got[1], Threads);
  EXPECT(Got[3], omp_get_default_device());
  EXPECT(Got[4], omp_get_num_devices());
  EXPECT(Got[5], omp_get_initial_device());
  EXPECT(Got[2] * Got[6] * Got[7] * Got[8] * Got[9], 1);
}

int main(void) {
  spmd();
  generic();
  partialTeams(5, 0);
  nesting();
  recursion(3);
  sharing();
  routines();
  return finish();
}
