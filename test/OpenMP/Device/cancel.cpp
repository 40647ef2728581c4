// `cancel` ends its construct if OMP_CANCELLATION is on, and only then.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} OMP_CANCELLATION=true %t.O0
// RUN: %{c++} -O2 %s -o %t && %{run} --also=lock-step OMP_CANCELLATION=true %t
// RUN: %{run} %t

// RUN: %{run} --fails --check=OBJECT OMP_CANCELLATION=true %t object
// OBJECT: cannot be left at a barrier, as its variables have destructors

#include "Inputs/Check.h"

enum { Threads = 24 };

static void regions(bool On, int Size) {
  int Before = 0, After = 0, Sum = 0, Next = 0, Seen = -1;
#pragma omp target thread_limit(Threads) map(Before, After, Sum, Next, Seen)
  {
    Seen = omp_get_cancellation();
#pragma omp parallel num_threads(Size) reduction(+ : Sum)
    {
#pragma omp atomic
      ++Before;
#pragma omp barrier
#pragma omp cancel parallel if (omp_get_thread_num() == 3)
#pragma omp for schedule(dynamic)
      for (int I = 0; I < 50; ++I)
        ++Sum;
#pragma omp atomic
      ++After;
    }
    // The next region is whole again.
#pragma omp parallel num_threads(Size) reduction(+ : Next)
    {
#pragma omp barrier
      ++Next;
    }
  }
  EXPECT(Seen, On);
  EXPECT(Before, Size);
  EXPECT(After, On ? 0 : Size);
  EXPECT(On || Sum == 50, true);
  EXPECT(Next, Size);

  // The others run until the last thread cancels.
  After = 0;
#pragma omp target parallel num_threads(Threads) map(After)
  {
#pragma omp cancel parallel if (omp_get_thread_num() == Threads - 1)
    while (omp_get_cancellation()) {
#pragma omp cancellation point parallel
    }
#pragma omp atomic
    ++After;
  }
  EXPECT(After, On ? 0 : Threads);
}

static void loops(bool On) {
  enum { Count = 200 * Threads };
  int Static = 0, Dynamic = 0, Lost = 0, Whole = 0, Sections = 0, After = 0;
#pragma omp target parallel num_threads(Threads)                               \
    map(Static, Dynamic, Lost, Whole, Sections, After)
  {
#pragma omp for reduction(+ : Lost)
    for (int I = 0; I < Count; ++I) {
      ++Lost;
#pragma omp cancel for if (I == 5)
#pragma omp cancellation point for
#pragma omp atomic
      ++Static;
    }
#pragma omp for schedule(dynamic, 4)
    for (int I = 0; I < Count; ++I) {
#pragma omp cancel for if (I == 5)
#pragma omp cancellation point for
#pragma omp atomic
      ++Dynamic;
    }
#pragma omp for reduction(+ : Whole)
    for (int I = 0; I < Count; ++I) {
#pragma omp cancel for if (I < 0)
#pragma omp cancellation point for
      ++Whole;
    }
#pragma omp sections
    {
#pragma omp section
      {
#pragma omp cancel sections
        ++Sections;
      }
    }
#pragma omp atomic
    ++After;
  }
  EXPECT(On ? Static < Count / 2 : Static == Count && Lost == Count, true);
  EXPECT(On ? Dynamic < Count / 2 : Dynamic == Count, true);
  EXPECT(Whole, Count);
  EXPECT(Sections, !On);
  EXPECT(After, Threads);

  // Each team cancels its own loop.
  int Ran[3] = {};
#pragma omp target teams distribute parallel for num_teams(3) num_threads(4)   \
    dist_schedule(static, 1000) map(Ran)
  for (int I = 0; I < 3000; ++I) {
#pragma omp cancel for if (I == 1000)
#pragma omp cancellation point for
#pragma omp atomic
    ++Ran[I / 1000];
  }
  EXPECT(Ran[0] + Ran[2], 2000);
  EXPECT(On ? Ran[1] < 500 : Ran[1] == 1000, true);
}

static void tasks(bool On) {
  int Ran[2] = {};
#pragma omp target map(Ran)
  for (int Group = 0; Group < 2; ++Group)
#pragma omp taskgroup
    for (int I = 0; I < 10; ++I)
#pragma omp task shared(Ran)
    {
#pragma omp cancel taskgroup if (Group == 0 && I == 3)
      ++Ran[Group];
    }
  EXPECT(Ran[0], On ? 3 : 10);
  EXPECT(Ran[1], 10);
}

struct Counted {
  int &Destroyed;
  ~Counted() { __atomic_fetch_add(&Destroyed, 1, __ATOMIC_RELAXED); }
};

static void objects(bool MeetsAtBarrier) {
  int Destroyed = 0;
#pragma omp target parallel num_threads(Threads) map(Destroyed)
  {
    Counted Own{Destroyed};
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
    if (MeetsAtBarrier) {
#pragma omp barrier
    }
  }
  EXPECT(Destroyed, Threads);
}

int main(int Count, char **) {
  bool On = omp_get_cancellation();
  objects(Count > 1);
  regions(On, Threads);
  regions(On, 5);
  loops(On);
  tasks(On);
  return finish();
}
