// After a nest that is not rectangular, all is as after the serial loops.
//
// RUN: %{c++} -O2 -Wno-pass-failed %s -o %t && %{run} %t
// RUN: %{clang++} %{without}loop-nests %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TRY(Directive, Nest)                                                   \
  {                                                                            \
    int I = -1, J = -1, K = -1, Last = -1, Count = 0;                          \
    Nest Last = 100 * I + J, ++Count;                                          \
    const int WantI = I, WantJ = J, WantK = K, Want = Last, All = Count;       \
    I = J = Last = -1, Count = 0;                                              \
    PRAGMA(omp Directive lastprivate(I, J, Last) reduction(+ : Count))         \
    Nest Last = 100 * I + J, ++Count;                                          \
    EXPECT(I == WantI && J == WantJ && K == WantK);                            \
    EXPECT(Last == Want && Count == All);                                      \
  }
#define TRY_LINEAR(Directive, Nest)                                            \
  {                                                                            \
    int I, J, K = 0, Next = 5, Wrong = 0, Count = 0, Wanted[2000];             \
    Nest Wanted[Count++] = 10000 * K + 100 * I + J;                            \
    PRAGMA(omp Directive linear(Next : 2) reduction(+ : Wrong))                \
    Nest Wrong += Wanted[(Next - 5) / 2] != 10000 * K + 100 * I + J,           \
        Next += 2;                                                             \
    EXPECT(Wrong == 0 && Next == 5 + 2 * Count);                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
int main(int One, char **) {
  int N = 37 * One;
  TRY(target parallel for collapse(2),
      for (I = 0; I < 10; ++I) for (J = I; J < 12; ++J))
  TRY(target teams distribute parallel for collapse(2),
      for (I = 0; I < N; ++I) for (J = I + 1; J < N; ++J))
  TRY(target teams distribute parallel for simd collapse(2),
      for (I = 0; I < 20; I += 3) for (J = 0; J < 40 - 2 * I; ++J))
  TRY(target teams distribute collapse(2),
      for (I = N; I > 0; --I) for (J = 2 * I; J >= 5; --J))
  TRY(target simd collapse(2),
      for (I = 0; I < 9; ++I) for (J = I; J < 5; ++J))
  TRY(target parallel for collapse(3) schedule(dynamic) lastprivate(K),
      for (I = 0; I < N; ++I) for (J = I; J < 30; ++J) for (K = J; K < 20; ++K))
  TRY(parallel for collapse(2),
      for (I = 0; I < N; ++I) for (J = I + 1; J < N; ++J))
  TRY_LINEAR(target parallel for collapse(2),
      for (I = 0; I < N; ++I) for (J = I + 1; J < N; ++J))
  TRY_LINEAR(target simd collapse(2),
      for (I = 0; I < 20; I += 3) for (J = 0; J < 30 - 2 * I; ++J))
  TRY_LINEAR(target parallel for collapse(3) schedule(dynamic),
      for (I = 0; I < 9; ++I) for (J = I; J < 12; ++J) for (K = 0; K < 3; ++K))

  int I = -1, J = -1, Cells[10][12];
#pragma omp target parallel loop collapse(2) lastprivate(I, J)
  for (I = 0; I < 10; ++I)
    for (J = I; J < 12; ++J)
      Cells[I][J] = 1;
  EXPECT(I == 10 && J == 12);
}
