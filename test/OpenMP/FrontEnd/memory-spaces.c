// The host makes an allocator for omp_default_mem_space, whatever its libomp.
//
// RUN: %{clang} %s -o %t && %t
// RUN: %{clang} %{without}memory-spaces -O1 -S -emit-llvm --offload-host-only %s -o - \
// RUN:   | grep 'call.*@omp_init_allocator(i64 noundef 99'

#include <omp.h>
#include <stdint.h>

int main(void) {
  omp_alloctrait_t Aligned = {omp_atk_alignment, 4096};
  omp_allocator_handle_t Allocator =
      omp_init_allocator(omp_default_mem_space, 1, &Aligned);
  volatile uintptr_t Address = (uintptr_t)omp_alloc(8, Allocator);
  return !Address || Address % 4096;
}
