// A region in a lambda that would crash clang is refused.
//
// RUN: not %{clang++} -c -DGENERIC %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %{clang++} -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not %{clang++} %{without}lambda-regions -fno-crash-diagnostics -c -DGENERIC %s \
// RUN:   -o %t.o 2>&1 | grep 'Stack dump'

#ifdef GENERIC
int generic() {
  auto Increment = [](auto Value) {
  // CHECK: regions.cpp:[[#@LINE+1]]:1: error: {{.*}} into a function template
#pragma omp target map(Value)
    ++Value;
    return Value;
  };
  return Increment(1);
}
#else
struct Holder {
  static inline int Member = [] {
    int Value = 0;
    // OUTSIDE: regions.cpp:[[#@LINE+1]]:1: error: {{.*}} outside of functions
#pragma omp target map(Value)
    ++Value;
    return Value;
  }();
};
#endif
