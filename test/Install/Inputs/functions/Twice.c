#include <omp.h>

int twice(int X) {
#pragma omp target map(tofrom : X)
  X = omp_is_initial_device() ? 0 : 2 * X;
  return X;
}
