#ifndef OFFLOAD_TEST_OPENMP_DEVICE_MATHEMATICS_H
#define OFFLOAD_TEST_OPENMP_DEVICE_MATHEMATICS_H

#include "Check.h"

#include <algorithm>
#include <cmath>
#include <complex>

template <typename T> bool isClose(T A, T B) {
  if (!std::isfinite(A) || !std::isfinite(B))
    return A == B || (std::isnan(A) && std::isnan(B));
  return std::abs(A - B) <= 64 * std::numeric_limits<T>::epsilon() *
                                std::max(std::abs(B), T(0.01));
}

constexpr int MostResults = 96;

template <typename T> void evaluate(T X, T Y, T *Out) {
  using std::complex;
  T Whole;
  int Exponent;
  for (T Each :
       {std::sin(X), std::cos(X), std::atan2(X, Y), std::exp(X), std::log(X),
        std::pow(X, Y), std::sqrt(X), std::cbrt(X), std::erf(X), std::tanh(X),
        std::fmod(X, Y), std::hypot(X, Y), std::round(X), std::fma(X, Y, X),
        std::modf(X, &Whole), std::frexp(X, &Exponent), T(std::lround(X))})
    *Out++ = Each;
  *Out++ = Whole + Exponent;

  complex<T> Z(X, Y), W(T(0.75F), -2);
  for (complex<T> Each :
       {Z * W,         Z / W,
        std::exp(Z),   std::log(Z),
        std::sqrt(Z),  std::pow(Z, W),
        std::sin(Z),   std::cos(Z),
        std::tan(Z),   std::sinh(Z),
        std::cosh(Z),  std::tanh(Z),
        std::asin(Z),  std::acos(Z),
        std::atan(Z),  std::asinh(Z),
        std::acosh(Z), std::atanh(Z),
        std::proj(Z),  complex<T>(std::abs(Z), std::arg(Z))}) {
    *Out++ = Each.real();
    *Out++ = Each.imag();
  }

  // Infinities survive, and the divisor's square may be out of range.
  const T Large = std::numeric_limits<T>::max() / 64;
  const complex<T> Infinite(std::numeric_limits<T>::infinity(),
                            std::numeric_limits<T>::quiet_NaN());
  *Out++ = std::abs(Infinite * Z);
  *Out++ = std::abs(Z / Infinite);
  *Out++ = std::abs(Z / complex<T>(0));
  *Out++ = (W * Large / (W * (Large / 2))).real();
}

template <typename T> void mathematics() {
  // With both sides of the branch cuts.
  const T Points[][2] = {{0.5F, 0.25F}, {-1.5F, 2}, {3, -0.125F}, {-2, 0.0F},
                         {-2, -0.0F},   {0.0F, 3},  {25, 1}};
  for (const T *Point : Points) {
    T Host[MostResults] = {}, Device[MostResults] = {};
    T X = Point[0], Y = Point[1];
    evaluate(X, Y, Host);
#pragma omp target map(Device)
    evaluate(X, Y, Device);
    for (int I = 0; I < MostResults; ++I)
      EXPECT(isClose(Device[I], Host[I]) ? -1 : I, -1);
  }
}

#endif
