// Data that the two passes see differently is refused.
//
// RUN: not %{clang} -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %{clang} %{without}layouts -c %s -o %t.o

#ifdef __SPIRV__
typedef float Real;
#else
typedef double Real;
struct OnlyOnHost {
  int Handle;
};
#endif

struct Leaf {
  Real Value;
};
struct Tree {
  struct Leaf *Leaves;
  struct OnlyOnHost *Opaque;
};

Real Table[4];
#pragma omp declare target(Table)

void regions(Real *Values, struct Tree Tree, int A, int B) {
  // CHECK: layouts.c:[[#@LINE+1]]:1: error: 'Values' has another layout on the device
#pragma omp target
  Values[0] = Tree.Leaves->Value;
  // CHECK: layouts.c:[[#@LINE+1]]:1: error: the host does not pass 'B' to this region
#pragma omp target map(A)
  {
#ifdef __SPIRV__
    A = B;
#else
    A = 0;
#endif
  }
}
// CHECK: error: 'Table' has another layout
// CHECK: error: 'Leaf' has another layout
