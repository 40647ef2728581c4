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
// The device never looks into this one, so it may differ.
struct Log {
  Real Level;
};
struct Branch {
  Real Length;
};
struct Tree {
  struct Log *Log;
  struct Branch *Branches;
  struct Leaf *Leaves;
  struct OnlyOnHost *Opaque;
};

Real Table[4];
#pragma omp declare target(Table)

static int measure(struct Tree *Tree) { return Tree->Branches[1].Length > 0; }

void regions(Real *Values, struct Tree Tree, int A, int B) {
  // CHECK: layouts.c:[[#@LINE+1]]:1: error: 'Values' has another layout on the device
#pragma omp target
  Values[0] = Tree.Log ? Tree.Leaves->Value : measure(&Tree);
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
// CHECK: error: 'Branch' has another layout
// CHECK: error: 'Leaf' has another layout
