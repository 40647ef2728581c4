//===- Exponentials.h - Exponential and hyperbolic functions ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_EXPONENTIALS_H
#define ZEP_CUDA_MATH_EXPONENTIALS_H

#include "Constants.h"

namespace zep::cuda::math {

/// Reduces an argument so that exp(X) = 2^Octaves * exp(Rest).
template <typename T> struct Exponent {
  explicit Exponent(T X) {
    Nearest<T> N(X, Log2E<T>.High);
    Octaves = N.Integer;
    Rest = fma(N.Value, -LnTwo<T>.Low, fma(N.Value, -LnTwo<T>.High, X));
  }
  explicit Exponent(Pair<T> X) {
    Nearest<T> N(X.High, Log2E<T>.High);
    Octaves = N.Integer;
    Rest = fma(N.Value, -LnTwo<T>.High, X.High) +
           fma(N.Value, -LnTwo<T>.Low, X.Low);
  }
  int Octaves;
  T Rest;
};

/// Returns exp(X) * 2^Shift within 1 ulp. \p E is the reduction of \p X.
template <typename T> T expOfReduced(T X, Exponent<T> E, int Shift = 0) {
  T Y = fma(fma(expPolynomial(E.Rest), E.Rest, T(1)), E.Rest, T(1));
  if (abs(X) < byType<T>(86, 707)) [[likely]]
    return fromBits<T>(toBits(Y) +
                       (Bits<T>(E.Octaves + Shift) << Format<T>::Fraction));
  if (abs(X) < byType<T>(110, 750))
    return Y * twoTo<T>(E.Octaves / 2 + Shift) *
           twoTo<T>(E.Octaves - E.Octaves / 2);
  return X < 0 ? 0 : X * Infinity<T>;
}

template <typename T> T exp(Pair<T> X) {
  return expOfReduced(X.High, Exponent<T>(X));
}

/// Returns 2^(X * Factor) by the GPU's instruction, which gets only the
/// fraction of the product so that no digits are lost. Beyond the range of
/// normal numbers it gets the excess too, and so overflows or underflows.
inline float exp2OfProduct(float X, Pair<float> Factor) {
  constexpr int Bias = Format<float>::Bias;
  constexpr float Zero = Rounder<float> + Bias;
  float Sum = min(max(fma(X, Factor.High, Zero), Zero + 1 - Bias), Zero + Bias);
  float Rest = fma(X, Factor.Low, fma(X, Factor.High, Zero - Sum));
  return approximate::exp2Flushing(Rest) *
         fromBits<float>(toBits(Sum) << Format<float>::Fraction);
}

inline float exp(float X) { return exp2OfProduct(X, Log2E<float>); }
inline float exp2(float X) { return approximate::exp2(X); }
inline float exp10(float X) { return exp2OfProduct(X, Log2Ten<float>); }

inline double exp(double X) { return expOfReduced(X, Exponent<double>(X)); }
inline double exp2(double X) { return exp(X * LnTwo<double>); }
inline double exp10(double X) { return exp(X * LnTen<double>); }

template <typename T> T expm1(T X) {
  if (!(abs(X) < byType<T>(89, 710)) || X < -40) [[unlikely]]
    return X < 0 ? -1 : X * Infinity<T>;
  Exponent<T> E(X);
  T Small = fma(E.Rest * E.Rest, expPolynomial(E.Rest), E.Rest);
  // 2^Octaves itself may overflow where the result does not.
  T Half = twoTo<T>(E.Octaves - 1);
  return abs(X) < T(0x1p-60) ? X : 2 * fma(Half, Small, Half - T(0.5));
}

/// Returns (exp(X) + Sign * exp(-X)) / 2, for an \p X that is not negative.
template <typename T> T meanOfExponentials(T X, T Sign) {
  T Half = expOfReduced(X, Exponent<T>(X), /*Shift=*/-1);
  return fma(Sign / 4, reciprocal(min(Half, T(0x1p60))), Half);
}

template <typename T> T cosh(T X) { return meanOfExponentials(abs(X), T(1)); }

template <typename T> T sinh(T X) {
  if (abs(X) < 1)
    return fma(X * (X * X), sinhPolynomial(X * X), X);
  return withSign(meanOfExponentials(abs(X), T(-1)), X);
}

/// These return exp(2 * X) as accurately as tanh needs it.
inline float expOfTwice(float X) {
  return approximate::exp2Flushing(X * (2 * Log2E<float>.High));
}
inline double expOfTwice(double X) { return exp(2 * min(X, 20.0)); }

template <typename T> T tanh(T X) {
  T Size = abs(X);
  return withSign(Size >= T(0.625)
                      ? fma(T(-2), reciprocal(1 + expOfTwice(Size)), T(1))
                      : fma(Size * (X * X), tanhPolynomial(X * X), Size),
                  X);
}

} // namespace zep::cuda::math

#endif
