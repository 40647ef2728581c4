// Pointers to locals mix with other pointers.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: not %{clang} %{without}address-spaces %s -o %t 2>&1 | FileCheck %s
// CHECK: clang has generated invalid device code

#include "../Mapping/Inputs/Expect.h"

int main(int One, char **Words) {
  int Chosen = 0, Sum = 0, Same = 0;
#pragma omp target map(Chosen, Sum, Same)
  {
    int Local[8];
    for (int *P = Local; P < Local + 8; ++P)
      *P = One + (P - Local);
    for (int I = 0; I < 8; ++I)
      Sum += Local[I];
    int *OrNull = One ? Local + 5 : 0;
    Chosen = OrNull ? *OrNull : 0;
    Same = (OrNull == &Local[5]) + 2 * (OrNull == &Sum);
  }
  EXPECT(Chosen == 6 && Sum == 36 && Same == 1);
}
