// The standard library's vocabulary types and algorithms give the host's results.
// RUN: %{clang++} -std=c++20 -O1 %s -o %t && %{run} --also=a770 %t

#include "Inputs/Transcript.h"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <numbers>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>

// The linter reads this folder as C++17.
#if __cplusplus >= 202002L
static void compute(Transcript *Log, int One) {
  std::array<int, 12> Values;
  std::iota(Values.begin(), Values.end(), One);
  std::minstd_rand Engine(One + 4711);
  std::shuffle(Values.begin(), Values.end(), Engine);
  std::span Middle = std::span(Values).subspan(One, 9);
  std::stable_sort(Middle.begin(), Middle.end());
  std::inclusive_scan(Middle.begin(), Middle.end(), Middle.begin());
  for (int Each : Values)
    SAME(Each);
  SAME(std::gcd(Values.at(One), 12) + std::popcount(unsigned(Values[5])));
  SAME(std::bitset<100>(Values[7]).flip(70 + One).count());

  std::optional<std::string_view> Name;
  if (One)
    Name = "level zero";
  SAME(Name.value_or("").find("zero", One));
  SAME(std::hash<std::string_view>()(Name.value_or("").substr(One)));
  SAME(std::wstring_view(&L"wide"[One]).find(L"de"));
  std::variant<int, float> Either = One;
  if (Values[0] > 0)
    Either = std::numbers::pi_v<float>;
  CLOSE(std::visit([](auto X) { return float(X); }, Either));
  SAME(std::tuple(One, 2) < std::tuple(1, Values[3]));

  // These need no double, though the library computes in long double.
  CLOSE(std::normal_distribution<float>()(Engine));
  SAME(std::nexttoward(float(One), 1.1L) > 1);
}

int main(int Count, char **) {
  ON_BOTH_SIDES(compute(Log, Count));
  return finish();
}
#endif
