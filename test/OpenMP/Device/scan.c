// A scan in a parallel loop. clang's code for it computes with double.
// REQUIRES: fp64
// RUN: %{cc} -O2 %s -lm -o %t && %{run} %t

#include "Inputs/Check.h"

int main(int One, char **Words) {
  int Sums[40], Total = 0;
#pragma omp target map(Sums, Total)
#pragma omp parallel for reduction(inscan, + : Total) num_threads(4)
  for (int I = 0; I < 40 * One; ++I) {
    Total += I;
#pragma omp scan inclusive(Total)
    Sums[I] = Total;
  }
  for (int I = 0; I < 40; ++I)
    EXPECT(Sums[I], I * (I + 1) / 2);
  EXPECT(Total, 780);
  return finish();
}
