//===- Complex.cpp - Complex arithmetic and <complex.h> -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Products and quotients treat infinities as C's Annex G asks. The functions
// keep the sign of zero on their branch cuts, but not all of its special cases.
// `float` is computed as `float`, for a device may lack `double`.
//
//===----------------------------------------------------------------------===//

#include "Real.h"

namespace {

using namespace omprt::real;

template <typename T> struct Complex {
  T Re, Im;
  static constexpr T Infinity = __builtin_inff();

  bool isInfinite() const { return __builtin_isinf(Re) || __builtin_isinf(Im); }
  bool isFinite() const {
    return __builtin_isfinite(Re) && __builtin_isfinite(Im);
  }
  bool isLost() const { return __builtin_isnan(Re) && __builtin_isnan(Im); }

  /// For an infinite number, a finite one in the same direction. For any other
  /// number, the same with each NaN replaced by zero.
  Complex direction() const {
    auto Part = [this](T X) {
      if (isInfinite() || __builtin_isnan(X))
        return copysign(T(__builtin_isinf(X) ? 1 : 0), X);
      return X;
    };
    return {Part(Re), Part(Im)};
  }

  Complex scaled(T By) const { return {Re * By, Im * By}; }
  Complex conjugate() const { return {Re, -Im}; }
  Complex timesI() const { return {-Im, Re}; }
  Complex overI() const { return {Im, -Re}; }
  Complex times(Complex Z) const {
    return {Re * Z.Re - Im * Z.Im, Re * Z.Im + Im * Z.Re};
  }
};

template <typename T> Complex<T> multiply(Complex<T> A, Complex<T> B) {
  Complex<T> Product = A.times(B);
  if (Product.isLost() && (A.isInfinite() || B.isInfinite()))
    return A.direction().times(B.direction()).scaled(A.Infinity);
  return Product;
}

template <typename T> Complex<T> divide(Complex<T> A, Complex<T> B) {
  if (B.Re == 0 && B.Im == 0)
    return A.scaled(copysign(A.Infinity, B.Re));
  if (B.isInfinite() && A.isFinite())
    return A.times(B.direction().conjugate()).scaled(0);
  if (A.isInfinite() && B.isFinite())
    return A.direction().times(B.conjugate()).scaled(A.Infinity);
  // Bring the divisor near 1, so that its square stays in range.
  int Scale = B.isFinite() ? -ilogb(fmax(fabs(B.Re), fabs(B.Im))) : 0;
  B = {ldexp(B.Re, Scale), ldexp(B.Im, Scale)};
  T Norm = B.Re * B.Re + B.Im * B.Im;
  A = A.times(B.conjugate());
  return {ldexp(A.Re / Norm, Scale), ldexp(A.Im / Norm, Scale)};
}

template <typename T> Complex<T> expOf(Complex<T> Z) {
  T Length = exp(Z.Re);
  if (Z.Im == 0)
    return {Length, Z.Im};
  if (Length == 0 && !__builtin_isfinite(Z.Im))
    return {0, 0};
  return Complex<T>{cos(Z.Im), sin(Z.Im)}.scaled(Length);
}

template <typename T> Complex<T> logOf(Complex<T> Z) {
  T Large = fmax(fabs(Z.Re), fabs(Z.Im)), Small = fmin(fabs(Z.Re), fabs(Z.Im));
  bool NearOne = Z.isFinite() && Large > T(0.5F) && Large < 2;
  return {NearOne ? log1p((Large - 1) * (Large + 1) + Small * Small) / 2
                  : log(hypot(Z.Re, Z.Im)),
          atan2(Z.Im, Z.Re)};
}

template <typename T> Complex<T> sqrtOf(Complex<T> Z) {
  if (__builtin_isinf(Z.Im))
    return {Z.Infinity, Z.Im};
  if (Z.Re == 0 && Z.Im == 0)
    return {0, Z.Im};
  T Large = sqrt(fabs(Z.Re) / 2 + hypot(Z.Re / 2, Z.Im / 2));
  T Small = fabs(Z.Im) / Large / 2;
  if (Z.Re >= 0)
    return {Large, copysign(Small, Z.Im)};
  return {Small, copysign(Large, Z.Im)};
}

template <typename T> Complex<T> powOf(Complex<T> Z, Complex<T> Power) {
  if (Power.Re == 0 && Power.Im == 0)
    return {1, 0};
  return expOf(multiply(Power, logOf(Z)));
}

template <typename T> Complex<T> sinhOf(Complex<T> Z) {
  return {sinh(Z.Re) * cos(Z.Im), Z.Im == 0 ? Z.Im : cosh(Z.Re) * sin(Z.Im)};
}

template <typename T> Complex<T> coshOf(Complex<T> Z) {
  return {cosh(Z.Re) * cos(Z.Im),
          Z.Im == 0 ? Z.Im * copysign(T(1), Z.Re) : sinh(Z.Re) * sin(Z.Im)};
}

template <typename T> Complex<T> tanhOf(Complex<T> Z) {
  T Sin = sin(Z.Im), Cos = cos(Z.Im);
  // Beyond this bound the real part rounds to 1, and the square below would
  // soon overflow.
  if (fabs(Z.Re) > 20)
    return {copysign(T(1), Z.Re), 4 * Sin * Cos * exp(-2 * fabs(Z.Re))};
  T Sinh = sinh(Z.Re), Divisor = Sinh * Sinh + Cos * Cos;
  return {Sinh * cosh(Z.Re) / Divisor, Sin * Cos / Divisor};
}

// The inverse functions use two square roots, which lose no precision near 1
// and -1.
template <typename T> Complex<T> asinOf(Complex<T> Z) {
  Complex<T> A = sqrtOf<T>({1 - Z.Re, -Z.Im}), B = sqrtOf<T>({1 + Z.Re, Z.Im});
  return {atan2(Z.Re, A.times(B).Re), asinh(A.conjugate().times(B).Im)};
}

template <typename T> Complex<T> acosOf(Complex<T> Z) {
  Complex<T> A = sqrtOf<T>({1 - Z.Re, -Z.Im}), B = sqrtOf<T>({1 + Z.Re, Z.Im});
  return {2 * atan2(A.Re, B.Re), asinh(B.conjugate().times(A).Im)};
}

template <typename T> Complex<T> acoshOf(Complex<T> Z) {
  Complex<T> A = sqrtOf<T>({Z.Re - 1, Z.Im}), B = sqrtOf<T>({Z.Re + 1, Z.Im});
  return {asinh(A.conjugate().times(B).Re), 2 * atan2(A.Im, B.Re)};
}

template <typename T> Complex<T> atanhOf(Complex<T> Z) {
  T X = fabs(Z.Re), Square = Z.Im * Z.Im;
  return {copysign(log1p(4 * X / ((1 - X) * (1 - X) + Square)) / 4, Z.Re),
          atan2(2 * Z.Im, (1 - X) * (1 + X) - Square) / 2};
}

template <typename T> Complex<T> projectionOf(Complex<T> Z) {
  return Z.isInfinite() ? Complex<T>{Z.Infinity, copysign(T(0), Z.Im)} : Z;
}

template <typename T> INLINE auto native(Complex<T> Z) {
  return __builtin_complex(Z.Re, Z.Im);
}
template <typename Native> INLINE auto parts(Native Z) {
  return Complex<__remove_cvref(decltype(__real__ Z))>{__real__ Z, __imag__ Z};
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UNARY(T, Name, Result)                                                 \
  _Complex T Name(_Complex T Argument) {                                       \
    Complex<T> Z = parts(Argument);                                            \
    return native(Result);                                                     \
  }

#define COMPLEX_FUNCTIONS(T, F, Mode)                                          \
  _Complex T __mul##Mode##3(T A, T B, T C, T D) {                              \
    return native(multiply<T>({A, B}, {C, D}));                                \
  }                                                                            \
  _Complex T __div##Mode##3(T A, T B, T C, T D) {                              \
    return native(divide<T>({A, B}, {C, D}));                                  \
  }                                                                            \
  _Complex T cpow##F(_Complex T Z, _Complex T Power) {                         \
    return native(powOf(parts(Z), parts(Power)));                              \
  }                                                                            \
  T cabs##F(_Complex T Z) { return hypot(__real__ Z, __imag__ Z); }            \
  T carg##F(_Complex T Z) { return atan2(__imag__ Z, __real__ Z); }            \
  T creal##F(_Complex T Z) { return __real__ Z; }                              \
  T cimag##F(_Complex T Z) { return __imag__ Z; }                              \
  UNARY(T, conj##F, Z.conjugate())                                             \
  UNARY(T, cproj##F, projectionOf(Z))                                          \
  UNARY(T, cexp##F, expOf(Z))                                                  \
  UNARY(T, clog##F, logOf(Z))                                                  \
  UNARY(T, clog10##F, logOf(Z).scaled(T(0.43429448190325182765)))              \
  UNARY(T, csqrt##F, sqrtOf(Z))                                                \
  UNARY(T, csinh##F, sinhOf(Z))                                                \
  UNARY(T, ccosh##F, coshOf(Z))                                                \
  UNARY(T, ctanh##F, tanhOf(Z))                                                \
  UNARY(T, csin##F, sinhOf(Z.timesI()).overI())                                \
  UNARY(T, ccos##F, coshOf(Z.timesI()))                                        \
  UNARY(T, ctan##F, tanhOf(Z.timesI()).overI())                                \
  UNARY(T, casin##F, asinOf(Z))                                                \
  UNARY(T, cacos##F, acosOf(Z))                                                \
  UNARY(T, catan##F, atanhOf(Z.timesI()).overI())                              \
  UNARY(T, casinh##F, asinOf(Z.timesI()).overI())                              \
  UNARY(T, cacosh##F, acoshOf(Z))                                              \
  UNARY(T, catanh##F, atanhOf(Z))
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
COMPLEX_FUNCTIONS(double, , dc)
COMPLEX_FUNCTIONS(float, f, sc)
}
