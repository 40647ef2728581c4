// Regions that are built one by one share variables, objects and functions.
// RUN: %{c++} %s -o %t
// RUN: %{run} LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE=1K %t
#include <cstdio>
#include <utility>

#pragma omp begin declare target
struct Base {
  virtual int get() const = 0;
};
template <int N> struct Derived : Base {
  int get() const override { return N; }
};
template <int... N> void fill(Base **All, std::integer_sequence<int, N...>) {
  ((All[N] = new Derived<N>), ...);
}

int next() {
  static int Count = 0;
  return ++Count;
}
int twice(int Value) { return 2 * Value; }

struct Tracked {
  Tracked() { Value = 5; }
  ~Tracked() {
#ifdef __SPIRV__
    printf("destroyed at %d\n", Value);
#endif
  }
  int Value;
} Object;
Base *Objects[10];
int (*Function)(int);
#pragma omp end declare target

int main(int Count, char **) {
#pragma omp target
  {
    fill(Objects, std::make_integer_sequence<int, 10>());
    Function = twice;
    Object.Value += next();
  }
  int Result = 0;
  // There are enough calls and classes for the calls to share one switch.
#pragma omp target map(from : Result)
  Result = Objects[Count]->get() + Objects[Count + 2]->get() +
           Objects[Count + 4]->get() + Objects[Count + 6]->get() +
           Objects[Count + 8]->get() + Function(100) + 1000 * next();
  int Value = 0;
#pragma omp target map(from : Value)
  Value = Object.Value;
  // CHECK: 2225 6
  printf("%d %d\n", Result, Value);
  fflush(stdout);
  // CHECK: destroyed at 6
}
