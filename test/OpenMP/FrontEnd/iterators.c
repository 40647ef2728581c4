// A clause with an iterator applies to each of its values.
//
// RUN: %{cc} -O2 -fopenmp-version=52 %s -o %t && %{run} %t
// RUN: %{run} --fails --check=ABSENT %t absent
// RUN: %{clang} %{without}iterators -fopenmp-version=52 %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

// Before OpenMP 5.2, which clang-tidy does not ask for, map has no iterator.
#if _OPENMP >= 202111
struct Row {
  int Length, *Cells;
};
#pragma omp declare mapper(struct Row R) map(R, R.Cells[ : R.Length])

static void onRegions(int Count) {
  int Cells[4][6] = {0}, *Rows[4], Other[4][2] = {0};
  for (int I = 0; I < 4; ++I)
    Rows[I] = Cells[I];
#pragma omp target map(iterator(I = 0 : Count), tofrom : Rows[I][1 : I + 1])
  for (int I = 0; I < Count; ++I)
    Rows[I][I + 1] = I + 1;
  EXPECT(Cells[0][1] == 1 && Cells[3][4] == 4 && Rows[3] == Cells[3]);
  EXPECT(!isPresent(&Cells[3][1]));

  // Only the listed parts of an array are copied.
#pragma omp target map(iterator(I = 0 : Count : 2), from : Other[I][ : ])      \
    map(iterator(I = 0 : Count), to : Rows[I][ : 6]) nowait
  for (int I = 0; I < 3; ++I)
    Other[I][0] = Other[I][1] = Rows[I][I + 1]++;
#pragma omp taskwait
  EXPECT(Other[0][1] == 1 && Other[1][1] == 0 && Other[2][0] == 3);
  EXPECT(Cells[0][1] == 1);

  // The struct's pointers get room beside the member that is mapped.
  struct {
    int Count, *Rows[2];
  } Table = {2, {Cells[0], Cells[1]}};
#pragma omp target map(to : Table.Count)                                       \
    map(iterator(I = 0 : 2), tofrom : Table.Rows[I][ : 1])
  Table.Rows[Table.Count - 1][0] = 6;
  EXPECT(Cells[1][0] == 6);

  struct Row All[3] = {{6, Cells[0]}, {0, 0}, {6, Cells[2]}};
#pragma omp parallel num_threads(1)
#pragma omp target data map(iterator(I = 0 : 3 : 2), tofrom : All[I])
  {
#pragma omp target
    All[0].Cells[5] = All[2].Cells[5] = 8;
    EXPECT(Cells[2][5] == 0 && !isPresent(Cells[1]));
#pragma omp target update from(iterator(I = 0 : 1) : Cells[I][5 : 1])          \
    to(Cells[2][0 : 1])
    EXPECT(Cells[0][5] == 8 && Cells[2][5] == 0);
  }
  EXPECT(Cells[2][5] == 8 && !isPresent(All));
}

int main(int Argc, char **Words) {
  int One = Argc > 0;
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
  onRegions(Count);
  if (Argc > 1) {
    // ABSENT: 'Rows[I][:6][]' {{.*}} is not on the device
#pragma omp target enter data map(iterator(I = 0 : 1), present,                \
                                      to : Rows[I][ : 6])
  }
}
#endif
