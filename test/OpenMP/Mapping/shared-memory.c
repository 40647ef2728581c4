// REQUIRES: system_memory
// RUN: %{host-cc} %s -o %t.host && %t.host
// RUN: %{cc} %s -o %t && %{run} %t

// In strict mode the device cannot use the host's memory.
// RUN: not %t 2>&1 | FileCheck %s
// CHECK: OMP_TARGET_OFFLOAD is mandatory, but no device suits the program
// CHECK-NEXT: requires unified_shared_memory, but this device cannot use

#pragma omp requires unified_shared_memory

#include "Inputs/Expect.h"

#include <stdlib.h>

int Declared = 1, Linked = 2;
#pragma omp declare target to(Declared) link(Linked)

int main(void) {
  expectOnDevice();
  int Value = 3, Mapped = 0, *P = &Value, **Indirect = &P;
  EXPECT(omp_target_is_accessible(&Value, 4, omp_get_default_device()));
  Declared = 10;
#pragma omp target map(to : Mapped)
  Mapped = **Indirect += Declared + Linked++;
  EXPECT(Value == 15 && Mapped == 15 && Linked == 3);

  // `close` still makes a copy, whose pointers lead to the host.
  struct {
    int Own, *Far;
  } S = {1, &Value};
#pragma omp target map(close, to : S) map(S.Far[0 : 1])
  *S.Far = ++S.Own;
  EXPECT(S.Own == 1 && Value == 2);

  // The host may use what is allocated for the device, and by it.
  int *Block = omp_target_alloc(sizeof(int), omp_get_default_device()), *Own;
  *Block = 6;
#pragma omp target is_device_ptr(Block) map(from : Own)
  *(Own = malloc(sizeof(int))) = ++*Block;
  EXPECT(*Block == 7 && *Own == 7);
  omp_target_free(Block, omp_get_default_device());
}
