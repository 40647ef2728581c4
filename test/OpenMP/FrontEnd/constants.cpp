// Device code may use constants that are not `declare target`.
//
// RUN: %{c++} -std=c++20 -O2 %s -o %t && %{run} %t
// RUN: not %{clang++} -std=c++20 %{without}constants %s -o %t 2>&1 | FileCheck %s
// CHECK: undefined device symbol 'Steps'
//
// A variable that may change, or that gets its value at run time, is not copied.
// RUN: not %{clang++} -std=c++20 -DVARYING %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VARYING
// VARYING-DAG: undefined device symbol 'Counted'
// VARYING-DAG: undefined device symbol 'Computed'

#include "../Mapping/Inputs/Expect.h"

// clang-tidy reads this file as C++17, which has no <numbers>.
#if __cplusplus >= 202002L
#include <algorithm>
#include <array>
#include <numbers>

struct Limits {
  static constexpr int Most = 7;
  static const short Least[2];
};
const short Limits::Least[2] = {-1, -2};
template <int N> constexpr int Powers[3] = {1, N, N *N};
static const float Table[100] = {1, 2, 3};
constexpr std::array<int, 3> Steps{3, 5, 7};
static const float *const Rows[2] = {Table, Table + 1};
const char *const Names[] = {"zero", "one"};
extern const int Later[2];

#ifdef VARYING
const struct {
  mutable int Calls;
} Counted = {};
const int Computed[2] = {rand(), rand()};
#endif

static float work(int I) {
#ifdef VARYING
  I += Counted.Calls + Computed[I];
#endif
  return std::min(I, Limits::Most) + Limits().Least[I] + Powers<3>[I + 1] +
         Rows[I][I] + Names[I][0] + Later[I] +
         std::max(std::numbers::pi_v<float>, float(I));
}

const int Later[2] = {10, 20};

int main(int One, char **) {
  float Got = 0;
  // The region gets `Table` from the host, and work() has the device's copy.
#pragma omp target map(from : Got)
  Got = work(One) + Steps[One] + Table[One];
  EXPECT(int(Got) == 1 - 2 + 9 + 3 + 'o' + 20 + 3 + 5 + 2);
}
#endif
