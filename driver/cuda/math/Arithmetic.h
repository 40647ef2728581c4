//===- Arithmetic.h - What the functions are built from ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_ARITHMETIC_H
#define ZEP_CUDA_MATH_ARITHMETIC_H

#include "Math.h"

namespace zep::cuda::math {

using compiler::device::abs, compiler::device::Format, compiler::device::twoTo,
    compiler::device::Infinity, compiler::device::NaN, compiler::device::Pi,
    compiler::device::isFinite, compiler::device::isOrdinary,
    compiler::device::withSign, compiler::device::floor,
    compiler::device::Parts;

/// The GPU's approximate instructions, with the errors that PTX states.
/// Library.cpp defines them for the GPU, and the tests for the host.
namespace approximate {
/// Errs by 2 ulp.
float exp2(float X);
/// The same, but a denormal result is 0.
float exp2Flushing(float X);
/// Errs by 2^-22, which is absolute for arguments near 1.
float log2(float X);
/// Errs by 1 ulp, and takes denormal arguments and results for 0.
float reciprocal(float X);
/// The same, but only the upper 32 bits of argument and result count.
double reciprocal(double X);
/// Errs by 2 ulp.
float divide(float X, float Y);
} // namespace approximate

template <typename T> using Bits = typename Format<T>::Bits;
template <typename T> Bits<T> toBits(T X) {
  return __builtin_bit_cast(Bits<T>, X);
}
template <typename T> T fromBits(Bits<T> X) { return __builtin_bit_cast(T, X); }

/// Chooses a constant by the type.
template <typename T> constexpr T byType(double ForFloat, double ForDouble) {
  return T(sizeof(T) == sizeof(float) ? ForFloat : ForDouble);
}

template <typename T> T fma(T X, T Y, T Z) {
  return __builtin_elementwise_fma(X, Y, Z);
}
template <typename T> T sqrt(T X) { return __builtin_elementwise_sqrt(X); }
/// These two ignore an operand that is NaN.
template <typename T> T min(T X, T Y) {
  return __builtin_elementwise_minnum(X, Y);
}
template <typename T> T max(T X, T Y) {
  return __builtin_elementwise_maxnum(X, Y);
}

/// Returns 1 / X within 1 ulp. \p X must be finite and normal.
inline float reciprocal(float X) { return approximate::reciprocal(X); }
inline double reciprocal(double X) {
  double Guess = approximate::reciprocal(X), Error = fma(-X, Guess, 1.0);
  return fma(Guess, fma(Error, Error, Error), Guess);
}

/// Returns X / Y within 2 ulp, for any operands.
inline float quotient(float X, float Y) { return approximate::divide(X, Y); }
inline double quotient(double X, double Y) { return X / Y; }

/// Evaluates a polynomial whose coefficients begin with the constant one.
template <typename T, typename... Ts> T horner(T X, double First, Ts... Rest) {
  if constexpr (sizeof...(Rest) == 0)
    return T(First);
  else
    return fma(horner(X, Rest...), X, T(First));
}

/// A number with more digits than T has, as the sum of its members.
template <typename T> struct Pair {
  T High, Low;
};
template <typename T> constexpr Pair<T> makePair(double High, double Low) {
  return {T(High), T(High - T(High) + Low)};
}
template <typename T> Pair<T> exactProduct(T X, T Y) {
  return {X * Y, fma(X, Y, -(X * Y))};
}
template <typename T> Pair<T> operator*(T X, Pair<T> Y) {
  T High = X * (Y.High + Y.Low);
  return {High, fma(X, Y.Low, fma(X, Y.High, -High))};
}

/// A sum with this number has no digits left for a fraction. So the addition
/// rounds to a whole number, which the sum's low bits then hold. That is
/// quicker than the GPU's conversions.
template <typename T> constexpr T Rounder = byType<T>(0x1.8p23, 0x1.8p52);

/// The whole number nearest to a product.
template <typename T> struct Nearest {
  Nearest(T X, T Y) {
    T Sum = fma(X, Y, Rounder<T>);
    Value = Sum - Rounder<T>;
    Integer = int(uint32_t(toBits(Sum) - toBits(Rounder<T>)));
  }
  T Value;
  int Integer;
};

} // namespace zep::cuda::math

#endif
