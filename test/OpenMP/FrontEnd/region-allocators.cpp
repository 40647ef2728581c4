// An allocator of uses_allocators has its traits.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} %{without}region-allocators -DFEW -S -emit-llvm \
// RUN:   --offload-device-only %s -o %t.ll && not grep init_allocator %t.ll

#include "../Mapping/Inputs/Expect.h"

#include <cstdint>

int main() {
  omp_allocator_handle_t Small = omp_null_allocator;
  const omp_alloctrait_t Traits[] = {{omp_atk_alignment, 512},
                                     {omp_atk_pool_size, 1 << 16},
                                     {omp_atk_fallback, omp_atv_null_fb}};
  int Wrong = 0;
#pragma omp target uses_allocators(Small(Traits)) map(Wrong)
#pragma omp parallel num_threads(3) reduction(+ : Wrong)
  {
    void *Memory = omp_alloc(8, Small);
    Wrong += !Memory || uintptr_t(Memory) % 512 || omp_alloc(1 << 17, Small);
    omp_free(Memory, Small);
  }
  EXPECT(Wrong == 0);

#ifndef FEW
#pragma omp target uses_allocators(Small(Traits)) map(Wrong)
  {
    Wrong += omp_alloc(1 << 17, Small) != nullptr;
#pragma omp task
    omp_free([=] { return omp_alloc(8, Small); }(), Small);
  }
#pragma omp target teams distribute parallel for uses_allocators(              \
        Small(Traits)) reduction(+ : Wrong)
  for (int I = 0; I < 8; ++I)
    Wrong += omp_alloc(1 << 17, Small) != nullptr;
  EXPECT(Wrong == 0 && Small == omp_null_allocator);
#endif
}
