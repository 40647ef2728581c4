// What clang would get wrong, and no mend can put right.
//
// RUN: not %{clang++} -c -DHOST %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
// RUN: not %{clang++} -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not %{clang++} -fopenmp-version=52 -c -DITERATOR %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE
// RUN: not %{clang++} -c -DTWICE %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not %{clang++} -c -DCOUNTER %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNTER --implicit-check-not=error:
// RUN: not %{clang++} -c -DLATER %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LATER
// RUN: not %{clang++} -c -DLINK %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LINK
// RUN: not %{clang++} -c -DALIGNMENT %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALIGN --implicit-check-not=error:
// RUN: not %{clang++} -c -DNEST %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NEST --implicit-check-not=error:

#if defined(ITERATOR)
void clear(int **Rows) {
  // ONE: refusals.cpp:[[#@LINE+1]]:{{.*}} one value of its iterator only; give it a
#pragma omp target map(iterator(I = 0 : 4), from : Rows[I][ : 1])
  Rows[3][0] = 0;
}
#elif defined(ALIGNMENT)
#include <omp.h>
#pragma omp requires dynamic_allocators
void align(omp_uintptr_t Bytes) {
#pragma omp target
  {
    omp_alloctrait_t Varying[] = {{omp_atk_alignment, Bytes}};
    omp_alloctrait_t Large[] = {{omp_atk_alignment, 8192}};
    omp_alloctrait_t Small[] = {{omp_atk_alignment, 64}};
    auto ByVarying = omp_init_allocator(omp_default_mem_space, 1, Varying);
    auto ByLarge = omp_init_allocator(omp_default_mem_space, 1, Large);
    auto BySmall = omp_init_allocator(omp_default_mem_space, 1, Small);
    // ALIGN: refusals.cpp:[[#@LINE+1]]:9: error: {{.*}} constant of at most 4096
    int First;
    // ALIGN: refusals.cpp:[[#@LINE+1]]:9: error: {{.*}} from omp_alloc
    int Second, Third;
#pragma omp allocate(First) allocator(ByVarying)
#pragma omp allocate(Second) allocator(ByLarge)
#pragma omp allocate(Third) allocator(BySmall)

    omp_alloctrait_t Later[1];
    Later[0].key = omp_atk_alignment;
    Later[0].value = 128;
    auto ByLater = omp_init_allocator(omp_default_mem_space, 1, Later);
    // ALIGN: refusals.cpp:[[#@LINE+1]]:9: error: {{.*}} in the initializer
    int Fourth;
#pragma omp allocate(Fourth) allocator(ByLater)
  }
}
#elif defined(NEST)
static int countPairs(int Count) {
  // NEST: refusals.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: {{.*}} not rectangular; compute
#pragma omp parallel for collapse(2) linear(Count)
  for (int I = 0; I < 9; ++I)
    for (int J = 0; J < I; ++J)
      ++Count;
  return Count;
}
void count(int Count) {
#pragma omp target map(Count)
  Count = countPairs(Count);
  // NEST: refusals.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: {{.*}} not rectangular; compute this variable
#pragma omp target parallel for collapse(2) linear(Count)
  for (int I = 0; I < 9; ++I)
    for (int J = 0; J < I; ++J)
      ++Count;
}
#elif defined(TWICE)
void walkTwice(int *Next) {
  for (int Pass = 0; Pass < 2; ++Pass) {
    // TWICE: refusals.cpp:[[#@LINE+1]]:{{.*}} cannot return to the host
#pragma omp target parallel for linear(Next)
    for (int I = 0; I < 9; ++I)
      *Next++ = I;
  }
}
#elif defined(COUNTER)
int countCells(int *Cells) {
  int I;
#pragma omp target teams loop
  for (I = 0; I < 9; ++I)
    Cells[I] = 0;
#pragma omp target teams loop lastprivate(I)
  for (I = 0; I < 9; ++I)
    Cells[I] = 1;
  Cells[0] = I;
  // COUNTER: refusals.cpp:[[#@LINE+1]]:1: error: {{.*}} add 'lastprivate(I)'
#pragma omp target parallel loop
  for (I = 0; I < 9; ++I)
    Cells[I] = 2;
  return I;
}
#elif defined(LATER)
int countLater(int *Cells) {
  int I;
  // LATER: refusals.cpp:[[#@LINE+1]]:1: error: {{.*}} add 'lastprivate(I)'
#pragma omp target simd nowait
  for (I = 0; I < 9; ++I)
    Cells[I] = 0;
#pragma omp taskwait
  return I;
}
#elif defined(LINK)
int Linked;
#pragma omp declare target link(Linked)
void setLinked() {
  // LINK: refusals.cpp:[[#@LINE+1]]:{{.*}} a 'link' variable
#pragma omp target teams distribute parallel for lastprivate(Linked)
  for (int I = 0; I < 9; ++I)
    Linked = I;
}
#elif defined(HOST)
int *walk(int *Next) {
  // CHECK: refusals.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: {{.*}} cannot return to the host; use an integer index
#pragma omp target parallel for linear(Next)
  for (int I = 0; I < 9; ++I)
    *Next++ = I;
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
