//===- Math.h - The mathematics that all back ends share --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenCL's mathematical functions for `float` and `double`, with OpenCL's edge
// cases. They are built on the functions of MathFunctions.def, which the
// namespace `base` declares.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_LIBRARY_MATH_H
#define ZEP_COMPILER_LIBRARY_MATH_H

#include <stdint.h>

namespace zep::compiler::device {

namespace base {
#define PARAMETERS_1(T) T
#define PARAMETERS_2(T) T, T
#define MATH(Name, Operands)                                                   \
  float Name(PARAMETERS_##Operands(float)) asm("zep_math_" #Name "_f32");      \
  double Name(PARAMETERS_##Operands(double)) asm("zep_math_" #Name "_f64");
#define NATIVE(Name)                                                           \
  float native_##Name(float) asm("zep_math_native_" #Name "_f32");             \
  inline double native_##Name(double X) { return Name(X); }
#include "MathFunctions.def"
float lgammaSigned(float, int *) asm("zep_math_lgamma_r_f32");
double lgammaSigned(double, int *) asm("zep_math_lgamma_r_f64");
} // namespace base

template <typename T> struct Format;
template <> struct Format<float> {
  using Bits = uint32_t;
  static constexpr int Fraction = 23, Bias = 127;
};
template <> struct Format<double> {
  using Bits = uint64_t;
  static constexpr int Fraction = 52, Bias = 1023;
};

constexpr double Pi = 3.14159265358979323846;
template <typename T> constexpr T NaN = __builtin_nan("");
template <typename T> constexpr T Infinity = __builtin_inf();

template <typename T> T abs(T X) { return __builtin_elementwise_abs(X); }
template <typename T> T floor(T X) { return __builtin_elementwise_floor(X); }
template <typename T> T withSign(T X, T Sign) {
  return __builtin_elementwise_copysign(X, Sign);
}
template <typename T> bool isFinite(T X) { return abs(X) < Infinity<T>; }
template <typename T> bool isOrdinary(T X) { return X != 0 && isFinite(X); }

template <typename T> T twoTo(int N) {
  using F = Format<T>;
  return __builtin_bit_cast(T, typename F::Bits(N + F::Bias) << F::Fraction);
}

/// Splits a number so that |X| = Digits * 2^(Exponent - Fraction). The highest
/// set bit of Digits is bit Fraction.
template <typename T> struct Parts {
  using F = Format<T>;
  explicit Parts(T X) {
    constexpr auto One = typename F::Bits(1) << F::Fraction;
    auto Bits = __builtin_bit_cast(typename F::Bits, abs(X));
    int Shift = Bits < One ? __builtin_clzg(Bits | 1) - __builtin_clzg(One) : 0;
    Bits <<= Shift;
    Digits = (Bits & (One - 1)) | One;
    Exponent = int(Bits >> F::Fraction) - F::Bias - Shift;
  }
  typename F::Bits Digits;
  int Exponent;
};

template <typename T> T frexp(T X, int *Exponent) {
  Parts<T> P(X);
  *Exponent = isOrdinary(X) ? P.Exponent + 1 : 0;
  T Scaled = T(P.Digits) * twoTo<T>(-Format<T>::Fraction - 1);
  return isOrdinary(X) ? withSign(Scaled, X) : X;
}

template <typename T> T ldexp(T X, int N) {
  constexpr int Bias = Format<T>::Bias;
  int Exponent = 0;
  X = frexp(X, &Exponent);
  int64_t Sum = int64_t(Exponent) + N;
  int Total = Sum > 2 * Bias       ? 2 * Bias
              : Sum < 4 - 2 * Bias ? 4 - 2 * Bias
                                   : Sum;
  // The first product is exact, so there is one rounding.
  return X * twoTo<T>(Total / 2) * twoTo<T>(Total - Total / 2);
}

template <typename T> int ilogb(T X) {
  return isOrdinary(X) ? Parts<T>(X).Exponent : X == 0 ? INT32_MIN : INT32_MAX;
}

template <typename T> T logb(T X) {
  return isOrdinary(X) ? Parts<T>(X).Exponent : X == 0 ? -Infinity<T> : abs(X);
}

/// Returns |X| modulo |Y|, exactly. \p Quotient gets the low bits of the
/// truncated quotient.
template <typename T> T divide(T X, T Y, unsigned &Quotient) {
  Quotient = 0;
  if (!isFinite(X) || !(abs(Y) > 0))
    return NaN<T>;
  if (abs(X) < abs(Y))
    return abs(X);
  // A small quotient can only have been rounded up to the next whole number.
  // Either way the rest is exact.
  if (T Whole = floor(abs(X) / abs(Y)); Whole < T(0x1p23)) {
    T Rest = __builtin_elementwise_fma(-Whole, abs(Y), abs(X));
    Quotient = unsigned(Whole) - (Rest < 0);
    return Rest < 0 ? Rest + abs(Y) : Rest;
  }
  constexpr int Fraction = Format<T>::Fraction, MaxStep = 63 - Fraction;
  Parts<T> Top(X), Bottom(Y);
  uint64_t Rest = Top.Digits, Whole = 0;
  int Left = Top.Exponent - Bottom.Exponent;
  do {
    int Step = Left < MaxStep ? Left : MaxStep;
    Left -= Step;
    Rest <<= Step;
    Whole = (Whole << Step) + Rest / Bottom.Digits;
    Rest %= Bottom.Digits;
  } while (Left);
  Quotient = Whole;
  return ldexp(T(Rest), Bottom.Exponent - Fraction);
}

template <typename T> T fmod(T X, T Y) {
  unsigned Quotient = 0;
  return withSign(divide(X, Y, Quotient), X);
}

template <typename T> T remquo(T X, T Y, int *Low) {
  unsigned Quotient = 0;
  T Rest = divide(X, Y, Quotient);
  if (T Other = abs(Y) - Rest;
      Rest > Other || (Rest == Other && Quotient & 1)) {
    Rest = -Other;
    ++Quotient;
  }
  int Seven = Quotient & 127;
  *Low = (X < 0) == (Y < 0) ? Seven : -Seven;
  return Rest * withSign(T(1), X);
}

template <typename T> T remainder(T X, T Y) {
  int Low = 0;
  return remquo(X, Y, &Low);
}

template <typename T> T acospi(T X) { return base::acos(X) / T(Pi); }
template <typename T> T asinpi(T X) { return base::asin(X) / T(Pi); }
template <typename T> T atanpi(T X) { return base::atan(X) / T(Pi); }
template <typename T> T atan2pi(T Y, T X) { return base::atan2(Y, X) / T(Pi); }

/// Reduces an argument exactly, so that |X| modulo 2 = Count / 2 + Rest, with
/// |Rest| at most 1/4.
template <typename T> struct Halves {
  explicit Halves(T X) {
    T Turn = isFinite(X) ? abs(X) - 2 * floor(abs(X) / 2) : 0;
    Count = int(__builtin_elementwise_roundeven(2 * Turn));
    Rest = isFinite(X) ? Turn - T(Count) / 2 : NaN<T>;
  }
  /// Returns sin(Pi * (Rest + (Count + Ahead) / 2)). A zero result is positive.
  T sine(int Ahead) const {
    int Quadrant = Count + Ahead;
    T Y = Quadrant & 1 ? base::cos(T(Pi) * Rest) : base::sin(T(Pi) * Rest);
    return Quadrant & 2 ? 0 - Y : Y;
  }
  int Count;
  T Rest;
};

template <typename T> T sinpi(T X) {
  return Halves<T>(X).sine(0) * withSign(T(1), X);
}
template <typename T> T cospi(T X) { return Halves<T>(X).sine(1); }
template <typename T> T tanpi(T X) {
  Halves<T> H(X);
  T Y = base::tan(T(Pi) * H.Rest);
  if (H.Rest == 0)
    Y = withSign(H.Count & 1 ? Infinity<T> : 0, T(H.Count & 2 ? -1 : 1));
  else if (H.Count & 1)
    Y = -1 / Y;
  return Y * withSign(T(1), X);
}

inline float cbrt(float X) { return base::cbrt(X); }
/// glibc's cbrt errs by up to 4 ulp and OpenCL allows 2, so add one Newton
/// step.
inline double cbrt(double X) {
  double Y = base::cbrt(X);
  return isOrdinary(X) ? Y - (Y - X / (Y * Y)) / 3 : Y;
}

template <typename T> T pown(T X, int N) {
  constexpr int Exact = 1 << 24; // A float holds N up to here.
  if (sizeof(T) == 4 && (N > Exact || N < -Exact))
    return T(base::pow(double(X), double(N)));
  return base::pow(X, T(N));
}

template <typename T> T powr(T X, T Y) {
  if (!(X >= 0) || __builtin_isnan(Y) || (Y == 0 && !isOrdinary(X)) ||
      (X == 1 && !isFinite(Y)))
    return NaN<T>;
  return base::pow(abs(X), Y);
}

template <typename T> T rootn(T X, int N) {
  if (N == 0 || (X < 0 && !(N & 1)))
    return NaN<T>;
  T Power = 1 / T(N), Y = base::pow(abs(X), Power);
  // Correct for the rounding of Power, which the logarithm magnifies.
  if (isOrdinary(Y)) {
    T Lost = __builtin_elementwise_fma(-Power, T(N), T(1)) * Power;
    Y += Y * (Lost * base::log(abs(X)));
  }
  return N & 1 ? withSign(Y, X) : Y;
}

template <typename T> T lgammaSigned(T X, int *Sign) {
  T Y = base::lgammaSigned(X, Sign);
  if (X <= 0 && X == floor(X))
    *Sign = 0;
  return Y;
}

template <typename T> T lgamma(T X) {
  int Sign = 0;
  return lgammaSigned(X, &Sign);
}

/// Returns what Stirling's formula lacks of lgamma(1 / Inverse). \p Inverse is
/// at most 0.1.
template <typename T> T sumStirlingSeries(T Inverse) {
  constexpr T Terms[] = {-3617.0 / 122400, 1.0 / 156,   -691.0 / 360360,
                         1.0 / 1188,       -1.0 / 1680, 1.0 / 1260,
                         -1.0 / 360,       1.0 / 12};
  T Sum = 0;
#pragma unroll
  for (T Term : Terms)
    Sum = Sum * (Inverse * Inverse) + Term;
  return Sum * Inverse;
}

/// Computes Gamma(X) for X > 0 as the result times \p Factor, since the product
/// itself may overflow.
inline double splitGamma(double X, double &Factor) {
  // Stirling's series needs a large argument.
  double Z = X, Divisor = 1;
  int Steps = 0;
  while (Z < 10) {
    Divisor *= Z;
    Z = X + ++Steps;
  }
  double Lost = X - (Z - Steps);
  constexpr double RootOfTwoPi = 2.50662827463100050242;
  Factor = base::pow(Z, (Z - 0.5) / 2);
  return Factor * base::exp(-Z) * RootOfTwoPi *
         base::exp(sumStirlingSeries(1 / Z) + Lost * base::log(Z)) / Divisor;
}

/// This does not use exp(lgamma(X)), which errs by hundreds of ulp.
template <typename T> T tgamma(T Argument) {
  double X = Argument, Factor = 0;
  if (!(abs(X) >= 0x1p-60))
    return T(1 / X);
  if (X < 0 && X == floor(X))
    return NaN<T>;
  if (abs(X) > 200)
    return X > 0 ? Infinity<T> : T(withSign(0.0, sinpi(X)));
  double Part = splitGamma(abs(X), Factor);
  if (X < 0)
    return T(-Pi / (X * sinpi(X) * Part) / Factor);
  // Small factorials are exact, as people expect.
  return T(X == floor(X) && X < 16 ? floor(Part * Factor + 0.5)
                                   : Part * Factor);
}

template <typename T> T nativeExp(T X) {
  return base::native_exp2(X * T(1.44269504088896340736));
}
template <typename T> T nativeExp10(T X) {
  return base::native_exp2(X * T(3.32192809488736234787));
}
template <typename T> T nativeLog(T X) {
  return base::native_log2(X) * T(0.69314718055994530942);
}
template <typename T> T nativeLog10(T X) {
  return base::native_log2(X) * T(0.30102999566398119521);
}
template <typename T> T nativePowr(T X, T Y) {
  return base::native_exp2(Y * base::native_log2(X));
}
template <typename T> T nativeTan(T X) {
  return base::native_sin(X) / base::native_cos(X);
}

} // namespace zep::compiler::device

#endif
