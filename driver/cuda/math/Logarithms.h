//===- Logarithms.h - Logarithms, powers and roots --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_LOGARITHMS_H
#define ZEP_CUDA_MATH_LOGARITHMS_H

#include "Exponentials.h"

namespace zep::cuda::math {

/// Splits a positive finite number so that X = 2^Octaves * (1 + Rest), where
/// 1 + Rest is between about sqrt(1/2) and sqrt(2).
template <typename T> struct Mantissa {
  explicit Mantissa(T X) {
    constexpr int Fraction = Format<T>::Fraction;
    bool IsDenormal = X < twoTo<T>(1 - Format<T>::Bias);
    Bits<T> All = toBits(IsDenormal ? X * twoTo<T>(Fraction) : X);
    Bits<T> Excess = (All - toBits(T(0x1.6ap-1))) >> Fraction << Fraction;
    // The upper 32 bits hold the exponent, as a signed number.
    constexpr int Lower = 8 * sizeof(T) - 32;
    Octaves = fma(T(int32_t(Excess >> Lower)), twoTo<T>(Lower - Fraction),
                  T(IsDenormal ? -Fraction : 0));
    Rest = fromBits<T>(All - Excess) - 1;
    Inverse = reciprocal(fma(Rest, T(0.5), T(1)));
    U = Rest * Inverse;
  }

  /// Returns ln(1 + Rest) - Rest.
  T getTail() const {
    T Square = U * U;
    T Series = fma(logPolynomial(Square), Square, Twelfth<T>.High);
    return U * fma(Square, Series, Rest * T(-0.5));
  }

  T Octaves, Rest;
  /// 1 / (1 + Rest / 2), and Rest times that: the argument of logPolynomial.
  T Inverse, U;
};

/// Returns \p Y, unless \p X is an argument with no finite logarithm.
template <typename T> T checkLogarithm(T X, T Y) {
  if (X > 0 && X < Infinity<T>) [[likely]]
    return Y;
  return X == 0 ? -Infinity<T> : X > 0 ? X : NaN<T>;
}

/// Returns ln(X) + Small.
template <typename T> T logPlus(T X, T Small) {
  Mantissa<T> M(X);
  T Tail = fma(M.Octaves, LnTwo<T>.Low, M.getTail() + Small);
  return checkLogarithm(X, fma(M.Octaves, LnTwo<T>.High, M.Rest + Tail));
}

// The optimiser can drop an addition of -0, but not one of +0.
template <typename T> T log(T X) { return logPlus(X, T(-0.0)); }

template <typename T> T log1p(T X) {
  T Sum = 1 + X, Lost = X - (Sum - 1);
  // The result has the sign of X anyway, unless that is -0.
  return withSign(logPlus(Sum, Lost * reciprocal(Sum)), X);
}

/// Returns the logarithm to a base in which 2 and e have the given logarithms.
template <typename T> T logToBase(T X, Pair<T> OfTwo, Pair<T> OfE) {
  Mantissa<T> M(X);
  T Tail = fma(M.getTail(), OfE.High, M.Rest * OfE.Low);
  if (OfTwo.Low != 0)
    Tail = fma(M.Octaves, OfTwo.Low, Tail);
  return checkLogarithm(
      X, fma(M.Octaves, OfTwo.High, fma(M.Rest, OfE.High, Tail)));
}

template <typename T> T log2(T X) { return logToBase(X, {1, 0}, Log2E<T>); }
template <typename T> T log10(T X) {
  return logToBase(X, Log10Two<T>, Log10E<T>);
}

/// Returns ln(X) with the 10 further bits that pow needs, as its exponent
/// magnifies the error. \p X is positive and finite.
template <typename T> Pair<T> preciseLog(T X) {
  Mantissa<T> M(X);
  T U = M.U, ULow = M.Inverse * fma(U, M.Rest * T(-0.5), M.Rest - U);
  Pair<T> Square = exactProduct(U, U), Cube = exactProduct(Square.High, U);
  // The first two terms of the series go into Head, and all else into Tail.
  T Head = fma(Cube.High, Twelfth<T>.High, U);
  T Tail = fma(Cube.High, Twelfth<T>.High, U - Head);
  Tail = fma(fma(Square.Low, U, Cube.Low), Twelfth<T>.High, Tail);
  Tail = fma(ULow, fma(Square.High, T(0.25), T(1)), Tail);
  Tail = fma(M.Octaves, LnTwo<T>.Low, Tail);
  T High = fma(M.Octaves, LnTwo<T>.High, Head);
  Tail += fma(M.Octaves, LnTwo<T>.High, -High) + Head;
  T Series = fma(logPolynomial(Square.High), Square.High, Twelfth<T>.Low);
  return {High, fma(Cube.High, Series, Tail)};
}

/// Returns (-1)^Y for a whole or infinite \p Y, and otherwise NaN.
template <typename T> T powerOfMinusOne(T Y) {
  return floor(Y) != Y ? NaN<T> : floor(Y / 2) != Y / 2 ? -1 : 1;
}

template <typename T> T pow(T X, T Y) {
  T Size = exp(Y * preciseLog(abs(X)));
  if (X > 0 && X < Infinity<T> && isFinite(Y)) [[likely]]
    return Size;
  if (Y == 0 || X == 1)
    return 1;
  if (__builtin_isunordered(X, Y))
    return NaN<T>;
  T Sign = __builtin_signbit(X) ? powerOfMinusOne(Y) : 1;
  if (isOrdinary(X) && isFinite(Y))
    return Sign * Size;
  Size = abs(X) == 1 ? 1 : (abs(X) > 1) == (Y > 0) ? Infinity<T> : 0;
  return Sign < 0 ? -Size : Size;
}

template <typename T> T cbrt(T X) {
  // |X| = Scaled * 8^Thirds, with Scaled from 1/4 to 8.
  Parts<T> P(X);
  int Thirds = P.Exponent / 3;
  constexpr Bits<T> Hidden = Bits<T>(1) << Format<T>::Fraction;
  T Scaled = fromBits<T>(toBits(twoTo<T>(P.Exponent % 3)) + P.Digits - Hidden);
  float Guess =
      approximate::exp2Flushing(approximate::log2(float(Scaled)) * (1.0F / 3));
  T Y = Guess, Slope = approximate::reciprocal(3 * Guess * Guess);
  // Each of Newton's steps gains over 20 bits.
  auto Improve = [&] {
    Pair<T> Square = exactProduct(Y, Y);
    Y = fma(fma(-Square.Low, Y, fma(-Square.High, Y, Scaled)), Slope, Y);
  };
  Improve();
  if constexpr (sizeof(T) == sizeof(double))
    Improve();
  return isOrdinary(X) ? withSign(Y * twoTo<T>(Thirds), X) : X;
}

template <typename T> T hypot(T X, T Y) {
  // Scale by a power of two, so that no square overflows or loses digits.
  constexpr T Large = byType<T>(0x1p50, 0x1p500);
  constexpr T Step = byType<T>(0x1p100, 0x1p600);
  T Size = max(abs(X), abs(Y));
  T In = Size > Large ? 1 / Step : Size < 1 / Large ? Step : 1;
  T Out = Size > Large ? Step : Size < 1 / Large ? 1 / Step : 1;
  X *= In;
  Y *= In;
  return Size == Infinity<T> ? Size : sqrt(fma(X, X, Y * Y)) * Out;
}

/// From here on, sqrt(X^2 + 1) and sqrt(X^2 - 1) round to X.
template <typename T> constexpr T RootIsArgument = byType<T>(0x1p13, 0x1p28);

template <typename T> T asinh(T X) {
  T Size = abs(X);
  bool IsLarge = Size > RootIsArgument<T>;
  T Near = Size + X * X / (1 + sqrt(fma(X, X, T(1))));
  return withSign(
      log1p(IsLarge ? Size - 1 : Near) + (IsLarge ? LnTwo<T>.High : 0), X);
}

template <typename T> T acosh(T X) {
  T Excess = X - 1;
  bool IsLarge = X > RootIsArgument<T>;
  T Near = Excess + sqrt(fma(Excess, Excess, 2 * Excess));
  return X < 1 ? NaN<T>
               : log1p(IsLarge ? Excess : Near) + (IsLarge ? LnTwo<T>.High : 0);
}

template <typename T> T atanh(T X) {
  return withSign(log1p(2 * abs(X) / (1 - abs(X))) / 2, X);
}

} // namespace zep::cuda::math

#endif
