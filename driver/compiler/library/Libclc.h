//===- Libclc.h - Mends the edge cases of libclc ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function here wraps the libclc function of a MEND row in
// MathFunctions.def.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_LIBRARY_LIBCLC_H
#define ZEP_COMPILER_LIBRARY_LIBCLC_H

#include "Math.h"

namespace zep::compiler::device::mended {

/// libclc turns -0 into +0.
#define KEEP_ZERO(Name)                                                        \
  template <typename T> T Name(T X) { return X == 0 ? X : base::Name(X); }
KEEP_ZERO(asin)
KEEP_ZERO(atan)
KEEP_ZERO(erf)
KEEP_ZERO(expm1)
KEEP_ZERO(sin)
KEEP_ZERO(tan)

// For `float`, libclc flushes denormal results to zero.

template <typename T> T exp(T X) {
  bool Small = sizeof(T) == 4 && X < T(-87.3);
  T Y = base::exp(Small ? X / 2 : X);
  return Small ? Y * Y : Y;
}

template <typename T> T exp2(T X) {
  bool Small = sizeof(T) == 4 && X < -125;
  return base::exp2(Small ? X + 64 : X) * T(Small ? 0x1p-64 : 1);
}

template <typename T> T erfc(T X) {
  return sizeof(T) == 4 && X > 9 ? T(base::erfc(double(X))) : base::erfc(X);
}

// libclc indexes a table by the argument, and reads past its end for large
// ones.

template <typename T> T cosh(T X) {
  return abs(X) < 1000 ? base::cosh(X) : abs(X) * Infinity<T>;
}

template <typename T> T sinh(T X) {
  return abs(X) < 1000 ? base::sinh(X) : X * Infinity<T>;
}

/// libclc overflows on huge exponents. All of them give the same result, so
/// clamp the exponent.
template <typename T> T pow(T X, T Y) {
  return base::pow(X, abs(Y) > T(0x1p70) ? withSign(T(0x1p70), Y) : Y);
}

} // namespace zep::compiler::device::mended

#endif
