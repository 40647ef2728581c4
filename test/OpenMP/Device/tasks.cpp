// Tasks, their data, their reductions and their loops.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} %t.O2

#include "Inputs/Check.h"

namespace {

int fibonacci(int N) {
  if (N < 2)
    return N;
  int A, B;
#pragma omp task shared(A)
  A = fibonacci(N - 1);
#pragma omp task shared(B) if (N % 2)
  B = fibonacci(N - 2);
#pragma omp taskwait
  return A + B;
}

/// Counts its living copies.
struct Counted {
  explicit Counted(int *Alive) : Alive(Alive) { ++*Alive; }
  Counted(const Counted &Other) : Counted(Other.Alive) {}
  Counted &operator=(const Counted &) = delete;
  ~Counted() { --*Alive; }
  int *Alive;
};

void tasks(int Ten) {
  int Got[8] = {};
#pragma omp target parallel num_threads(8) map(Got)
#pragma omp single
  {
    Got[0] = fibonacci(Ten);
    int Value = 0;
#pragma omp task depend(out : Value) shared(Value)
    Value = 4;
#pragma omp task depend(in : Value) shared(Value) untied
    {
      Got[1] = Value;
#pragma omp taskyield
      Got[1] += Value;
    }
#pragma omp task final(Ten)
#pragma omp task
    Got[2] = omp_in_final() + omp_in_explicit_task();
#pragma omp task
    omp_set_dynamic(1);
#pragma omp taskwait
    Got[3] = omp_in_final() + omp_in_explicit_task() + omp_get_dynamic();
    {
      Counted Original(&Got[4]);
#pragma omp task firstprivate(Original)
      Got[5] = *Original.Alive;
#pragma omp taskwait
    }
#pragma omp taskgroup task_reduction(+ : Value)
    for (int I = 0; I < Ten; ++I) {
#pragma omp task in_reduction(+ : Value)
      Value += I;
    }
    Got[6] = Value;
  }
#pragma omp target thread_limit(8) map(Got)
  {
    int Own = 1;
#pragma omp task firstprivate(Own) shared(Got)
    {
#pragma omp parallel
#pragma omp atomic
      ++Own;
      Got[7] = Own;
    }
  }
  const int Expected[] = {55, 8, 2, 0, 0, 2, 49, 9};
  for (int I = 0; I < 8; ++I)
    EXPECT(Got[I], Expected[I]);
}

void loops(int Count) {
  int Sum = 0, Last = -1, ByNumber = 0, BySize = 0;
#pragma omp target map(Sum, Last, ByNumber, BySize)
  {
    bool First = true;
#pragma omp taskloop reduction(+ : Sum) lastprivate(Last) num_tasks(3)
    for (int I = Count; I > 0; I -= 2) {
      Sum += I;
      Last = I;
    }
#pragma omp taskloop firstprivate(First) shared(ByNumber) num_tasks(7)
    for (int I = 0; I < Count; ++I) {
      ByNumber += First;
      First = false;
    }
#pragma omp taskloop firstprivate(First) shared(BySize) grainsize(30)
    for (int I = 0; I < Count; ++I) {
      BySize += First;
      First = false;
    }
  }
  EXPECT(Sum, Count ? 2550 : 0);
  if (Count)
    EXPECT(Last, 2);
  EXPECT(ByNumber, Count ? 7 : 0);
  EXPECT(BySize, Count ? 3 : 0);
}

} // namespace

int main() {
  tasks(10);
  loops(100);
  loops(0);
  return finish();
}
