// A construct may use a variable whose deduced type has a variable length.
//
// RUN: %{c++} -O2 -Wno-vla %s -o %t && %{run} %t
// RUN: not %{clang++} %{without}deduced-arrays -fno-crash-diagnostics -w -c %s -o %t.o
// RUN: not %{clang++} -DCAPTURE -w -c %s -o %t.o 2>&1 | FileCheck %s

#include "../Mapping/Inputs/Expect.h"

template <class T> static void fillRows(T *Cells, int Width) {
  auto Rows = (T(*)[Width])Cells;
#pragma omp target teams distribute parallel for map(Rows[0 : 2][0 : Width])
  for (int I = 0; I < Width; ++I)
    Rows[1][I] = sizeof(*Rows) + I;
}

#ifdef CAPTURE
void passRows(int *Cells, int Width) {
  auto Rows = (int (*)[Width])Cells;
  // CHECK: deduced-arrays.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}} write out the type
  [](decltype(Rows) Passed) {
#pragma omp target
    Passed[1][0] = 1;
  }(Rows);
}
#endif

int main(int One, char **) {
  int Cells[24] = {}, *Flat = Cells, Width = 0, Sizes[3] = {};
  fillRows(Cells, 3 * One);
  EXPECT(Cells[2] == 0 && Cells[3] == 12 && Cells[5] == 14);

  // The length is evaluated once, in its place in the initializer.
  auto Rows = (Width = 4 * One, (int (*)[Width++])Flat);
  auto *Planes = (int (*)[2][Width][One + 1]) Flat;
  auto &Row = Rows[2];
  decltype(Rows) Later = Rows + 3;
  Width = 100;
#pragma omp target map(Cells, Sizes) firstprivate(Row)
  {
    Rows[1][2] = 20;
    Planes[0][1][4][1] = 21;
    Later[0][1] = 22;
    Sizes[0] = sizeof(*Rows);
    Sizes[1] = sizeof(*Planes);
    Sizes[2] = sizeof(Row);
  }
  EXPECT(Cells[6] == 20 && Cells[19] == 21 && Cells[13] == 22);
  EXPECT(Sizes[0] == 16 && Sizes[1] == 80 && Sizes[2] == 16);

  // Each of these variables has its first use inside a construct or a lambda.
  auto Outer = (int (*)[2 * One]) Flat;
#pragma omp target teams num_teams(1) map(Cells)
  {
    auto Inner = (int (*)[5 * One]) Cells;
    auto InLambda = (int (*)[7 * One]) Cells;
#pragma omp parallel for
    for (int I = 0; I < 2; ++I) {
      Outer[1][I] = 30;
      Inner[1][I] = 31;
    }
    [&] { InLambda[1][0] = 32; }();
    auto Copied = Inner;
    [Copied] { Copied[2][0] = 33; }();
#ifdef CAPTURE
    // CHECK: deduced-arrays.cpp:[[#@LINE+1]]:6: error: {{.*}} declare the variable before
    [Copy = Inner] { Copy[2][0] = 33; }();
#endif
  }
  EXPECT(Cells[3] == 30 && Cells[6] == 31 && Cells[7] == 32 && Cells[10] == 33);
}
