// Recursion of every kind, also far deeper than a GPU's own stack allows.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

// RUN: %{run} --fails --check=DEEP LIBOMPTARGET_STACK_SIZE=64K %t.O2
// DEEP: recursion has used up its stack of 65536 bytes; if it has an end, raise LIBOMPTARGET_STACK_SIZE

#include "Inputs/Check.h"

enum { Threads = 24 };

/// Checks that `Compute` gives each of `Count` threads what it gives the host.
template <long Compute(int)> static void expectAsOnHost(int Count, int Line) {
  long Got[Threads];
#pragma omp target parallel for num_threads(Threads) map(from : Got)
  for (int Id = 0; Id < Count; ++Id)
    Got[Id] = Compute(Id);
  for (int Id = 0; Id < Count; ++Id)
    expect(Got[Id], Compute(Id), "a thread's result", Line);
}

static int fold(const int *Values, int Count) {
  if (Count == 1)
    return *Values;
  return 3 * fold(Values, Count / 2) ^
         fold(Values + Count / 2, Count - Count / 2);
}

static void quicksort(int *Begin, int *End) {
  if (End - Begin < 2)
    return;
  int *Middle = Begin;
  for (int *At = Begin; At != End; ++At)
    if (*At <= End[-1]) {
      int Small = *At;
      *At = *Middle;
      *Middle++ = Small;
    }
  quicksort(Begin, Middle - 1);
  quicksort(Middle, End);
}

static long sortAndFold(int Seed) {
  int Values[40];
  for (int &Value : Values)
    Value = Seed = (Seed * 75 + 74) % 65537;
  quicksort(Values, Values + 40);
  return fold(Values, 40);
}

struct Triple {
  long First;
  float Second;
  bool Third;
};
static Triple odd(Triple In, short Depth);
static long even(long Depth, bool Flag) {
  if (!Depth)
    return Flag;
  Triple Own = {Depth, 0.5F, Flag};
  Triple Out = odd(Own, short(Depth - 1));
  return Out.First + long(2 * Out.Second) + Out.Third + Own.First;
}
static Triple odd(Triple In, short Depth) {
  for (int Turn = 0; Turn < 2 && Depth; ++Turn)
    In.First = In.First * 3 + even((Depth - 1) / (Turn + 1), !In.Third);
  return In;
}
static long mutual(int Id) {
  return even(Id % 12, Id % 5) + odd({}, short(Id % 7)).First;
}

/// Each call's variable is a node of a list that the last one walks.
struct Node {
  const Node *Up;
  alignas(32) unsigned Value;
};
static unsigned chain(const Node *Up, unsigned Depth) {
  Node Own = {Up, Depth};
  if (Depth)
    return chain(&Own, Depth - 1) * 7 + Own.Value;
  unsigned Sum = 0;
  for (const Node *At = &Own; At; At = At->Up)
    Sum = Sum * 3 + At->Value + reinterpret_cast<size_t>(At) % alignof(Node);
  return Sum;
}
static long deep(int Id) { return chain(nullptr, 100 * Id); }

/// One frame is larger than a chunk of the stack.
static long wide(int Depth) {
  volatile int Cells[3000];
  Cells[2999 - Depth] = Depth;
  return Depth ? wide(Depth - 1) + wide(Depth / 2) + Cells[2999 - Depth] : 1;
}

struct Shape {
  virtual int area(int Scale) const { return Scale; }
};
struct Group : Shape {
  Group(const Shape *Left, const Shape *Right) : Left(Left), Right(Right) {}
  int area(int Scale) const override {
    return Left->area(Scale + 1) * 2 + Right->area(Scale);
  }
  const Shape *Left, *Right;
};
static long shapes(int Scale) {
  Shape Leaf;
  Group Low(&Leaf, &Leaf), Top(&Low, Scale % 2 ? &Leaf : &Low);
  return Top.area(Scale);
}

static long throughPointer(int Depth) {
  long (*volatile Next)(int) = Depth % 3 ? throughPointer : shapes;
  return Depth ? Next(Depth - 1) * 2 + Depth : 0;
}

/// Shifts the cells by one at each level, after a detour of each thread's own.
static int rotate(int *Cells, int Depth, bool Meets) {
  int Id = omp_get_thread_num();
  if (!Depth)
    return 0;
  if (!Meets)
    return rotate(Cells, Depth - 1, false) * 2 + 1;
  int Detour = rotate(Cells, Id % 4, false);
  int Next = Cells[(Id + 1) % omp_get_num_threads()];
#pragma omp barrier
  Cells[Id] = Next;
#pragma omp barrier
  return rotate(Cells, Depth - 1, true) + Detour;
}

static int lockAtEachLevel(omp_lock_t *Lock, int *Count, int Depth) {
  omp_set_lock(Lock);
  ++*Count;
  omp_unset_lock(Lock);
  return Depth ? lockAtEachLevel(Lock, Count, Depth - 1) * 2 + 1 : 0;
}

static void waiting(int Depth) {
  int Cells[Threads], Detours[Threads], Count = 0;
  for (int Id = 0; Id < Threads; ++Id)
    Cells[Id] = Id;
#pragma omp target parallel num_threads(Threads) map(Cells, Detours)
  Detours[omp_get_thread_num()] = rotate(Cells, Depth, true);
  for (int Id = 0; Id < Threads; ++Id) {
    EXPECT(Cells[Id], (Id + Depth) % Threads);
    EXPECT(Detours[Id], Depth * ((1L << Id % 4) - 1));
  }

  omp_lock_t Lock;
#pragma omp target map(Count) map(alloc : Lock)
  {
    omp_init_lock(&Lock);
#pragma omp parallel num_threads(Threads)
    lockAtEachLevel(&Lock, &Count, Depth);
  }
  EXPECT(Count, Threads * (Depth + 1L));
}

int main(int Count, char **) {
  expectAsOnHost<sortAndFold>(Threads, __LINE__);
  expectAsOnHost<mutual>(Threads, __LINE__);
  expectAsOnHost<throughPointer>(Threads, __LINE__);
  expectAsOnHost<wide>(4, __LINE__);
  expectAsOnHost<deep>(Threads, __LINE__);
  waiting(2 + Count);
  return finish();
}
