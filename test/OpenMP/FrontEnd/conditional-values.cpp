// A conditional lastprivate variable gets the value of the last iteration that
// assigns it, on each run of the loop and in each team.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=2 %t
// RUN: %{clang++} %{without}conditional-values -DFEW %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

static int findLast(int Below) {
  int Found = -1;
#pragma omp target parallel for lastprivate(conditional : Found) num_threads(3)
  for (int I = 0; I < 100; ++I)
    if (I < Below && I % 7 == 0)
      Found = I;
  return Found;
}

#ifndef FEW
static void teams() {
  char Small[4] = {};
  float Real[4] = {};
#pragma omp target teams distribute num_teams(4) thread_limit(8)
  for (int Team = 0; Team < 4; ++Team) {
    char Byte = -1;
    float Half = -1;
#pragma omp parallel
#pragma omp for lastprivate(conditional : Byte, Half) schedule(dynamic, 3)
    for (int I = 0; I < 100; ++I) {
      if (I <= 10 * Team)
        Byte = char(I);
      if (I == Team || I == 50 - Team)
#pragma omp critical
        Half = I / 2.F;
    }
    Small[Team] = Byte;
    Real[Team] = Half;
  }
  for (int Team = 0; Team < 4; ++Team)
    EXPECT(Small[Team] == 10 * Team && Real[Team] == (50 - Team) / 2.F);
}

static void eachThreadAlone() {
  int Found[16];
#pragma omp target teams distribute parallel for
  for (int K = 0; K < 16; ++K) {
    int Own = -1;
#pragma omp simd lastprivate(conditional : Own)
    for (int I = 0; I < 50; ++I)
      if (I < K)
        Own = I;
    Found[K] = Own;
  }
  for (int K = 0; K < 16; ++K)
    EXPECT(Found[K] == K - 1);
}

struct Searcher {
  long Member = 40;

  void run(bool No) {
    int Section = 0;
#pragma omp target map(Section)
#pragma omp parallel sections lastprivate(conditional : Section) num_threads(3)
    {
      Section = 1;
#pragma omp section
      Section = 2;
#pragma omp section
      if (No)
        Section = 3;
    }
#pragma omp target parallel for firstprivate(Member)                           \
    lastprivate(conditional : Member) num_threads(3)
    for (int I = 0; I < 9; ++I)
      if (I == 4)
        Member += 2;
    EXPECT(Section == 2 && Member == 42);
  }
};
#endif

int main() {
  EXPECT(findLast(90) == 84 && findLast(20) == 14 && findLast(0) == -1);
#ifndef FEW
  teams();
  eachThreadAlone();
  Searcher().run(false);
#endif
}
