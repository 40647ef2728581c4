//===- Trigonometry.h - Circular functions and their inverses ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_TRIGONOMETRY_H
#define ZEP_CUDA_MATH_TRIGONOMETRY_H

#include "Constants.h"

namespace zep::cuda::math {

/// The angle Quadrant * Pi / 2 + Rest, where |Rest| is at most about Pi / 4.
template <typename T> struct Angle {
  unsigned Quadrant;
  T Rest;

  /// Returns the sine of the angle that is \p Ahead quadrants further on. Both
  /// polynomials are evaluated, so that the lanes of a warp stay together, and
  /// the sine and cosine of one angle share all their work.
  T sine(unsigned Ahead) const {
    unsigned Sum = Quadrant + Ahead;
    T Square = Rest * Rest;
    // The cube of -0 must be +0 here, for the sine to be -0.
    T Sine = fma(fma(Rest, Square, T(0)), sinPolynomial(Square), Rest);
    T Cosine = fma(Square, cosPolynomial(Square), T(1));
    return fromBits<T>(toBits(Sum & 1 ? Cosine : Sine) ^
                       Bits<T>(Sum & 2) << (8 * sizeof(T) - 2));
  }

  T tangent() const {
    T Square = Rest * Rest, Y = fma(Rest * Square, tanPolynomial(Square), Rest);
    return Quadrant & 1 ? -reciprocal(Y) : Y;
  }
};

/// reduceSmall is accurate up to here.
template <typename T> constexpr T LargeAngle = byType<T>(0x1p17, 0x1p40);

/// Cody and Waite's reduction.
template <typename T> Angle<T> reduceSmall(T X) {
  Nearest<T> N(X, T(2 / Pi));
  X = fma(N.Value, -HalfPiParts<T>[0], X);
  X = fma(N.Value, -HalfPiParts<T>[1], X);
  return {unsigned(N.Integer), fma(N.Value, -HalfPiParts<T>[2], X)};
}

/// Payne and Hanek's reduction, which multiplies by only those bits of
/// 1 / (2 * Pi) that give the fraction of a turn. |X| is at least 1.
template <typename T> Angle<T> reduceLarge(T X) {
  if (!isFinite(X))
    return {0, NaN<T>};
  using Wide = unsigned __int128;
  Parts<double> P(X);
  int First = 64 + P.Exponent - Format<double>::Fraction;
  auto Multiply = [&](int Word) {
    const uint64_t *At = &TurnsPerRadian[First / 64 + Word];
    return Wide(P.Digits) *
           uint64_t((Wide(At[0]) << 64 | At[1]) << First % 64 >> 64);
  };
  Wide Turn = (Multiply(0) << 64) + Multiply(1) + (Multiply(2) >> 64);
  unsigned Quadrant = (Turn + (Wide(1) << 125)) >> 126;
  bool IsBefore = Turn >> 125 & 1;
  Wide Distance = (IsBefore ? -Turn : Turn) << 2;
  double High = double(uint64_t(Distance >> 75)) * 0x1p-53;
  double Low = double(uint64_t(Distance >> 11)) * 0x1p-117;
  const auto &HalfPi = HalfPiParts<double>;
  double Rest = fma(High, HalfPi[0], fma(High, HalfPi[1], Low * HalfPi[0]));
  return {X < 0 ? -Quadrant : Quadrant, T(IsBefore != (X < 0) ? -Rest : Rest)};
}

// Large angles are rare, so their code stays out of the callers' loops.
template <typename T>
[[gnu::noinline, gnu::const]] T sineOfLarge(T X, unsigned Ahead) {
  return reduceLarge(X).sine(Ahead);
}
template <typename T> [[gnu::noinline, gnu::const]] T tangentOfLarge(T X) {
  return reduceLarge(X).tangent();
}

template <typename T> T sine(T X, unsigned Ahead) {
  T Y = reduceSmall(X).sine(Ahead);
  if (abs(X) > LargeAngle<T>) [[unlikely]]
    Y = sineOfLarge(X, Ahead);
  return Y;
}

template <typename T> T sin(T X) { return sine(X, 0); }
template <typename T> T cos(T X) { return sine(X, 1); }
template <typename T> T tan(T X) {
  if (abs(X) > LargeAngle<T>) [[unlikely]]
    return tangentOfLarge(X);
  return reduceSmall(X).tangent();
}

/// The arcsine of |X| if that is small, and otherwise half its arccosine.
template <typename T> struct Arc {
  explicit Arc(T X) : IsSmall(abs(X) <= T(0.5625)) {
    T Square = IsSmall ? X * X : fma(abs(X), T(-0.5), T(0.5));
    T Sine = IsSmall ? abs(X) : sqrt(Square);
    Value = fma(Sine * Square, asinPolynomial(Square), Sine);
  }
  bool IsSmall;
  T Value;
};

template <typename T> T asin(T X) {
  Arc<T> A(X);
  return withSign(A.IsSmall ? A.Value : fma(A.Value, T(-2), T(Pi / 2)), X);
}

template <typename T> T acos(T X) {
  Arc<T> A(X);
  T Signed = withSign(A.Value, X);
  return A.IsSmall ? T(Pi / 2) - Signed : fma(Signed, T(2), X < 0 ? T(Pi) : 0);
}

/// Returns the arctangent of \p Ratio, or of its reciprocal if \p IsInverted.
/// \p Ratio is from 0 to 1.
template <typename T> T atanOfRatio(T Ratio, bool IsInverted) {
  T Square = Ratio * Ratio;
  T Y = fma(Ratio * Square, atanPolynomial(Square), Ratio);
  return IsInverted ? T(Pi / 2) - Y : Y;
}

template <typename T> T atan(T X) {
  T Size = abs(X);
  T Ratio = Size > 1 ? reciprocal(min(Size, T(0x1p60))) : Size;
  return withSign(atanOfRatio(Ratio, Size > 1), X);
}

template <typename T> T atan2(T Y, T X) {
  bool IsSteep = abs(Y) > abs(X);
  T Ratio = quotient(abs(IsSteep ? X : Y), abs(IsSteep ? Y : X));
  // Two zeros or two infinities have no quotient.
  if (abs(X) == abs(Y))
    Ratio = Y == 0 ? 0 : 1;
  T Size = atanOfRatio(Ratio, IsSteep);
  return withSign(__builtin_signbit(X) ? T(Pi) - Size : Size, Y);
}

} // namespace zep::cuda::math

#endif
