// The heap, OpenMP's allocators, and dynamic group memory.
// RUN: %{cc} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{cc} -O2 %s -o %t.O2 && %{run} %t.O2

#include "Inputs/Check.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/// Together these take several times the heap, so freed memory must return.
static void heap(void) {
  int Wrong = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(32) \
    reduction(+ : Wrong)
  for (int I = 0; I < 6000; ++I) {
    size_t Size = 1 + I * 7919 % 100000;
    char *Block = malloc(Size), *Small = calloc(I % 50 + 1, 1);
    Block[0] = Block[Size - 1] = (char)I;
    Wrong += Small[I % 50] != 0;
    Small[I % 50] = 7;
    char *Grown = realloc(Small, 300);
    Wrong += Block[0] != (char)I || Block[Size - 1] != (char)I ||
             Grown[I % 50] != 7 || (uintptr_t)Block % 16;
    free(Block);
    free(Grown);
  }
  EXPECT(Wrong, 0);

  // No two blocks of any size or alignment overlap.
#pragma omp target map(Wrong)
  {
    char *Blocks[300];
    for (int I = 0; I < 300; ++I) {
      Blocks[I] = aligned_alloc(1 << I % 9, I);
      Wrong += (uintptr_t)Blocks[I] % (1 << I % 9) != 0;
      memset(Blocks[I], I, I);
    }
    for (int I = 0; I < 300; ++I) {
      for (int J = 0; J < I; ++J)
        Wrong += Blocks[I][J] != (char)I;
      free(Blocks[I]);
    }
  }
  EXPECT(Wrong, 0);
}

static void allocators(void) {
  int Right[7] = {0};
#pragma omp target map(Right)
  {
    omp_alloctrait_t Traits[] = {{omp_atk_alignment, 256},
                                 {omp_atk_pool_size, 1000},
                                 {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t Pool =
        omp_init_allocator(omp_default_mem_space, 3, Traits);
    int *First = omp_calloc(150, sizeof(int), Pool);
    Right[0] = (uintptr_t)First % 256 == 0 && First[149] == 0;
    Right[1] = !omp_alloc(600, Pool);
    First[149] = 5;
    First = omp_realloc(First, 4000, omp_default_mem_alloc, Pool);
    Right[2] = First[149] == 5;
    omp_set_default_allocator(Pool);
    void *Second = omp_alloc(600, omp_null_allocator);
    Right[3] = Second && (uintptr_t)Second % 256 == 0;
    Right[4] = omp_get_default_allocator() == Pool;
    omp_free(First, omp_null_allocator);
    omp_free(Second, Pool);
    omp_destroy_allocator(Pool);
  }

  int Own = 3;
#pragma omp target parallel num_threads(8) firstprivate(Own) map(Right)        \
    allocate(omp_high_bw_mem_alloc : Own)                                      \
    uses_allocators(omp_high_bw_mem_alloc)
#pragma omp atomic
  Right[5] += ++Own == 4 && omp_get_thread_num() == 7;

#pragma omp target teams num_teams(1) thread_limit(16) map(Right)              \
    ompx_dyn_cgroup_mem(16 * sizeof(int))
#pragma omp parallel
  {
    int *Shared = llvm_omp_target_dynamic_shared_alloc();
    Shared[omp_get_thread_num()] = omp_get_thread_num();
#pragma omp barrier
#pragma omp masked
    Right[6] = Shared[15] == 15;
  }
  for (int I = 0; I < 7; ++I)
    EXPECT(Right[I] ? -1 : I, -1);
}

int main(void) {
  heap();
  allocators();
  return finish();
}
