// What clang would get wrong, and no mend can put right.
//
// RUN: not %{clang++} -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not %{clang++} -fopenmp-version=52 -c -DMAPPER %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MAPPER
// RUN: not %{clang++} -c -DCOUNTER %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNTER --implicit-check-not=error:
// RUN: not %{clang++} -c -DALIGNMENT %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALIGN --implicit-check-not=error:

#if defined(ALIGNMENT)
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
#elif defined(MAPPER)
struct Table {
  int *Rows[3];
};
// MAPPER: refusals.cpp:[[#@LINE+1]]:{{.*}} no loop for an iterator in a mapper
#pragma omp declare mapper(Table T) map(iterator(I = 0 : 3), to : T.Rows[I][0])
#elif defined(COUNTER)
int countCells(int *Cells) {
  int I;
  [&] {
  // COUNTER: refusals.cpp:[[#@LINE+1]]:1: error: {{.*}} name it in 'lastprivate'
#pragma omp target parallel loop
    for (I = 0; I < 9; ++I)
      Cells[I] = 2;
  }();
  return I;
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
