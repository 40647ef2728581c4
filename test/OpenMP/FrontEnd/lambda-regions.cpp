// Each instance of a generic lambda runs its own region. A region in a lambda
// outside of functions is refused.
//
// RUN: %{c++} -O2 -g -MD -MF %t.d %s -o %t && %{run} %t
// RUN: not grep '#' %t.d
// RUN: not %{clang++} -c -DOUTSIDE %s -o %t.o 2>&1 | FileCheck %s
//
// Without the mend clang crashes. Its crash handler sometimes hangs, but never
// runs for a signal that is blocked.
// RUN: not env --block-signal=SEGV,BUS,ILL %{clang++} %{without}lambda-regions \
// RUN:   -fno-crash-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | grep 'clang frontend command failed due to signal'

#include "../Mapping/Inputs/Expect.h"

#ifdef OUTSIDE
template <class T> struct Holder {
  static inline T Member = [] {
    T Value = 0;
    // CHECK: regions.cpp:[[#@LINE+1]]:1: error: {{.*}} outside of functions
#pragma omp target map(Value)
    ++Value;
    return Value;
  }();
};
int read() { return Holder<int>::Member; }
#endif

template <class T> static T half(T Value) { return Value / 2; }

// Instantiates the lambda only at the end of the file.
template <class Fn> static long callLater(Fn Body) { return Body(9L); }

inline auto makeHalver() {
  return [](auto Value) {
#pragma omp target map(Value)
    Value = omp_is_initial_device() ? 0 : half(Value);
    return Value;
  };
}

struct Filled {
  explicit Filled(int Step) {
    auto Fill = [&](auto *Cells, int Count) {
      int Last = 0;
#pragma omp target teams distribute parallel for map(Cells[ : Count])          \
    lastprivate(Last)
      for (int I = 0; I < Count; ++I)
        Cells[I] = Last = I * Step;
      return Last;
    };
    EXPECT(Fill(Bytes, 4) == 3 * Step && Fill(Reals, 3) == 2 * Step);
  }

  char Bytes[4];
  float Reals[3];
};

int main(int One, char **) {
  auto Halve = makeHalver();
  EXPECT(Halve(5.0F) == 2.5F && Halve(5) == 2 && callLater(Halve) == 4);

  Filled Both(2 * One);
  EXPECT(Both.Bytes[3] == 6 && Both.Reals[2] == 4);

  auto Apply = [](auto Body) {
    int Result = 0;
    [&] {
#pragma omp target map(from : Result) nowait
      Result = Body();
#pragma omp taskwait
    }();
    return Result;
  };
  EXPECT(Apply([] { return 1; }) == 1 && Apply([One] { return 2 * One; }) == 2);
}
