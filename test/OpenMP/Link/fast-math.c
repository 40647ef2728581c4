// The driver may relax its mathematics only if all of the program allows that.
//
// RUN: %{clang} -O2 -ffast-math -c %s -o %t.o
// RUN: %{cc} %t.o -lm -o %t && %{run} %t
// RUN: %{clang} %t.o -lm -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis %t.0.spv | FileCheck %s
// CHECK: OpModuleProcessed "-cl-fast-relaxed-math"
//
// RUN: %{clang} -O2 -DPRECISE %s %t.o -lm -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis %t.0.spv | not grep OpModuleProcessed

#include <math.h>
#include <omp.h>

#ifdef PRECISE
float precise(float X) {
#pragma omp target map(X)
  X = expf(X);
  return X;
}
#else
int main(int Count, char **Words) {
  float X = (float)Count;
#pragma omp target map(X)
  X = omp_is_initial_device() ? 0 : expf(X) / 2;
  return fabsf(X - 1.3591F) > 0.001F;
}
#endif
