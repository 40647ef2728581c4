#include <omp.h>

#pragma omp begin declare target
int Factor = 3;
static int offset(void) { return omp_is_initial_device(); }
int scale(int X) { return X * Factor + offset(); }
#pragma omp end declare target
