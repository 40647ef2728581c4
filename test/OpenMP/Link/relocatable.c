// The result of a relocatable link links like any object. Its device code may
// use, and be used by, that of other objects.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-cc -fopenmp -DLIBRARY -c %s -o library.o
// RUN: offload-cc -fopenmp -r library.o -o partial.o
// RUN: offload-cc -fopenmp -c %s -o main.o
// RUN: offload-cc -fopenmp main.o partial.o -o app && ./app
//
// The last link may have no device code of its own.
// RUN: offload-cc -fopenmp -r main.o partial.o -o whole.o
// RUN: offload-cc -fopenmp whole.o -o app && ./app

#include "../Mapping/Inputs/Expect.h"

int twice(int X);

#pragma omp begin declare target
extern int Factor, Offset;
#pragma omp end declare target

#ifdef LIBRARY
#pragma omp begin declare target
int Factor = 1;
#pragma omp end declare target

int twice(int X) {
  Factor = 2;
#pragma omp target update to(Factor)
  Factor = 0;
#pragma omp target map(X)
  X = X * Factor + Offset;
  return X;
}
#else
#pragma omp begin declare target
int Offset = 1;
#pragma omp end declare target

int main(void) {
  expectOnDevice();
  EXPECT(twice(3) == 7);
  int Seen = 0;
#pragma omp target map(Seen)
  Seen = Factor;
  EXPECT(Seen == 2);
}
#endif
