// The host's pointer to an `indirect` function works on the device.
// RUN: %{host-cc} %s -o %t.host && %t.host
// RUN: %{cc} %s -o %t && %{run} %t

#include "Inputs/Expect.h"

#pragma omp begin declare target indirect
int twice(int X) { return 2 * X; }
int square(int X) { return X * X; }
#pragma omp end declare target

int main(void) {
  expectOnDevice();
  int (*Functions[])(int) = {twice, square, twice}, X = 3;
#pragma omp target map(X) map(to : Functions)
  for (int I = 0; I < 3; ++I)
    X = Functions[I](X);
  EXPECT(X == 72);
}
