//===- Special.h - The error and gamma functions ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_SPECIAL_H
#define ZEP_CUDA_MATH_SPECIAL_H

#include "Logarithms.h"
#include "Trigonometry.h"

namespace zep::cuda::math {

/// |X| is at most 1.
template <typename T> T erfOfSmall(T X) {
  return fma(X, erfPolynomial(X * X), X);
}

/// \p X is at least 0.5.
template <typename T> T erfcOfLarge(T X) {
  X = min(X, T(28));
  T Inverse = reciprocal(X + 3);
  return erfcPolynomial(fma(Inverse, T(-6), T(1))) * Inverse *
         exp(exactProduct(-X, X));
}

/// \p X is at least 1.
inline float erfOfLarge(float X) {
  return 1 - approximate::exp2Flushing(log2ErfcPolynomial(min(X, 4.0F)));
}
inline double erfOfLarge(double X) { return 1 - erfcOfLarge(X); }

template <typename T> T erf(T X) {
  return abs(X) >= 1 ? withSign(erfOfLarge(abs(X)), X) : erfOfSmall(X);
}

template <typename T> T erfc(T X) {
  if (!(abs(X) >= T(0.5)))
    return 1 - erfOfSmall(X);
  T Y = erfcOfLarge(abs(X));
  return X < 0 ? 2 - Y : Y;
}

/// \p X is above -0.5.
template <typename T> T lgammaByRecurrence(T X) {
  if (X >= 10)
    return fma(
        X - T(0.5), log(X) - 1,
        compiler::device::sumStirlingSeries(reciprocal(min(X, T(0x1p60)))) +
            T(0.41893853320467274178)); // (ln(2 * Pi) - 1) / 2
  // Gamma(X + 1) = X * Gamma(X) leads to an argument of 2 + Offset.
  T Offset = X < T(0.5) ? X : X < T(1.5) ? X - 1 : X - 2;
  T Factor = X < T(0.5) ? abs(fma(X, X, X)) : X < T(1.5) ? X : 1;
  while (Offset > T(0.5)) {
    Factor *= Offset + 1;
    Offset -= 1;
  }
  T Log = log(Factor);
  return fma(Offset, lgammaPolynomial(Offset), X < T(1.5) ? 0 - Log : Log);
}

template <typename T> T lgammaSigned(T X, int *Sign) {
  *Sign = X < 0 && floor(X / 2) != floor(X) / 2 ? -1 : 1;
  bool IsReflected = X <= T(-0.5);
  T Y = lgammaByRecurrence(IsReflected ? -X : X);
  if (!IsReflected)
    return Y;
  if (X == floor(X))
    return Infinity<T>;
  compiler::device::Halves<T> H(X);
  T Sine = Angle<T>{unsigned(H.Count), T(Pi) * H.Rest}.sine(0);
  return -log(abs(X * Sine) * T(1 / Pi)) - Y;
}

} // namespace zep::cuda::math

#endif
