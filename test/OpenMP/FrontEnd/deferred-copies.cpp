// A nowait construct takes its firstprivate variables and the shapes of its
// sections at once, and still runs later.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} %{without}deferred-copies %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

#include <atomic>
#include <cstdint>

struct alignas(128) Wide {
  int Value;
};

static int Out[4], Grid[4][4], Gate;

template <int Step> static void fetchColumn(int Column) {
#pragma omp target update from(Grid[0 : 4 / Step : Step][Column])              \
    nowait depend(in : Gate)
}

int main(int One, char **) {
  for (int I = 0; I < 16; ++I)
    Grid[I / 4][I % 4] = 1;
#pragma omp target enter data map(to : Grid)
  for (int I = 0; I < 16; ++I)
    Grid[I / 4][I % 4] = 0;

  // No construct can start before the host has passed them all.
  std::atomic<bool> Open = false;
#pragma omp target nowait if (false) depend(out : Gate) map(Open)
  while (omp_is_initial_device() && !Open)
    ;
  int Array[2] = {}, Factor = 1000 * One;
  Wide Aligned = {};
  for (int K = 0; K < 4; ++K) {
    Array[1] = K;
    Aligned.Value = 10 * K;
    auto Function = [K, &Factor] { return K * Factor; };
#pragma omp target nowait firstprivate(Array, Aligned, Function)               \
    map(from : Out[K : 1]) depend(in : Gate)
    Out[K] = Array[1] + Aligned.Value + Function() + uintptr_t(&Aligned) % 128;
  }
  for (int Column = 0; Column < 4; Column += 2)
    fetchColumn<2>(Column);
  fetchColumn<1>(3);
  Open = true;
#pragma omp taskwait

  for (int K = 0; K < 4; ++K)
    EXPECT(Out[K] == 1011 * K);
  for (int I = 0; I < 4; ++I)
    for (int J = 0; J < 4; ++J)
      EXPECT(Grid[I][J] == (J == 3 || (I % 2 == 0 && J % 2 == 0)));
}
