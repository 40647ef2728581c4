// Reductions over a length that is known only when the program runs.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: not %{clang} -DTASKS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TASKS

#include "../Device/Inputs/Check.h"

typedef struct {
  int Low, High;
} Range;
#pragma omp declare reduction(                                                 \
        hull:Range : omp_out =                                                 \
            (Range){omp_in.Low < omp_out.Low ? omp_in.Low : omp_out.Low,       \
                        omp_in.High > omp_out.High ? omp_in.High               \
                                                   : omp_out.High})            \
    initializer(omp_priv = {1000, -1000})

static void countInTeam(int *Counts, int Bins) {
#pragma omp for reduction(+ : Counts[ : Bins])
  for (int I = 0; I < 10 * Bins; ++I)
    ++Counts[I % Bins];
}

int main(int One, char **Words) {
  int Bins = 7 * One, Storage[9] = {5, 5, 5, 5, 5, 5, 5, 5, 5}, Total = 1;
  int *Counts = Storage, Largest[Bins];
  for (int I = 0; I < Bins; ++I)
    Largest[I] = I == 1 ? 9999 : 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(16) \
    reduction(+ : Counts[1 : Bins], Total) reduction(max : Largest)
  for (int I = 0; I < 700; ++I) {
    ++Counts[1 + I % Bins];
    ++Total;
    Largest[I % Bins] = I > Largest[I % Bins] ? I : Largest[I % Bins];
  }
  for (int I = 0; I < 9; ++I)
    EXPECT(Counts[I], I % 8 ? 105 : 5);
  EXPECT(Total, 701);
  EXPECT(Largest[1], 9999);
  EXPECT(Largest[6], 699);

  Range Ranges[2] = {{50, 50}, {50, 50}};
#pragma omp target teams distribute num_teams(4)                               \
    reduction(hull : Ranges[ : 2 * One])
  for (int I = 0; I < 100; ++I) {
    Range *Own = &Ranges[I % 2];
    *Own = (Range){I < Own->Low ? I : Own->Low, I > Own->High ? I : Own->High};
  }
  EXPECT(Ranges[0].High, 98);
  EXPECT(Ranges[1].Low, 1);

  // Only some of the team's threads take part.
#pragma omp target map(Storage) thread_limit(16)
#pragma omp parallel num_threads(5 * One)
  {
    countInTeam(Storage, Bins);
    countInTeam(Storage, One - 1);
  }
  EXPECT(Storage[0], 15);
  EXPECT(Storage[7], 105);

#ifdef TASKS
#pragma omp target map(Storage)
  // TASKS: variable-arrays.c:[[@LINE+1]]:{{.*}} a reduction across tasks needs a constant length
#pragma omp taskloop reduction(+ : Storage[ : Bins])
  for (int I = 0; I < 70; ++I)
    ++Storage[I % Bins];
#pragma omp target parallel map(Storage, Total)
  // TASKS: variable-arrays.c:[[@LINE+1]]:{{.*}} a scan needs the combined 'parallel for'
#pragma omp for reduction(inscan, + : Total)
  for (int I = 0; I < 9; ++I) {
    Total += I;
#pragma omp scan inclusive(Total)
    Storage[I] = Total;
  }
#endif
  return finish();
}
