// The first kernel runs while dlopen holds the dynamic linker's lock.
// REQUIRES: intel-driver
// RUN: %{clang} -O2 -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: clang-22 %s -o %t
// RUN: env OMP_TARGET_OFFLOAD=mandatory offload-run --simulate b580 -- %t %t.so

#include <dlfcn.h>

#ifdef LIBRARY
int Answer;

__attribute__((constructor)) static void compute(void) {
#pragma omp target map(from : Answer)
  Answer = 42;
}
#else
int main(int Count, char **Words) {
  return *(int *)dlsym(dlopen(Words[Count - 1], RTLD_NOW), "Answer") != 42;
}
#endif
