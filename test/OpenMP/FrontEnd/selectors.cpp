// A context selector that clang cannot decide is refused.
//
// RUN: not %{clang++} -c -DREGION %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
// RUN: %{clang++} %{without}selectors -c -DREGION %s -o %t.o
//
// That holds if the file's only device construct is a variant that clang drops.
// RUN: not %{clang++} -c -DVARIANT %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VARIANT --implicit-check-not=error:
//
// A file without device constructs is left to clang.
// RUN: %{clang++} -c %s -o %t.o

// clang-format off
void work();
void faster();

// CHECK: selectors.cpp:[[#@LINE+1]]:43: error: {{.*}} 'target_device' {{.*}} 'if' statement
#pragma omp declare variant(faster) match(target_device={kind(gpu)})
void slower();

void choose(int Size, int Device) {
  // CHECK: selectors.cpp:[[#@LINE+1]]:48: error: {{.*}} not an integer constant; {{.*}} 'if' statement
#pragma omp metadirective when(user={condition(Size > 9)}: parallel) default(single)
  work();
  // CHECK: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} 'target_device'
#pragma omp metadirective when(device={kind(any)}, target_device={kind(any)}: parallel)
  work();
  // CHECK: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} not an integer constant
  [[omp::directive(metadirective when(user={condition(Device)}: parallel))]]
  work();
#ifdef VARIANT
  // VARIANT: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} not an integer constant
#pragma omp metadirective when(user={condition(Size)}: target) default(parallel)
  work();
  // VARIANT: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} 'target_device'
#pragma omp metadirective when(target_device={device_num(Device)}: target)
  work();
#endif
}

template <int Size> void chooseEarly() {
  // CHECK: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} 'if constexpr'
#pragma omp metadirective when(user={condition(Size > 9)}: parallel) default(single)
  work();
}

extern int Level;
// CHECK: selectors.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} not an integer constant
#pragma omp begin declare variant match(user={condition(Level > 1)})
void tuned();
#pragma omp end declare variant

// clang decides the following rightly.
#pragma omp declare variant(faster) match(user={condition(Size > 9)})
template <int Size> void sized();

void accept(int Cell) {
  constexpr int Size = 10;
  sized<Size>();
#pragma omp metadirective when(user={condition(Size > 9)}: parallel if(Cell)) default(single)
  work();
#ifdef REGION
#pragma omp target map(Cell)
#pragma omp metadirective when(device={kind(nohost)}: masked) default(masked)
  ++Cell;
#endif
}
// clang-format on
