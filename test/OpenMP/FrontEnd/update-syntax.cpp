// An update may name an array twice, and sections of a shaped pointer.
//
// RUN: %{c++} -O2 -Wall -Werror %s -o %t && %{run} %t
// RUN: not %{clang++} %{without}update-syntax -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-DAG: error: OpenMP array shaping operation is not allowed here
// CHECK-DAG: error: multiple array elements associated with the same variable

#include "../Mapping/Inputs/Expect.h"

// clang-tidy does not load the plugin.
#ifndef __clang_analyzer__
static short Cells[24];

// Checks which cells came from the device, and clears them.
static void expectCells(const char *Wanted) {
  for (int I = 0; I < 24; ++I) {
    EXPECT(Cells[I] == (Wanted[I] == 'x'));
    Cells[I] = 0;
  }
}

// clang-format off
template <class T> static void fetchBorders(T *Flat, int Rows, int Columns) {
#pragma omp target update from((([Rows][Columns])Flat)[0:Rows][0], \
                               (([Rows][Columns])Flat)[1:2][Columns - 1])
}

int main(int One, char **) {
  for (short &Cell : Cells)
    Cell = 1;
#pragma omp target enter data map(to : Cells)
  expectCells("xxxxxxxxxxxxxxxxxxxxxxxx");

  fetchBorders(Cells, 4 * One, 6 * One);
  expectCells("x.....x....xx....xx.....");

#pragma omp target update if(One), from(present : Cells[0:3:2], Cells[20:2]) \
    from(Cells[9]) to(Cells[23]) nowait
#pragma omp taskwait
  expectCells("x.x.x....x..........xx..");

#pragma omp target update from(Cells[22:2], Cells[0]) device(omp_get_default_device())
  expectCells("x.....................x.");

  // The type of an array gives the length of its first dimension too.
  auto &Matrix = reinterpret_cast<short (&)[4][6]>(Cells);
#pragma omp target update from(Matrix[:][1])
  expectCells(".x.....x.....x.....x....");
#pragma omp target update from(Matrix[2:][1:2], Cells[:2])
  expectCells("xx...........xx....xx...");
#pragma omp target update from(Matrix[2][3:])
  expectCells("...............xxx......");
#pragma omp target update from(Matrix[3:])
  expectCells("..................xxxxx.");

  // The other clauses are evaluated once, and not for each item.
  int Tests = 0, Choices = 0;
#pragma omp target update from(Cells[0:2], Cells[8:2:2]) if(target update : ++Tests) \
    device(device_num : omp_get_default_device() + Choices++)
  expectCells("xx......x.x.............");
#pragma omp target update from(Cells[0:2], Cells[8]) if(One ? Tests > 1 : true) device(Choices++)
  expectCells("........................");
  EXPECT(Tests == 1 && Choices == 1);
}
#endif
