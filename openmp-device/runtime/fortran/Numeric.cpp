//===- Numeric.cpp - Numeric intrinsics that C's library lacks ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Descriptor.h"
#include "library/Real.h"

using namespace omprt;
using namespace omprt::fortran;
using namespace omprt::real;

extern "C" {
float jnf(int, float);
float ynf(int, float);
double jn(int, double);
double yn(int, double);
}

namespace {

template <typename T> constexpr T NaN = __builtin_nanf("");
template <typename T> constexpr int Digits = sizeof(T) == 4 ? 24 : 53;
template <typename T> constexpr int MinExponent = sizeof(T) == 4 ? -126 : -1022;

template <typename T> INLINE T scale(T X, int64_t By) {
  constexpr int64_t Plenty = 1 << 20;
  return ldexp(X, int(max(min(By, Plenty), -Plenty)));
}

template <typename Result, typename T> INLINE Result exponent(T X) {
  if (!__builtin_isfinite(X))
    return sizeof(Result) == 4 ? INT32_MAX : Result(INT64_MAX);
  return X == 0 ? 0 : ilogb(X) + 1;
}

template <typename T> INLINE T setExponent(T X, int64_t Exponent) {
  if (!__builtin_isfinite(X))
    return NaN<T>;
  return scale(ldexp(X, -exponent<int>(X)), Exponent);
}

template <typename T> INLINE T spacing(T X) {
  if (!__builtin_isfinite(X))
    return NaN<T>;
  return ldexp(T(1), X == 0
                         ? MinExponent<T>
                         : max(exponent<int>(X) - Digits<T>, MinExponent<T>));
}

template <typename T> INLINE T modulo(T A, T P) {
  if (__builtin_isinf(P))
    return NaN<T>;
  T Rest = fmod(A, P);
  return Rest == 0 ? copysign(Rest, P) : (A < 0) != (P < 0) ? Rest + P : Rest;
}

template <typename T> INLINE T erfcScaled(T X) {
  // The second factor restores what the square has lost in rounding.
  T Square = X * X;
  if (X < -27)
    return __builtin_inff();
  if (X < 8)
    return exp(Square) * (1 + fma(X, X, -Square)) * erfc(X);
  // Laplace's continued fraction converges quickly here.
  T Divisor = X;
  for (int Term = 16; Term; --Term)
    Divisor = X + T(Term) / 2 / Divisor;
  constexpr T OneOverRootOfPi = T(0.5641895835477563);
  return OneOverRootOfPi / Divisor;
}

/// Multiplies repeatedly, as the host does, so that small powers are exact.
template <typename T> INLINE T power(T Base, int64_t Exponent) {
  T Result = 1;
  for (uint64_t Left = Exponent < 0 ? -uint64_t(Exponent) : Exponent; Left;) {
    if (Left & 1)
      Result *= Base;
    Left >>= 1;
    if (Left)
      Base *= Base;
  }
  return Exponent < 0 ? T(1) / Result : Result;
}

/// Fills the result of BESSEL_JN or BESSEL_YN for a range of orders.
template <typename T>
INLINE void tabulate(Descriptor &Result, int First, int Last, T X,
                     T (*Function)(int, T)) {
  allocateVector(Result, Last - First + 1);
  for (int Order = First; Order <= Last; ++Order)
    reinterpret_cast<T *>(Result.Base)[Order - First] = Function(Order, X);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define BESSEL(Name, Kind, T, Function)                                        \
  void _FortranABessel##Name##_##Kind(Descriptor &Result, int First, int Last, \
                                      T X, T, T, const char *, int) {          \
    tabulate<T>(Result, First, Last, X, Function);                             \
  }                                                                            \
  void _FortranABessel##Name##X0_##Kind(Descriptor &Result, int First,         \
                                        int Last, const char *, int) {         \
    tabulate<T>(Result, First, Last, 0, Function);                             \
  }

#define NUMERIC_FUNCTIONS(Kind, T, F, ComplexPower)                            \
  T _FortranAModReal##Kind(T A, T P, const char *File, int Line) {             \
    if (P == 0)                                                                \
      Site{File, Line}.fail("MOD with P==0");                                  \
    return fmod(A, P);                                                         \
  }                                                                            \
  T _FortranAModuloReal##Kind(T A, T P, const char *File, int Line) {          \
    if (P == 0)                                                                \
      Site{File, Line}.fail("MODULO with P==0");                               \
    return modulo(A, P);                                                       \
  }                                                                            \
  int32_t _FortranAExponent##Kind##_4(T X) { return exponent<int32_t>(X); }    \
  int64_t _FortranAExponent##Kind##_8(T X) { return exponent<int64_t>(X); }    \
  T _FortranAFraction##Kind(T X) { return setExponent(X, 0); }                 \
  T _FortranASetExponent##Kind(T X, int64_t To) { return setExponent(X, To); } \
  T _FortranAScale##Kind(T X, int64_t By) { return scale(X, By); }             \
  T _FortranASpacing##Kind(T X) { return spacing(X); }                         \
  T _FortranARRSpacing##Kind(T X) { return setExponent(fabs(X), Digits<T>); }  \
  T _FortranAErfcScaled##Kind(T X) { return erfcScaled(X); }                   \
  _Complex T ComplexPower##i(_Complex T Z, int32_t N) { return power(Z, N); }  \
  _Complex T ComplexPower##k(_Complex T Z, int64_t N) { return power(Z, N); }  \
  BESSEL(Jn, Kind, T, jn##F)                                                   \
  BESSEL(Yn, Kind, T, yn##F)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

NUMERIC_FUNCTIONS(4, float, f, _FortranAcpow)
NUMERIC_FUNCTIONS(8, double, , _FortranAzpow)

// A device has no exception flags. Intrinsics such as NEAREST raise them, and
// the link refuses code that asks for them.
uint32_t _FortranAMapException(uint32_t Flags) { return Flags; }
void _FortranAferaiseexcept(uint32_t) {}

} // extern "C"
