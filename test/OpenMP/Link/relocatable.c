// The result of a relocatable link has its own image, and links like any object.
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

#ifdef LIBRARY
#pragma omp begin declare target
int Factor = 1;
#pragma omp end declare target

int twice(int X) {
  Factor = 2;
#pragma omp target update to(Factor)
  Factor = 0;
#pragma omp target map(X)
  X *= Factor;
  return X;
}
#else
int main(void) {
  expectOnDevice();
  EXPECT(twice(3) == 6);
}
#endif
