#include <omp.h>

/// Adds one more if it runs on the host.
int twice(int X) {
#pragma omp target map(X)
  X = 2 * X + omp_is_initial_device();
  return X;
}
