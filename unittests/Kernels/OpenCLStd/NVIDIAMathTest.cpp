//===- NVIDIAMathTest.cpp - The GPU's mathematics, on the host ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These tests run the source of driver/cuda/math without a GPU. They stand in
// for its approximate instructions, with errors as large as PTX allows.
//
//===----------------------------------------------------------------------===//

#include "Rows.h"
#include "Special.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace math = zep::cuda::math;

/// Moves \p Exact up or down by \p Ulp, and rounds it. Powers of two stay.
static float disturb(double Exact, double Ulp) {
  int Exponent = 0;
  if (!math::isOrdinary(Exact) || std::abs(std::frexp(Exact, &Exponent)) == 0.5)
    return float(Exact);
  bool IsUp = math::toBits(float(Exact)) & 1;
  return float(Exact + std::ldexp(IsUp ? Ulp : -Ulp, Exponent - 24));
}

template <typename T> static T flush(T X) {
  return std::fpclassify(X) == FP_SUBNORMAL ? std::copysign(T(0), X) : X;
}

static double keepUpperHalf(double X) {
  return math::fromBits<double>(math::toBits(flush(X)) >> 32 << 32);
}

float math::approximate::exp2(float X) {
  return disturb(std::exp2(double(X)), 1.5);
}
float math::approximate::exp2Flushing(float X) { return flush(exp2(X)); }
float math::approximate::log2(float X) { return std::log2(X) + 0x1p-22F; }
float math::approximate::reciprocal(float X) {
  return flush(disturb(1.0 / flush(X), 0.5));
}
double math::approximate::reciprocal(double X) {
  return keepUpperHalf(1 / keepUpperHalf(X));
}
float math::approximate::divide(float X, float Y) {
  return disturb(double(X) / Y, 1.5);
}

namespace zep::test {
namespace {

/// Returns the usual inputs, and then arguments at which this library changes
/// its method, overflows or underflows.
std::vector<Column> makeMathInputs(Type T, size_t Operands) {
  std::vector<Column> Inputs = makeInputs(std::vector(Operands, T));
  auto Add = [&](Real X) {
    for (Real Signed : {X, -X}) {
      Inputs[0].Lanes.push_back(T.encode(Signed));
      // This exponent takes a power to near the ends of the range.
      if (Operands == 2)
        Inputs[1].Lanes.push_back(
            T.encode(Signed / X * T.maxExponent() / std::log2(X)));
    }
  };
  for (int Step = 1; Step < 256; ++Step) {
    Add(Step / 96.0L);
    Add(Step * std::numbers::pi_v<Real> / 2);
    Add(std::ldexp(Step / 100.0L, Step / 5));
    for (Real Scale : {1.0L, std::log(2.0L), std::log10(2.0L)})
      Add((T.maxExponent() - 4 + Step * T.precision() / 224.0L) * Scale);
  }
  // Of all doubles, this one is nearest to a multiple of Pi / 2.
  Add(std::ldexp(6381956970095103.0L, 797));
  return Inputs;
}

template <typename T, typename... Ts>
void checkOnHost(const char *Name, T (*Function)(T, Ts...)) {
  SCOPED_TRACE(Name);
  Type Of = sizeof(T) == sizeof(float) ? F32 : F64;
  Case C{.Inputs = makeMathInputs(Of, 1 + sizeof...(Ts)), .Result = {Of}};
  for (size_t I = 0; I < C.Inputs[0].Lanes.size(); ++I)
    C.Result.Lanes.push_back(math::toBits(
        Function(math::fromBits<T>(C.Inputs[0].Lanes[I]),
                 math::fromBits<Ts>(C.Inputs.back().Lanes[I])...)));
  verifyFloatResults(Name, Of, C);
}

template <typename T> T computeLogGamma(T X) {
  int Sign = 0;
  T Y = math::lgammaSigned(X, &Sign);
  if (X != std::floor(X) && !std::isnan(X))
    EXPECT_EQ(Sign, std::signbit(std::tgamma(X)) ? -1 : 1) << X;
  return Y;
}

TEST(NVIDIAMath, EachFunctionIsWithinItsBound) {
#define CHECK_1(Name, T)                                                       \
  checkOnHost<T>(#Name, +[](T X) { return math::Name(X); });
#define CHECK_2(Name, T) checkOnHost<T, T>(#Name, math::Name<T>);
#define MATH(Name, Operands)                                                   \
  CHECK_##Operands(Name, float) CHECK_##Operands(Name, double)
#include "MathFunctions.def"
  checkOnHost("lgamma", computeLogGamma<float>);
  checkOnHost("lgamma", computeLogGamma<double>);
}

/// The bounds do not demand these results, but programs rely on them.
template <typename T> void checkExactResults() {
  constexpr T Largest = 2 / std::numeric_limits<T>::epsilon();
  for (int Base = 2; Base < 100; ++Base) {
    EXPECT_EQ(math::cbrt(T(Base * Base * Base)), Base);
    EXPECT_EQ(math::exp2(T(Base)), std::ldexp(T(1), Base));
    EXPECT_EQ(math::log2(std::ldexp(T(1), Base)), Base);
    T Power = 1;
    for (int N = 0; Power < Largest; ++N) {
      EXPECT_EQ(math::pow(T(Base), T(N)), Power) << Base << "^" << N;
      if (Base == 10)
        EXPECT_EQ(math::log10(Power), N);
      Power *= Base;
    }
  }
  EXPECT_EQ(4 * math::atan(T(1)), std::numbers::pi_v<T>);
  EXPECT_EQ(math::acos(T(-1)), std::numbers::pi_v<T>);
  EXPECT_EQ(math::hypot(T(3), T(4)), 5);
  for (T One : {math::cos(T(0)), math::cosh(T(0)), math::exp(T(0)),
                math::erfc(T(0)), math::erf(Largest), math::tanh(Largest)})
    EXPECT_EQ(One, 1);
}

TEST(NVIDIAMath, WellKnownResultsAreExact) {
  checkExactResults<float>();
  checkExactResults<double>();
}

} // namespace
} // namespace zep::test
