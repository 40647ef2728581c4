// What clang would get wrong, and no mend can put right.
//
// RUN: not %{clang++} -c -DHOST %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %{clang++} -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not %{clang++} -fopenmp-version=52 -c -DITERATOR %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE

#if defined(ITERATOR)
void clear(int **Rows) {
  // ONE: refusals.cpp:[[#@LINE+1]]:{{.*}} one value of its iterator only; give it a
#pragma omp target map(iterator(I = 0 : 4), from : Rows[I][ : 1])
  Rows[3][0] = 0;
}
#elif defined(HOST)
int *walk(int *Next, int Count) {
  // CHECK: refusals.cpp:[[#@LINE+1]]:{{.*}} cannot return to the host; use an integer index
#pragma omp target parallel for linear(Next)
  for (int I = 0; I < 9; ++I)
    *Next++ = I;
  // CHECK: refusals.cpp:[[#@LINE+1]]:{{.*}} not rectangular; compute this variable
#pragma omp target parallel for collapse(2) linear(Count)
  for (int I = 0; I < 9; ++I)
    for (int J = 0; J < I; ++J)
      ++Count;
  return Next;
}
#else
int find() {
  int Found = 0;
#pragma omp target parallel for lastprivate(conditional : Found)
  for (int I = 0; I < 9; ++I)
#pragma omp task shared(Found)
    // DEVICE: refusals.cpp:[[#@LINE+1]]:{{.*}} assign it in the loop's body
    Found = I;
  return Found;
}
#endif
