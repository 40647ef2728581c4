// Atomics, critical regions and locks, among the threads of several teams.
// RUN: %{cc} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{cc} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

#include "Inputs/Check.h"

enum { Teams = 4, Threads = 40, All = Teams * Threads };

static void atomics(void) {
  int Sum = 0, Most = 0, Tickets = 0, Given[All] = {0};
  short Small = 0;
  unsigned long Bits = 0;
  float Single = 0;
  float Product = 1;
  _Complex long Wide = 0;
#pragma omp target teams num_teams(Teams) thread_limit(Threads)                \
    map(Sum, Most, Tickets, Given, Small, Bits, Single, Product, Wide)
#pragma omp parallel
  {
    int Id = omp_get_team_num() * Threads + omp_get_thread_num(), Ticket;
#pragma omp atomic
    Sum += Id;
#pragma omp atomic compare
    Most = Most < Id ? Id : Most;
#pragma omp atomic capture seq_cst
    Ticket = Tickets++;
    Given[Ticket] = 1;
#pragma omp atomic
    Small -= 2;
#pragma omp atomic
    Bits |= 1UL << Id % 64;
#pragma omp atomic
    Single += 0.5F;
#pragma omp atomic
    Product *= Id < 10 ? 2 : 1;
#pragma omp atomic
    Wide += 1 + 2i;
  }
  EXPECT(Sum, All * (All - 1) / 2);
  EXPECT(Most, All - 1);
  for (int Ticket = 0; Ticket < All; ++Ticket)
    EXPECT(Given[Ticket], 1);
  EXPECT(Small, -2 * All);
  EXPECT(Bits, -1);
  EXPECT(Single, All / 2);
  EXPECT(Product, 1024);
  EXPECT(__real__ Wide + __imag__ Wide, 3 * All);
}

static void critical(void) {
  int Plain = 0, Named = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) map(Plain, Named)
  for (int Turn = 0; Turn < 500; ++Turn) {
#pragma omp critical
    ++Plain;
    if (Turn % 2) {
#pragma omp critical(Odd) hint(omp_sync_hint_contended)
      ++Named;
    }
  }
  EXPECT(Plain, 500);
  EXPECT(Named, 250);
}

static void locks(void) {
  omp_lock_t Lock;
  omp_nest_lock_t Nest;
  int Count = 0, Depths = 0, Refused = 0;
#pragma omp target data map(alloc : Lock, Nest)
  {
#pragma omp target
    {
      omp_init_lock(&Lock);
      omp_init_nest_lock(&Nest);
    }
#pragma omp target teams num_teams(Teams) thread_limit(Threads)                \
    map(Count, Depths)
#pragma omp parallel
    {
      omp_set_lock(&Lock);
      ++Count;
      omp_unset_lock(&Lock);
      while (!omp_test_lock(&Lock))
        ;
      ++Count;
      omp_unset_lock(&Lock);
#pragma omp critical
      {
        omp_set_nest_lock(&Nest);
        Depths += omp_test_nest_lock(&Nest);
        omp_unset_nest_lock(&Nest);
        omp_unset_nest_lock(&Nest);
      }
    }

    // One thread holds the lock across barriers.
#pragma omp target parallel num_threads(Threads) reduction(+ : Refused)
    {
#pragma omp masked
      omp_set_lock(&Lock);
#pragma omp barrier
      Refused += !omp_test_lock(&Lock);
#pragma omp barrier
#pragma omp masked
      omp_unset_lock(&Lock);
    }
  }
  EXPECT(Count, 2 * All);
  EXPECT(Depths, 2 * All);
  EXPECT(Refused, Threads);
}

int main(void) {
  atomics();
  critical();
  locks();
  return finish();
}
