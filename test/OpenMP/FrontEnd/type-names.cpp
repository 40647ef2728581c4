// The host launches the kernel for the lambda or local class that it was given.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} %{without}type-names %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

template <class F> static int onDevice(F Function) {
  int Result;
#pragma omp target map(from : Result)
  Result = Function();
  return Result;
}

template <class F> static int onHost(F Function) { return Function(); }

static auto Global = [] { return 7; };

static struct {
  int operator()() const { return 8; }
} Unnamed;

static void lambdas() {
#ifndef __SPIRV__
  EXPECT(onHost([] { return 9; }) == 9);
#endif
  auto First = [] { return 1; };
  auto Second = [] { return 2; };
  EXPECT(onHost(Second) == 2);
  EXPECT(onDevice(First) == 1 && onDevice(Second) == 2);
  EXPECT(onDevice(Global) == 7 && onDevice(Unnamed) == 8);
}

static void classes() {
  struct {
    int operator()() const { return 3; }
  } First;
  struct {
    int operator()() const { return 4; }
  } Second;
  EXPECT(Second() == 4);
  EXPECT(onDevice(First) == 3 && onDevice(Second) == 4);
  {
    struct Same {
      int operator()() const { return 5; }
    };
    EXPECT(Same()() == 5);
  }
  struct Same {
    int operator()() const { return 6; }
  };
  EXPECT(onDevice(Same()) == 6);
}

int main() {
  lambdas();
  classes();
}
