// Mathematics, atomics and reductions in double, which not every device has.
// REQUIRES: fp64
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} %t.O2

#include "Inputs/Mathematics.h"

static void updates() {
  // A float would lose the ones.
  constexpr long Large = 1L << 40;
  double Reduced = Large, Added = Large, Product = 1;
  _Complex double Wide = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(40) \
    reduction(+ : Reduced) map(Added, Product, Wide)
  for (int I = 0; I < 500; ++I) {
    Reduced += 1;
#pragma omp atomic
    Added += 1;
#pragma omp atomic
    Product *= I < 10 ? 2 : 1;
#pragma omp atomic
    Wide += 1;
  }
  EXPECT(long(Reduced) - Large, 500);
  EXPECT(long(Added) - Large, 500);
  EXPECT(long(Product), 1024);
  EXPECT(long(__real__ Wide), 500);
}

int main() {
  mathematics<double>();
  updates();
  return finish();
}
