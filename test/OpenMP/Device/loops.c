// Every schedule runs each iteration once, where OpenMP says.
// RUN: %{cc} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{cc} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

#include "Inputs/Check.h"

#include <limits.h>
#include <string.h>

enum { Threads = 12, Teams = 3, Most = 1000 };
static int Runs[Most], Owner[Most];

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define RECORD(Type, Who)                                                      \
  for (Type I = 0; I < (Type)Count; ++I) {                                     \
    ++Runs[I];                                                                 \
    Owner[I] = Who;                                                            \
    Last = I;                                                                  \
  }                                                                            \
  expectOnce(Count, Last, __LINE__)
#define ON_THREADS(Type, ...)                                                  \
  PRAGMA(omp target parallel for num_threads(Threads) lastprivate(Last)        \
         map(Runs, Owner, Last) schedule(__VA_ARGS__))                         \
  RECORD(Type, omp_get_thread_num())
#define ON_TEAMS(Type, ...)                                                    \
  PRAGMA(omp target teams distribute __VA_ARGS__ num_teams(Teams)              \
             thread_limit(Threads) lastprivate(Last) map(Runs, Owner, Last))   \
  RECORD(Type, omp_get_team_num())

static void expectOnce(int Count, int Last, int Line) {
  int Wrong = 0;
  for (int I = 0; I < Most; ++I)
    Wrong += Runs[I] != (I < Count);
  expect(Wrong, 0, "the iterations that did not run once", Line);
  expect(Last, Count - 1, "the last iteration", Line);
  memset(Runs, 0, sizeof(Runs));
}

static int ownedInTurn(int Count, int Chunk, int Takers) {
  for (int I = 0; I < Count; ++I)
    if (Owner[I] != I / Chunk % Takers)
      return 0;
  return 1;
}

static int ownedInBlocks(int Count) {
  for (int I = 1; I < Count; ++I)
    if (Owner[I] != Owner[I - 1] && Owner[I] != Owner[I - 1] + 1)
      return 0;
  return 1;
}

static void schedules(int Count) {
  int Last = -1;
  ON_THREADS(int, static);
  EXPECT(ownedInBlocks(Count), 1);
  ON_THREADS(unsigned long, static, 7);
  EXPECT(ownedInTurn(Count, 7, Threads), 1);
  ON_THREADS(unsigned, dynamic, 3);
  ON_THREADS(long, guided);
  ON_THREADS(int, auto);
  ON_TEAMS(int, );
  EXPECT(ownedInBlocks(Count), 1);
  ON_TEAMS(long, parallel for);
  ON_TEAMS(unsigned, parallel for dist_schedule(static, 50) schedule(static, 3));
  EXPECT(ownedInTurn(Count, 50, Teams), 1);
  ON_TEAMS(int, parallel for schedule(monotonic : dynamic));

  for (omp_sched_t Kind = omp_sched_static; Kind <= omp_sched_auto; ++Kind)
    for (int Chunk = 0; Chunk <= 5; Chunk += 5) {
#pragma omp target thread_limit(Threads) map(Runs, Owner, Last)
      {
        omp_set_schedule(Kind, Chunk);
#pragma omp parallel for schedule(runtime) lastprivate(Last)
        for (int I = 0; I < Count; ++I) {
          ++Runs[I];
          Owner[I] = omp_get_thread_num();
          Last = I;
        }
      }
      expectOnce(Count, Last, __LINE__);
      if (Kind == omp_sched_static)
        EXPECT(Chunk ? ownedInTurn(Count, Chunk, Threads)
                     : ownedInBlocks(Count),
               1);
    }

#pragma omp target teams distribute parallel for map(Runs)
  for (int I = 0; I < Count; ++I)
    ++Runs[I];
  expectOnce(Count, Count - 1, __LINE__);
}

static void inOrder(void) {
  int Next = 0, Wrong = 0;
#pragma omp target parallel num_threads(Threads) map(Next, Wrong)
  {
#pragma omp for ordered schedule(dynamic, 2) nowait
    for (int I = 0; I < 50; ++I)
      if (I % 5) {
#pragma omp ordered
        Wrong += Next++ != I - I / 5 - 1;
      }
#pragma omp for ordered schedule(static, 1)
    for (int I = 40; I < 90; ++I)
#pragma omp ordered
      Wrong += Next++ != I;
  }
  EXPECT(Next, 90);
  EXPECT(Wrong, 0);

  // Pascal's triangle.
  int Paths[14][14];
#pragma omp target parallel for ordered(2) num_threads(Threads)                \
    map(from : Paths)
  for (int I = 0; I < 14; ++I)
    for (int J = 0; J < 14; ++J) {
#pragma omp ordered depend(sink : I - 1, J) depend(sink : I, J - 1)
      Paths[I][J] = I && J ? Paths[I - 1][J] + Paths[I][J - 1] : 1;
#pragma omp ordered depend(source)
    }
  EXPECT(Paths[13][13], 10400600);
}

#pragma omp declare target
// The host has no such function, and never runs the region.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
__attribute__((weak)) void
__kmpc_distribute_static_init_4(void *Where, int Thread, int Kind, int *IsLast,
                                int *Lower, int *Upper, int *Stride, int Step,
                                int Chunk);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#pragma omp end declare target

/// The step from a team's only chunk to its next must not overflow. Asks for
/// the chunks as clang does, since to run their iterations takes too long.
static void nearTheLimit(int Count) {
  enum { Chunk = 1 << 29 };
  int Firsts[Teams] = {0}, Lasts[Teams] = {0}, Chunks[Teams] = {0};
#pragma omp target teams num_teams(Teams) map(Firsts, Lasts, Chunks)
  {
    enum { DistributeChunked = 91 };
    int IsLast, Lower = 0, Upper = Count - 1, Stride, Team = omp_get_team_num();
    __kmpc_distribute_static_init_4(0, 0, DistributeChunked, &IsLast, &Lower,
                                    &Upper, &Stride, 1, Chunk);
    Firsts[Team] = Lower;
    Lasts[Team] = Upper;
    for (; Lower < Count && Chunks[Team] < 2; ++Chunks[Team])
      Lower = (unsigned)Lower + Stride;
  }
  for (int Team = 0; Team < Teams; ++Team) {
    EXPECT(Firsts[Team], (long)Team * Chunk);
    EXPECT(Lasts[Team], Team < Teams - 1 ? (Team + 1L) * Chunk - 1 : Count - 1);
    EXPECT(Chunks[Team], 1);
  }
}

int main(void) {
  const int Counts[] = {1, Threads - 1, Threads * Teams, 997};
  for (int I = 0; I < 4; ++I)
    schedules(Counts[I]);
  inOrder();
  nearTheLimit(INT_MAX / 4 * 3);
  return finish();
}
