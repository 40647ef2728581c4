//===- Bessel.cpp - Bessel functions of whole orders ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The functions need no tables. Where they oscillate, the error is a few units
// in the last place of their amplitude, so it is relatively larger near a zero.
//
//===----------------------------------------------------------------------===//

#include "Real.h"

using namespace omprt;
using namespace omprt::real;

namespace {

template <typename T> struct Bessel {
  static constexpr bool IsDouble = sizeof(T) == 8;
  static constexpr T Epsilon = IsDouble ? 0x1p-52 : 0x1p-23;
  /// Below Tiny the first term of a power series is enough. From Large on, the
  /// asymptotic series gets below Epsilon before it diverges.
  static constexpr T Tiny = IsDouble ? 0x1p-30 : 0x1p-15,
                     Large = IsDouble ? 20 : 10;
  static constexpr T Infinity = __builtin_inff();
  static constexpr T TwoOverPi = 0.63661977236758134308,
                     OneOverRootPi = 0.56418958354775628695,
                     EulerMinusLog2 = -0.11593151565841244881;

  /// The functions of the first and the second kind, of one order.
  struct Kinds {
    T J, Y;
  };

  /// Hankel's asymptotic series, for the order 0 or 1.
  static Kinds expand(uint32_t Order, T X) {
    T P = 1, Q = 0, Term = 1;
    for (int K = 1; fabs(Term) > Epsilon / 4; ++K) {
      Term *= T(4 * int(Order) - (2 * K - 1) * (2 * K - 1)) / T(8 * K) / X;
      if (K % 2) {
        Q += Term;
      } else {
        Term = -Term;
        P += Term;
      }
    }
    // The phase is X less an odd multiple of pi / 4. Subtracting that would
    // lose the low bits of a large X.
    T Sum = sin(X) + cos(X), Difference = sin(X) - cos(X);
    T Cos = Order ? Difference : Sum, Sin = Order ? -Sum : Difference;
    T Amplitude = OneOverRootPi / sqrt(X);
    return {Amplitude * (P * Cos - Q * Sin), Amplitude * (P * Sin + Q * Cos)};
  }

  struct Descent {
    T J, Y0, Y1;
  };

  /// Miller's method: runs the recurrence down from an order where J is
  /// negligible, and scales the values so that J0 + 2 J2 + 2 J4 + ... is 1.
  /// Neumann's series make Y0 and Y1 of the same values.
  static Descent descend(uint32_t Order, T X) {
    T Top = fmax(T(Order), X);
    T Above = 0, Here = 1, Wanted = 0, Norm = 0, Sum0 = 0, Sum1 = 0;
    for (auto K = uint32_t(Top + 12 * cbrt(Top) + 10); K; --K) {
      T Below = 2 * T(K) / X * Here - Above;
      if (K % 2 == 0) {
        T Weight = (K % 4 ? -2 : 2) / T(K);
        Norm += 2 * Here;
        Sum0 += Weight * Here;
        Sum1 += Weight * (Below - Above);
      }
      Above = Here;
      Here = Below;
      if (K - 1 == Order)
        Wanted = Here;
      if (fabs(Here) > T(0x1p30)) {
        T Scale = ldexp(T(1), -ilogb(Here));
        Above *= Scale, Here *= Scale, Wanted *= Scale;
        Norm *= Scale, Sum0 *= Scale, Sum1 *= Scale;
      }
    }
    Norm += Here;
    T Log = log(X) + EulerMinusLog2;
    return {Wanted / Norm, TwoOverPi * (Log * Here - 2 * Sum0) / Norm,
            TwoOverPi * (Log * Above - Here / X + Sum1) / Norm};
  }

  /// Runs the recurrence up from the orders 0 and 1. That is stable for Y, and
  /// for J while the order is below X.
  static T ascend(uint32_t Order, T X, T Below, T Here) {
    for (uint32_t K = 1; K < Order && !__builtin_isinf(Here); ++K) {
      T Above = 2 * T(K) / X * Here - Below;
      Below = Here;
      Here = Above;
    }
    return Order ? Here : Below;
  }

  static T firstOfPositive(uint32_t Order, T X) {
    if (__builtin_isnan(X) || X == Infinity)
      return X == Infinity ? 0 : X;
    if (X >= Large && T(Order) <= X)
      return ascend(Order, X, expand(0, X).J, expand(1, X).J);
    if (X >= Tiny)
      return descend(Order, X).J;
    T Term = 1;
    for (uint32_t K = 1; K <= Order && Term != 0; ++K)
      Term *= X / 2 / T(K);
    return Term;
  }

  static T secondOfPositive(uint32_t Order, T X) {
    if (!(X > 0) || X == Infinity)
      return X == 0 ? -Infinity : X > 0 ? 0 : T(__builtin_nanf(""));
    Descent Start{0, TwoOverPi * (log(X) + EulerMinusLog2), -TwoOverPi / X};
    if (X >= Large)
      Start = {0, expand(0, X).Y, expand(1, X).Y};
    else if (X >= Tiny)
      Start = descend(0, X);
    return ascend(Order, X, Start.Y0, Start.Y1);
  }

  static uint32_t magnitude(int Order) {
    return Order < 0 ? -uint32_t(Order) : Order;
  }

  static T first(int Order, T X) {
    T Value = firstOfPositive(magnitude(Order), fabs(X));
    return Order % 2 && (Order < 0) != bool(__builtin_signbit(X)) ? -Value
                                                                  : Value;
  }

  static T second(int Order, T X) {
    T Value = secondOfPositive(magnitude(Order), X);
    return Order % 2 && Order < 0 ? -Value : Value;
  }
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define BESSEL_FUNCTIONS(T, F)                                                 \
  T j0##F(T X) { return Bessel<T>::first(0, X); }                              \
  T j1##F(T X) { return Bessel<T>::first(1, X); }                              \
  T jn##F(int Order, T X) { return Bessel<T>::first(Order, X); }               \
  T y0##F(T X) { return Bessel<T>::second(0, X); }                             \
  T y1##F(T X) { return Bessel<T>::second(1, X); }                             \
  T yn##F(int Order, T X) { return Bessel<T>::second(Order, X); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
BESSEL_FUNCTIONS(double, )
BESSEL_FUNCTIONS(float, f)
}
