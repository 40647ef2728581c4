// The engines and distributions of <random> give the host's values.
// REQUIRES: fp64
// RUN: %{clang++} -O1 %s -o %t && %{run} %t

#include "Inputs/Transcript.h"

#include <random>

/// An engine that is not inlined keeps the test quick to build.
struct Source : std::minstd_rand {
  using std::minstd_rand::minstd_rand;
  [[gnu::noinline]] result_type operator()() {
    return std::minstd_rand::operator()();
  }
};

static void engines(Transcript *Log, unsigned Seed) {
  std::mt19937 Narrow(Seed);
  CLOSE(std::uniform_real_distribution<float>(-1, 1)(Narrow));
  CLOSE(std::uniform_real_distribution<double>(-1, 1)(Narrow));
  std::seed_seq Seeds{Seed, 2U};
  std::mt19937_64 Wide(Seeds);
  SAME(std::uniform_int_distribution<long>(0, 1000003)(Wide));
  CLOSE((std::generate_canonical<double, 53>(Wide)));
  SAME(std::ranlux48(Seed)());
  SAME(std::knuth_b(Seed)());
}

static void distributions(Transcript *Log, unsigned Seed) {
  Source Engine(Seed);
  SAME(std::bernoulli_distribution(0.4)(Engine));
  SAME(std::binomial_distribution<>(200, 0.3)(Engine));
  SAME(std::geometric_distribution<>(0.1)(Engine));
  SAME(std::poisson_distribution<>(30)(Engine));
  SAME(std::discrete_distribution<>({1, 2, 3})(Engine));
  CLOSE(std::normal_distribution<float>(1, 2)(Engine));
  CLOSE(std::gamma_distribution<>(2.5)(Engine));
  CLOSE(std::cauchy_distribution<>()(Engine));
  CLOSE(std::weibull_distribution<>(2, 3)(Engine));
}

int main(int Count, char **) {
  ON_BOTH_SIDES((engines(Log, Count), distributions(Log, Count + 12345)));
  return finish();
}
