// A mistake in a construct ends the program, and names the variable and line.
// RUN: %{host-cc} -gline-tables-only %s -o %t.host
// Two of the mistakes are sections that only the front-end plugin can describe.
// RUN: %{cc} %{without}updates %s -o %t
// DEFINE: %{each} = bash -c 'for N in {1..9}; do "$0" $N; (($? == 1)) || exit 2; done'
// RUN: %{each} %t.host 2>&1 | FileCheck %s
// RUN: %{run} --check=CHECK %{each} %t

// level-zero.cfg keeps names without debug information. Plain clang does not.
// RUN: llvm-readelf -S %t | not grep debug_
// RUN: %{host-cc} %s -o %t.bare
// RUN: not %t.bare 1 2>&1 | FileCheck %s --check-prefix=BARE

#include "Inputs/Expect.h"

int main(int Argc, char **Argv) {
  int A[8] = {0}, *P = A, *Null = NULL;
  long Negative = -Argc, Huge = (long)Argc << 50;
  expectOnDevice();
  switch (Argv[1][0]) {
  case '1':
    // CHECK: omptarget fatal error: 'target' at {{.*}}errors.c:[[@LINE+5]]:1 on
    // CHECK-SAME: 'A' (32 bytes at 0x{{.*}}) has the 'present' modifier, but
    // BARE: 'target' at line [[@LINE+3]] in main on device 0 {{.*}}: 32 bytes
    // BARE-NEXT: Compile with -g or -gline-tables-only

#pragma omp target map(present, to : A)
    A[0] = 1;
    break;
  case '2': {
#pragma omp target enter data map(to : P[0 : 4])
    // CHECK: errors.c:[[@LINE+2]]:1 {{.*}} 'P[2:4]' (16 bytes at {{.*}}) overl
    // CHECK-SAME: 'P[0:4]' {{.*}} already mapped
#pragma omp target enter data map(to : P[2 : 4])
  } break;
  case '3': {
    // CHECK: 'target update' at {{.*}}:[[@LINE+1]]:1 {{.*}} 'A' {{.*}} 'present'
#pragma omp target update to(present : A)
  } break;
  case '4': {
    // CHECK: errors.c:[[@LINE+1]]:1 {{.*}} 'P[0:Negative]' {{.*}} negative length
#pragma omp target enter data map(to : P[0 : Negative])
  } break;
  case '5': {
    // CHECK: errors.c:[[@LINE+1]]:1 {{.*}} 'Null[0:4]' {{.*}} null pointer
#pragma omp target enter data map(to : Null[0 : 4])
  } break;
  case '6': {
    // CHECK: errors.c:[[@LINE+1]]:1 {{.*}} no room for 'P[0:Huge]'
#pragma omp target enter data map(alloc : P[0 : Huge])
  } break;
  case '7': {
    struct {
      int First, Rest[8];
    } S = {0};
    // CHECK: errors.c:[[@LINE+1]]:1 {{.*}} in its struct is not known
#pragma omp target update to(S.First, S.Rest[0 : 4 : 2])
  } break;
  case '8': {
    int M[4][4] = {0};
#pragma omp target enter data map(to : M)
    // CHECK: errors.c:[[@LINE+1]]:1 {{.*}} has both a lower bound and a step
#pragma omp target update to(M[1 : 2 : 2][0 : 2])
  } break;
  default:
    // CHECK: errors.c:[[@LINE+1]]:1: there is no device 17; the program has
#pragma omp target device(17)
    A[0] = 1;
  }
}
