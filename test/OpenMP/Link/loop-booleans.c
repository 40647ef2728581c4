// A comparison that both decides a branch and goes around a loop is one that
// Intel's compiler loses, unless the link step widens it.
// RUN: %{cc} -O2 %s -o %t && %{run} %t

#include "../Device/Inputs/Check.h"

#include <stdbool.h>

int main(void) {
  int Values[8] = {1, 2, -1, -2, 3, -3, 4, 5}, Count = 8;
  int Turns[8] = {0}, Positive[8] = {0};
#pragma omp target map(Values, Turns, Positive)
  {
    bool Before = false;
    for (int I = 0; I < Count; ++I) {
      if (Before != (I % 2 == 0))
        Turns[I] = 1;
      Before = Values[I] > 0;
      if (Before)
        Positive[I] = 1;
    }
  }
  for (int I = 0; I < Count; ++I) {
    EXPECT(Turns[I], (I > 0 && Values[I - 1] > 0) != (I % 2 == 0));
    EXPECT(Positive[I], Values[I] > 0);
  }

  // Here the boolean goes around in a pair with the sum.
  int Terms[4] = {3, 1000000000, 1000000000, 1000000000}, Sums[4] = {0};
#pragma omp target map(Terms, Sums)
  {
    int Sum = 0, I = 0;
    if (!__builtin_add_overflow(Terms[0], Count, &Sum))
      do
        Sums[I++] = Sum;
      while (!__builtin_add_overflow(Sum, Terms[I], &Sum));
  }
  EXPECT(Sums[2], 2000000011);
  EXPECT(Sums[3], 0);
  return finish();
}
