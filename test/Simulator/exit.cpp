// Intel's compiler is gone when the older exit handlers run, so nothing may be
// built then.
// REQUIRES: intel-driver
// RUN: %{clang} -O2 %s -o %t -lstdc++
// RUN: env OMP_TARGET_OFFLOAD=mandatory LIBOFFLOAD_LEVEL_ZERO_CACHE=off \
// RUN:   LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE=1K \
// RUN:   offload-run --simulate b580 -- sh -c '%t; echo $?; %t late; echo $?' \
// RUN:   2>&1 | FileCheck %s

#include <cstdio>
#include <cstdlib>
#include <utility>

#pragma omp begin declare target
struct Tracked {
  ~Tracked() {
#ifdef __SPIRV__
    printf("destroyed at %d\n", Value);
#endif
  }
  int Value = 4;
} Object;
#pragma omp end declare target

template <int N> static void add() {
#pragma omp target
  Object.Value += N;
}

// With this many regions, no batch that is built earlier has the late ones.
template <int... N> static void addEach(std::integer_sequence<int, N...>) {
  (add<N>(), ...);
}

int main(int Argc, char **) {
  // A region that has run before still runs at exit, and so do the destructors.
  // CHECK: destroyed at 6
  // CHECK-NEXT: {{^0$}}
  std::atexit(add<1>);

  // CHECK-NEXT: fatal error: {{.*}}the driver's compiler has shut down
  // CHECK-NEXT: {{^1$}}
  if (Argc > 1)
    std::atexit([] { addEach(std::make_integer_sequence<int, 24>()); });
  add<1>();
}
