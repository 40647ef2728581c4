// A region that needs double does not keep the others off a device without it.
//
// RUN: %{cc} -O2 %s -o %t && %{run} --also=a770 %t
//
// DEFINE: %{a770} = env ZE_PORTABLE_PROFILE=a770 OMP_TARGET_OFFLOAD=default
// RUN: %{a770} %t free 2>&1 | FileCheck %s --check-prefixes=FREE,WHY
// RUN: not %{a770} OMP_TARGET_OFFLOAD=mandatory %t free 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WHY
//
// The host must not work on stale data.
// RUN: not %{a770} %t mapped 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: not %{a770} %t variable 2>&1 | FileCheck %s --check-prefix=VARIABLE
// RUN: not %{a770} %t static 2>&1 | FileCheck %s --check-prefix=STATIC
// RUN: not %{a770} %t heap 2>&1 | FileCheck %s --check-prefix=WHY
//
// If all regions need it, the host keeps the data and runs them all.
// RUN: %{cc} -O2 -DALL %s -o %t.all
// RUN: %{a770} %t.all mapped 2>&1 | FileCheck %s --check-prefixes=ALL,WHY
// ALL: target regions run on the host
//
// RUN: %{clang} -O2 --offload-arch=dg2 %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NATIVE

#include <omp.h>
#include <stdlib.h>

#pragma omp declare target
float Scale = 1;
static int next(void) {
  static int Last;
  return ++Last;
}
#pragma omp end declare target

static double precise(double X) {
  // FREE: some-doubles.c:[[@LINE+3]]:{{.*}} runs on the host
  // WHY: the region at line [[@LINE+2]] in precise needs double, which the device lacks
  // NATIVE-DAG: 'dg2' leaves out the target region at line [[@LINE+1]] of 'precise'
#pragma omp target map(X)
  X = X * X + 0.5;
  return X;
}

static double scaled(double X) {
  // VARIABLE: line [[@LINE+1]] in scaled needs double{{.*}} 'declare target' variables
#pragma omp target map(X)
  X = X * Scale + 0.1;
  return X;
}

static double counted(double X) {
  // STATIC: line [[@LINE+1]] in counted needs double{{.*}} static or
#pragma omp target map(X)
  X = X * next() + 0.1;
  return X;
}

int main(int Count, char **Words) {
  float Y = 3;
#ifndef ALL
  int Allocates = Count > 1 && Words[1][0] == 'h';
#pragma omp target map(Y)
  Y += Scale++ * omp_is_initial_device() + next() - 1 +
       (Allocates && !malloc(4));
#endif
  if (Count == 1)
    return Y != 3;
  if (Words[1][0] == 'v')
    return scaled(Y) < 6;
  if (Words[1][0] == 's')
    return counted(Y) < 6;
  double Z = 0;
#pragma omp target data map(Y) if (Words[1][0] == 'm')
  Z = precise(Y);
  return Z != 9.5;
}
