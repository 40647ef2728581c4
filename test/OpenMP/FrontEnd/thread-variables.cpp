// Device code that uses a thread-local variable is refused. Code beside it runs.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: not %{clang++} -DUSE %s -o %t 2>&1 | FileCheck %s
// RUN: %{clang++} %{without}thread-variables -DUSE -S -emit-llvm --offload-device-only %s -o - \
// RUN:   | grep -q "thread_local global"

inline int countCalls() {
  static thread_local int Calls;
  // CHECK-DAG: thread-variables.cpp:[[#@LINE+1]]: in 'countCalls()': 'countCalls()::Calls' is thread-local {{.*}} declare a local variable
  return ++Calls;
}

extern thread_local int Elsewhere;
template <class T> T readElsewhere() {
  // CHECK-DAG: thread-variables.cpp:[[#@LINE+1]]: in {{.*}} 'Elsewhere' is thread-local
  return Elsewhere;
}

__thread int Cells[4];
struct Writer {
  // CHECK-DAG: thread-variables.cpp:[[#@LINE+1]]: in {{.*}} 'Cells' is thread-local
  explicit Writer(int Index) { Cells[Index] = 1; }
};

int Seed;
#pragma omp threadprivate(Seed)
// CHECK-DAG: thread-variables.cpp:[[#@LINE+1]]: in 'advance()': 'Seed' is thread-local or threadprivate
inline int advance() { return ++Seed; }

inline int twice(int Value, bool Counts) {
  return Counts ? countCalls() : 2 * Value;
}

int main(int One, char **) {
  int Sum = countCalls() + advance();
#pragma omp target parallel for reduction(+ : Sum)
  for (int I = 0; I < 4; ++I) {
    Sum += twice(I, /*Counts=*/false);
#ifdef USE
    Writer Unused(One);
    Sum += countCalls() + readElsewhere<int>() + advance();
#endif
  }
  return Sum != 14 * One;
}
