// A scalar that is a reference or a member keeps its value as a firstprivate
// variable, also where several threads may see the copy.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} -g %s -o %t.debug && %t.debug
// RUN: %{clang++} %{without}copied-references %s -o %t.unmended
// RUN: not %t.unmended

#include "../Mapping/Inputs/Expect.h"

template <class T> static T identity(const T &Value) { return Value; }

template <class T> struct Holder {
  void check(T &Reference) {
    const T Wanted = Member;
    T Got[5] = {};
#pragma omp target firstprivate(Member)
    Got[0] = Member, Member = T();
#pragma omp target teams num_teams(1) firstprivate(Member)
    Got[1] = Member;
#pragma omp target firstprivate(Reference)
    Got[2] = identity(Reference);
#pragma omp target firstprivate(Member)
    {
      Got[3] = Member;
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
      Got[4] = Member;
    }
    for (T One : Got)
      EXPECT(One == Wanted);
    EXPECT(Member == Wanted);
  }
  T Member;
};

template <class T> static void check(T Value) { Holder<T>{Value}.check(Value); }

/// The reference is firstprivate without a clause.
static int passOn(const int &Count) {
  int Got = 0;
#pragma omp target map(Got)
  Got = identity(Count);
  return Got;
}

int main() {
  int Unmapped = 0;
  check<char>(3);
  check(4);
  check(5L);
  check(6.5F);
  check(&Unmapped);
  EXPECT(passOn(7) == 7);
}
