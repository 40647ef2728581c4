// An allocator does not change which threads share a variable.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang} %{without}allocators %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

#include <stdint.h>

#pragma omp declare target
static int keepsItsOwn(int Value) {
  int Local[2] = {Value, Value};
#pragma omp allocate(Local) allocator(omp_pteam_mem_alloc) align(64)
#pragma omp barrier
  return Local[Value % 2] == Value && (uintptr_t)Local % 64 == 0;
}
#pragma omp end declare target

int main(void) {
  int Mine, First = 5, Wrong = 0, Sum = 0;
#pragma omp target parallel num_threads(16) private(Mine) firstprivate(First)  \
    uses_allocators(omp_pteam_mem_alloc, omp_large_cap_mem_alloc)              \
    allocate(omp_pteam_mem_alloc : Mine, Wrong)                                \
    allocate(omp_large_cap_mem_alloc : First) reduction(+ : Wrong)
  {
    Mine = omp_get_thread_num();
    First += Mine;
#pragma omp barrier
    Wrong += Mine != omp_get_thread_num() || First != 5 + Mine;
    Wrong += !keepsItsOwn(Mine);
  }
  EXPECT(Wrong == 0);

#pragma omp target teams num_teams(4) reduction(+ : Sum)                       \
    uses_allocators(omp_pteam_mem_alloc, omp_default_mem_alloc)
  {
    int Tile[8], Team = omp_get_team_num();
#pragma omp allocate(Tile) allocator(omp_pteam_mem_alloc)
#pragma omp allocate(Team) allocator(omp_default_mem_alloc)
#pragma omp parallel for
    for (int I = 0; I < 8; ++I)
      Tile[I] = Team;
    for (int I = 0; I < 8; ++I)
      Sum += Tile[I] == omp_get_team_num();
  }
  EXPECT(Sum == 32);

  omp_allocator_handle_t Aligning;
  const omp_alloctrait_t Traits[] = {{omp_atk_alignment, 256}};
#pragma omp target uses_allocators(Aligning(Traits)) map(Wrong)
#pragma omp parallel num_threads(3) private(Mine) allocate(Aligning : Mine)    \
    reduction(+ : Wrong)
  Wrong += (uintptr_t)&Mine % 256 != 0;
  EXPECT(Wrong == 0);
}
