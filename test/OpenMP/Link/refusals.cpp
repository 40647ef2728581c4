// What the manual says that device code cannot have is refused with its file,
// line and function, also without -g and after inlining.
//
// RUN: not %{clang++} -DLIBRARY %s -o %t 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: not %{clang++} -O2 -DLONG %s -o %t 2>&1 | FileCheck %s --check-prefix=LONG
// RUN: not %{clang++} -g -DASSEMBLY %s -o %t 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
// RUN: not %{clang++} %{without}places -DLONG %s -o %t 2>&1 | FileCheck %s --check-prefix=NOWHERE
// NOWHERE: error: in the target region

#include <stdio.h>

static int refused(int Count) {
#ifdef LIBRARY
  // LIBRARY: error: undefined device symbol 'fopen', used by 'refused(int)' ({{.*}}refusals.cpp:[[@LINE+1]])
  return !fopen("file", "r");
#elif LONG
  // LONG: error: {{.*}}refusals.cpp:[[@LINE+1]]: in 'refused(int)': the device can copy a 'long double', but not compute with it
  return 1000 / (Count + 0.3L);
#else
  // ASSEMBLY: error: {{.*}}refusals.cpp:[[@LINE+1]]: in 'refused(int)': the device has no inline assembly
  asm volatile("pause");
  return Count;
#endif
}

int main(int Count, char **) {
#pragma omp target teams distribute parallel for map(Count)
  for (int I = 0; I < 1; ++I)
    Count = refused(Count);
  return Count;
}
