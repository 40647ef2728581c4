// Reductions of values of any size and alignment.
// RUN: %{c++} -O0 %s -o %t.O0 && %{run} %t.O0
// RUN: %{c++} -O2 %s -o %t.O2 && %{run} --also=lock-step %t.O2

#include "Inputs/Check.h"

#include <algorithm>

enum { Count = 60 };

/// The neighbour shows a store past the array's end.
template <typename T, int Size> static void array() {
  T Bins[Size] = {};
  unsigned char Neighbour = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(20) \
    reduction(+ : Bins, Neighbour)
  for (int I = 0; I < Count; ++I) {
    Bins[Size - 1 - I % Size] += 1;
    Neighbour += 1;
  }
  int Wrong = 0;
  for (int I = 0; I < Size; ++I)
    Wrong += int(Bins[Size - 1 - I]) != (Count - I + Size - 1) / Size;
  expect(Wrong, 0, __PRETTY_FUNCTION__, __LINE__);
  EXPECT(Neighbour, Count);
}

struct Pixel {
  unsigned char R = 0, G = 0, B = 0;
};
static Pixel brighter(Pixel X, Pixel Y) {
  return {std::max(X.R, Y.R), std::max(X.G, Y.G), std::max(X.B, Y.B)};
}
#pragma omp declare reduction(brighter:Pixel : omp_out =                       \
                                  brighter(omp_out, omp_in))

struct [[gnu::packed]] Packed {
  char Small = 0;
  long Large = 0;
  short Last = 0;
  void add(const Packed &Other) {
    Small += Other.Small;
    Large += Other.Large;
    Last += Other.Last;
  }
};
#pragma omp declare reduction(+ : Packed : omp_out.add(omp_in))

static void records() {
  Pixel Top;
  Packed Total;
  _Float16 Half = 0;
  bool Any[3] = {};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(20) \
    reduction(brighter : Top) reduction(+ : Total, Half) reduction(|| : Any)
  for (int I = 0; I < Count; ++I) {
    auto Level = static_cast<unsigned char>(I);
    Top = brighter(Top, {Level, Level, Level});
    Total.add({1, 1L << 33, 2});
    Half += 1;
    Any[I % 3] = Any[I % 3] || I == 41;
  }
  EXPECT(Top.R + Top.G + Top.B, 3L * (Count - 1));
  EXPECT(Total.Small + Total.Large + Total.Last, (Count * (3 + (1L << 33))));
  EXPECT(long(Half), Count);
  EXPECT(Any[0] + Any[1] * 2 + Any[2] * 4, 4);
}

/// A team's last sub-group may be partial, and the last team may combine fewer
/// or more records than it has threads.
static void teamSize(int Teams, int Threads) {
  constexpr int Length = 300;
  int Most = 0;
  long Bits = 0, Sum = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(max : Most) reduction(^ : Bits)
  for (int I = 0; I < Length; ++I) {
    Most = std::max(Most, I);
    Bits ^= long(I) * I << 30;
  }
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Sum)
  for (int I = 0; I < Length; ++I)
    Sum += 1L << 31;
  for (int I = 0; I < Length; ++I)
    Bits ^= long(I) * I << 30;
  EXPECT(Most, Length - 1);
  EXPECT(Bits, 0);
  EXPECT(Sum, long(Length) << 31);
}

int main() {
  teamSize(5, 1);
  teamSize(40, 3);
  teamSize(35, 69);
  teamSize(2, 128);
  array<char, 7>();
  array<char, 31>();
  array<short, 3>();
  array<float, 5>();
  // More than a team's scratch memory holds.
  array<short, 2101>();
  records();
  return finish();
}
