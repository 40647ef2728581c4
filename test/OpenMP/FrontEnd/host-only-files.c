// A file without device constructs compiles as it does with plain clang.
//
// RUN: %{clang} -mavx2 -Werror -pedantic-errors -c %s -o %t.o
// RUN: offload-cc -fopenmp -mavx2 -fsyntax-only %s
// RUN: offload-cc -fopenmp -mavx2 -E %s -o %t.i
// RUN: not %{clang} -c %s -o %t.o 2>&1 | grep 'error: no AVX2'
// RUN: not %{clang} %{without}host-only-files -mavx2 -c %s -o %t.o
//
// A construct that only the device sees still counts.
// RUN: printf '#ifdef GPU\n#pragma omp declare target\nint f(void) { return 1; }\n' > %t.c
// RUN: printf '#pragma omp end declare target\n#endif\n' >> %t.c
// RUN: %{clang} -Xarch_device -DGPU -S -emit-llvm --offload-device-only %t.c -o - \
// RUN:   | grep 'define.* @f('

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if !defined(__AVX2__) && !defined(__clang_analyzer__)
#error no AVX2
#endif
#if !__has_builtin(__builtin_ia32_pause) || !defined(__PIC__)
#error this is not the host
#endif

int sum(int Count) {
  int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  return Sum;
}
