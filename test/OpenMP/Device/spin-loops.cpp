// A thread may wait for another's store, also one of its own sub-group.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

#include "Inputs/Check.h"

#include <atomic>

enum { Threads = 40 };
constexpr int Relaxed = __ATOMIC_RELAXED, Acquire = __ATOMIC_ACQUIRE;

static int load(int *Word) { return __atomic_load_n(Word, Acquire); }
static bool swap(int *Word, int Old, int New) {
  return __atomic_compare_exchange_n(Word, &Old, New, false, Acquire, Relaxed);
}
[[gnu::noinline]] static bool reached(int *Word, int Value) {
  return load(Word) == Value;
}
static int descend(int *Word, int Value, int Depth) {
  while (!Depth && load(Word) != Value)
    ;
  return Depth ? descend(Word, Value, Depth - 1) * 2 + 1 : 0;
}

/// The threads take turns from the last to the first. `Wait` returns once
/// `*Turn` is `Id`, and may change it.
template <typename Function> static void relay(int Line, Function Wait) {
  int Turn = Threads - 1, Order[Threads], Next = 0, Spare[Threads] = {};
#pragma omp target parallel num_threads(Threads) map(Turn, Order, Next, Spare)
  {
    int Id = omp_get_thread_num();
    Wait(&Turn, Id, &Spare[Id]);
    Order[Next++] = Id;
    __atomic_store_n(&Turn, Id - 1, __ATOMIC_RELEASE);
#pragma omp barrier
    Spare[Id] = Next;
  }
  int Wrong = 0;
  for (int I = 0; I < Threads; ++I)
    Wrong += Order[I] != Threads - 1 - I || Spare[I] != Threads;
  expect(Wrong, 0, "the threads out of turn", Line);
}
#define WAIT(...) relay(__LINE__, [](int *Turn, int Id, int *Spare) __VA_ARGS__)

static void shapes() {
  WAIT({
    for (int Seen = -1; Seen != Id;) {
      _Pragma("omp atomic read acquire") Seen = *Turn;
    }
  });
  WAIT({
    while (!reached(Turn, Id))
      ;
  });
  WAIT({ descend(Turn, Id, Id % 3); });
  WAIT({
    while (reinterpret_cast<std::atomic<int> *>(Turn)->load() != Id)
      __atomic_fetch_add(Spare, 1, Relaxed);
  });
  WAIT({
    while (*static_cast<volatile int *>(Turn) != Id) {
      _Pragma("omp flush")
    }
    _Pragma("omp flush")
  });
  // The value takes a detour through memory.
  WAIT({
    for (Spare[0] = -1; Spare[Id / Threads] != Id;)
      Spare[0] = load(Turn);
  });
  // The wait has a bound.
  WAIT({
    for (long Try = 0; Try < 1000 && load(Turn) != Id; ++Try)
      ;
  });
  WAIT({
    for (long Try = 0; Try < 1L << 40 && load(Turn) != Id; ++Try)
      ++*Spare;
  });
  WAIT({
    while (__atomic_fetch_add(Turn, *Spare, Acquire) != Id)
      ;
  });
  // The loop has two entries.
  WAIT({
    if (Id % 2)
      goto Second;
  First:
    if (load(Turn) == Id)
      return;
  Second:
    if (!reached(Turn, Id))
      goto First;
  });
  WAIT({
    while (!swap(Turn, Id, Threads))
      ;
  });
  WAIT({
    int Old;
    do
      Old = load(Turn);
    while (Old != Id || !swap(Turn, Old, Threads));
  });
}

/// Locks of the program's own making, which several teams contend for.
template <typename Function> static void lock(int Line, Function TryLock) {
  int Lock = 0, Count = 0;
#pragma omp target teams distribute parallel for num_teams(2)                  \
    thread_limit(Threads) map(Lock, Count)
  for (int I = 0; I < 100; ++I) {
    while (!TryLock(&Lock))
      ;
    ++Count;
    __atomic_store_n(&Lock, 0, __ATOMIC_RELEASE);
  }
  expect(Count, 100, "the count", Line);
}

static void locks() {
  lock(__LINE__, [](int *Lock) { return swap(Lock, 0, 1); });
  lock(__LINE__,
       [](int *Lock) { return !__atomic_exchange_n(Lock, 1, Acquire); });
}

/// Some threads of the team wait for a plain variable, and some are idle.
static void partialTeam(int Size) {
  int Ready = 0, Sum = 0;
#pragma omp target thread_limit(Threads) map(Ready, Sum)
  {
    Sum = 1;
#pragma omp parallel num_threads(Size)
    {
      for (bool Done = omp_get_thread_num() == Size - 1; !Done;) {
#pragma omp critical
        Done = Ready;
      }
#pragma omp critical
      Ready += 1;
#pragma omp barrier
#pragma omp atomic
      Sum += Ready;
    }
  }
  EXPECT(Sum, 1 + Size * Size);
}

/// All but the last thread keep taking the lock that it needs.
static void underLock() {
  omp_lock_t Lock;
  int Ready = 0;
#pragma omp target map(Ready) map(alloc : Lock)
  {
    omp_init_lock(&Lock);
#pragma omp parallel num_threads(8)
    for (bool Done = false; !Done;) {
      omp_set_lock(&Lock);
      Ready += Done = Ready || omp_get_thread_num() == 7;
      omp_unset_lock(&Lock);
    }
  }
  EXPECT(Ready, 8);
}

int main() {
  shapes();
  locks();
  partialTeam(5);
  underLock();
  return finish();
}
