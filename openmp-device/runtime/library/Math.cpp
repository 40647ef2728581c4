//===- Math.cpp - The real functions that SPIR-V lacks --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass omp-define-library supplies those that SPIR-V has. No function of
// mathematics sets errno or signgam.
//
// glibc's obsolete `gamma` is left out. It means lgamma, and would silently
// stand in for a program's own gamma function that lacks `declare target`.
//
//===----------------------------------------------------------------------===//

#include "Real.h"

using namespace omprt;

namespace {

template <typename T> int classify(T X) {
  // The values of glibc's FP_* macros.
  enum { NaN, Infinite, Zero, Subnormal, Normal };
  return __builtin_fpclassify(NaN, Infinite, Normal, Subnormal, Zero, X);
}

template <typename T> T logGamma(T X, int *Sign) {
  T Whole = real::floor(X);
  bool IsNegative = X == 0
                        ? __builtin_signbit(X)
                        : X < 0 && X != Whole && real::fmod(Whole, T(2)) != 0;
  *Sign = IsNegative ? -1 : 1;
  return real::lgamma(X);
}

template <typename T> T significandOf(T X) {
  return X == 0 || !__builtin_isfinite(X) ? X : real::ldexp(X, -real::ilogb(X));
}

/// Of `X` and `Y`, the one whose magnitude is larger.
template <typename T> T largerOf(T X, T Y) {
  if (real::fabs(X) > real::fabs(Y))
    return X;
  return real::fabs(Y) > real::fabs(X) ? Y : real::fmax(X, Y);
}

template <typename T> T smallerOf(T X, T Y) {
  if (real::fabs(X) < real::fabs(Y))
    return X;
  return real::fabs(Y) < real::fabs(X) ? Y : real::fmin(X, Y);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define REAL_FUNCTIONS(T, F)                                                   \
  int __fpclassify##F(T X) { return classify(X); }                             \
  int __finite##F(T X) { return __builtin_isfinite(X); }                       \
  int __isinf##F(T X) { return __builtin_isinf_sign(X); }                      \
  int __isnan##F(T X) { return __builtin_isnan(X); }                           \
  int __iseqsig##F(T X, T Y) { return X == Y; }                                \
  int __issignaling##F(T X) { return __builtin_issignaling(X); }               \
  int __signbit##F(T X) { return __builtin_signbit(X); }                       \
  int finite##F(T X) { return __finite##F(X); }                                \
  int isinf##F(T X) { return __isinf##F(X); }                                  \
  int isnan##F(T X) { return __isnan##F(X); }                                  \
  T drem##F(T X, T Y) { return real::remainder(X, Y); }                        \
  T fmaximum##F(T X, T Y) { return __builtin_elementwise_maximum(X, Y); }      \
  T fminimum##F(T X, T Y) { return __builtin_elementwise_minimum(X, Y); }      \
  T fmaxmag##F(T X, T Y) { return largerOf(X, Y); }                            \
  T fminmag##F(T X, T Y) { return smallerOf(X, Y); }                           \
  T lgamma##F##_r(T X, int *Sign) { return logGamma(X, Sign); }                \
  T nextdown##F(T X) { return real::nextafter(X, T(-__builtin_inff())); }      \
  T nextup##F(T X) { return real::nextafter(X, T(__builtin_inff())); }         \
  T roundeven##F(T X) { return real::rint(X); }                                \
  T significand##F(T X) { return significandOf(X); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
REAL_FUNCTIONS(double, )
REAL_FUNCTIONS(float, f)
}
