// Types that depend on the host's CPU have the same layout on the device.
//
// RUN: %{cc} -O2 -msse4.2 %s -o %t && %{run} %t
// RUN: %{clang} -march=sapphirerapids -c %s -o %t.o
// RUN: not %{clang} %{without}host-macros -msse4.2 -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: 'Data' has another layout on the device than on the host

#include <immintrin.h>

struct Three {
  char Bytes[3];
};

struct Tuned {
#ifdef __SSE4_2__
  _Alignas(32) double Lanes[4];
#else
  double Lanes[2];
#endif
  char Biggest[__BIGGEST_ALIGNMENT__];
  _Atomic struct Three Padded;
  char Last;
  long double Long;
  __int128 Wide;
  int End;
};

int main(void) {
  struct Tuned Data[2] = {{.End = 1}, {.Last = 2, .End = 3}};
  int Sum = 0;
#pragma omp target map(Sum)
  Sum = Data[0].End + 10 * Data[1].Last + 100 * Data[1].End;
  return Sum != 321 || _mm_cvtsi128_si32(_mm_set1_epi32(Sum)) != 321;
}
