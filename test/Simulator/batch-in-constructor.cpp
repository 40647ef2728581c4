// A batch of kernels is built while dlopen holds the dynamic linker's lock.
// REQUIRES: intel-driver
// RUN: %{clang} -O1 -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: clang++-22 %s -o %t
// RUN: env OMP_TARGET_OFFLOAD=mandatory LIBOFFLOAD_LEVEL_ZERO_CACHE=off \
// RUN:   LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE=1K NEO_CACHE_PERSISTENT=0 \
// RUN:   offload-run --simulate b580 -- %t %t.so | FileCheck %s
// CHECK: sum 780

#include <cstdio>
#include <dlfcn.h>
#include <utility>

#ifdef LIBRARY
template <int N> static void add(int &Sum) {
#pragma omp target map(Sum)
  Sum += N;
}

template <int... N> static int addEach(std::integer_sequence<int, N...>) {
  int Sum = 0;
  (add<N>(Sum), ...);
  return Sum;
}

// These are enough regions for a batch to be shared among threads.
static struct Starter {
  Starter() noexcept {
    printf("sum %d\n", addEach(std::make_integer_sequence<int, 40>()));
  }
} AtLoad;
#else
int main(int, char **Argv) { return !dlopen(Argv[1], RTLD_NOW); }
#endif
