// A team's arrays are in group memory if the device has room, and else on the
// heap. Every device has room for 40 KiB, some for 100 KiB, and none for 300.
// RUN: %{cc} -O2 %s -o %t && %{run} %t all
// RUN: %{run} LIBOMPTARGET_STACK_SIZE=1K %t

#include "Inputs/Check.h"

#include <stdint.h>

enum { Teams = 3, Threads = 40 };

#define OMP(...) _Pragma(#__VA_ARGS__)

// A kernel whose Start is omp_set_dynamic keeps its workers.
// clang-format off
#define CHECK_ARRAYS(KiB, Start)                                               \
  do {                                                                         \
    enum { Size = (KiB) * 256, Step = 37 };                                    \
    int Wrong = 0;                                                             \
    OMP(omp target teams num_teams(Teams) thread_limit(Threads) map(Wrong))    \
    {                                                                          \
      int Small[Threads], Team = omp_get_team_num();                           \
      _Alignas(64) int Large[Size];                                            \
      Start;                                                                   \
      OMP(omp parallel for)                                                    \
      for (int I = Size - 1; I >= 0; I -= Step)                                \
        Large[I] = I + Team;                                                   \
      OMP(omp parallel)                                                        \
      Small[omp_get_thread_num()] =                                            \
          Large[Size - 1 - Step * (Threads - omp_get_thread_num())];           \
      if (Small[Threads - 1] != Size - 1 - Step + Team ||                      \
          Large[Size - 1] != Size - 1 + Team || (uintptr_t)Large % 64)         \
        Wrong = 1;                                                             \
    }                                                                          \
    EXPECT(Wrong, 0);                                                          \
  } while (0)
// clang-format on

int main(int Count, char **Words) {
  CHECK_ARRAYS(20, );
  CHECK_ARRAYS(40, );
  CHECK_ARRAYS(40, omp_set_dynamic(0));
  if (Count > 1) {
    CHECK_ARRAYS(100, );
    CHECK_ARRAYS(255, omp_set_dynamic(0));
    CHECK_ARRAYS(300, );
  }
  return finish();
}
