// Device code in several objects, a static library and a shared library.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{clang} -O2 -Werror -fPIC -c %s %S/Inputs/scale.c %S/Inputs/square.c
// RUN: llvm-ar rc libscale.a scale.o
// RUN: %{cc} -Werror -shared square.o -o libsquare.so
// RUN: %{cc} -Werror libraries.o -L. -lscale -lsquare -Wl,-rpath,%t -o app
// RUN: env -i ./app | FileCheck %s
//
// RUN: %{clang} libraries.o scale.o square.o -o app
// RUN: %{run} --check=CHECK ./app
//
// The host has these symbols, and the device does not.
// RUN: clang-22 -c %S/Inputs/scale.c -o host.o
// RUN: not %{clang} libraries.o host.o square.o -o app 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNDEFINED
//
// A member may reach the link several times, but a symbol has one definition.
// RUN: cp libscale.a libcopy.a
// RUN: %{clang} libraries.o square.o -L. -lscale -lcopy -lscale -o app && ./app | FileCheck %s
// RUN: %{clang} libraries.o square.o scale.o libscale.a -o app && ./app | FileCheck %s
// RUN: %{clang} -c %S/Inputs/scale.c -o other.o
// RUN: not %{clang} libraries.o scale.o other.o square.o -o app 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWICE
// TWICE: error: in '{{.*}}scale.c': {{.*}}'Factor': symbol multiply defined

#include <stdio.h>

#pragma omp begin declare target
extern int Factor;
int scale(int X);
static int offset(void) { return Factor * 100; }
#pragma omp end declare target
int square(int X);

int main(void) {
  int X = 2;
  Factor = 5;
#pragma omp target update to(Factor)
  // UNDEFINED-DAG: undefined device symbol 'Factor', used by 'offset'
  // UNDEFINED-DAG: 'scale', used by the target region at line [[@LINE+1]] of
#pragma omp target map(X)
  X = scale(X) + offset();
  printf("%d %d\n", X, square(7));
  // CHECK: 510 49
}
