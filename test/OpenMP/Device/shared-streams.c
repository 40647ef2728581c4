// The streams work under unified shared memory too.
// REQUIRES: system_memory
// RUN: %{clang} -O2 %s -o %t && %{run} --check=CHECK %t

#include <stdio.h>

#pragma omp requires unified_shared_memory

int main(void) {
#pragma omp target
  {
    putchar('>');
    fputs("both streams\n", stderr);
    // CHECK: >both streams
  }
}
