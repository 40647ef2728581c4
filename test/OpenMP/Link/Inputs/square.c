#include <omp.h>

int square(int X) {
#pragma omp target map(X)
  X = X * X + omp_is_initial_device();
  return X;
}
