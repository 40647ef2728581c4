// A region may take a member of a value that is no variable.
//
// RUN: %{c++} -O2 -Wall -Werror %s -o %t && %{run} %t
// RUN: not %{clang++} %{without}members-of-values -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: expected addressable lvalue in 'map' clause
//
// A clause still may not.
// RUN: not %{clang++} -w -DCLAUSE -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CLAUSE --implicit-check-not=error:

#include "../Mapping/Inputs/Expect.h"

// clang-tidy does not load the plugin.
#ifndef __clang_analyzer__
struct Pair {
  int sum() const { return First + Second; }
  int First, Second;
};
static Pair makePair(int First, int Second) { return {First, Second}; }

int Linked;
#pragma omp declare target link(Linked)

template <class T> struct Holder {
  // Only a call's arguments name `Far` and `Linked`.
  int run() {
    int Got = 0;
#pragma omp target map(from : Got)
    Got = Near + makePair(Linked, Far).sum();
    return Got;
  }
  T Near, Between[100], Far;
};

int main(int One, char **) {
  int Got[3] = {}, Cells[2] = {4, 5};
  Pair A{1, 2}, B{3, 4};
#pragma omp target teams distribute parallel for
  for (int I = 0; I < makePair(3, One).First; ++I)
    Got[I] =
        makePair(I, Cells[1]).Second + (I ? A : B).First + Pair{I, 0}.First;
  EXPECT(Got[0] == 8 && Got[2] == 8 && Got[1] == 7);
  Linked = 100;
  EXPECT((Holder<short>{1, {}, 20}.run() == 121));
#ifdef CLAUSE
  // CLAUSE: values.cpp:[[#@LINE+1]]:{{.*}} error: expected addressable lvalue in 'map'
#pragma omp target map(makePair(1, 2).First)
  Got[0] = 0;
#endif
}
#endif
