// A clause with an iterator applies to each of its values.
//
// RUN: %{cc} -O2 -fopenmp-version=52 %s -o %t && %{run} %t
// RUN: %{clang} %{without}iterators -fopenmp-version=52 %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

// Before OpenMP 5.2, which clang-tidy does not ask for, map has no iterator.
#if _OPENMP >= 202111
int main(int One, char **Words) {
  int Cells[4][6] = {0}, *Rows[4], Count = 4 * One;
  for (int I = 0; I < 4; ++I)
    Rows[I] = Cells[I];
#pragma omp target enter data map(to : Rows)
#pragma omp target enter data map(iterator(I = 0 : Count), to : Rows[I][ : 6])
  EXPECT(isPresent(Cells[0]) && isPresent(Cells[3]));
#pragma omp target
  for (int I = 0; I < 24; ++I)
    Rows[I / 6][I % 6] = 1;

#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target update from(                                                \
        iterator(I = 1 : Count : 2, J = 0 : 2) : Rows[I][J : 2 : 3]) nowait
  }
#pragma omp target update from(iterator(I = 2 : One) : Rows[I][ : 6])
  for (int I = 0; I < 24; ++I)
    EXPECT(Cells[I / 6][I % 6] == (I / 6 % 2 == 1 && I % 3 != 2));

#pragma omp target exit data map(iterator(I = 0 : Count), from : Rows[I][ : 6])
  EXPECT(!isPresent(Cells[3]) && Cells[2][5] == 1);
}
#endif
