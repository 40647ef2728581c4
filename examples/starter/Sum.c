//===- Sum.c - Offload a loop with OpenMP ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include <omp.h>
#include <stdio.h>

int main(void) {
  int Sum = 0, OnHost = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum, OnHost)
  for (int I = 1; I <= 1000; ++I) {
    Sum += I;
    OnHost += omp_is_initial_device();
  }
  printf("%d, from %s\n", Sum, OnHost ? "the host" : "a device");
  return Sum != 500500 || OnHost;
}
