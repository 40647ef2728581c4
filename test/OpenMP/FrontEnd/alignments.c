// A local variable keeps its alignment when other threads may use it.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang} %{without}alignments -S -emit-llvm --offload-device-only %s -o - \
// RUN:   | FileCheck %s
// CHECK: align 16 ptr @__kmpc_alloc_shared(i64 12)

#include <stdint.h>

int main(void) {
  uintptr_t Addresses = 0;
#pragma omp target teams num_teams(2) reduction(| : Addresses)
  {
    _Alignas(256) int First[3], Second[3];
#pragma omp parallel for reduction(| : Addresses)
    for (int I = 0; I < 3; ++I)
      Addresses |= (uintptr_t)First | (uintptr_t)Second;
  }
  return Addresses == 0 || Addresses % 256 != 0;
}
