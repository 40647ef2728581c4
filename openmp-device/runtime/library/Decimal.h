//===- Decimal.h - The exact decimal digits of a binary number --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reading and writing floating-point numbers uses only integer arithmetic, so
// it works on a device without double.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_DECIMAL_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_LIBRARY_DECIMAL_H

#include "Device.h"

namespace omprt {

/// The number `Mantissa` * 2^`Exponent`.
struct Binary {
  uint64_t Mantissa;
  int Exponent;
};

/// One of IEEE 754's binary formats. Its numbers are given by their bits.
struct FloatFormat {
  int FractionBits, ExponentBits;

  constexpr uint64_t sign() const {
    return 1ULL << (FractionBits + ExponentBits);
  }
  constexpr uint64_t smallestNormal() const { return 1ULL << FractionBits; }
  constexpr uint64_t infinity() const { return sign() - smallestNormal(); }
  /// The exponent of the smallest subnormal number.
  constexpr int minExponent() const {
    return 2 - (1 << (ExponentBits - 1)) - FractionBits;
  }

  /// The value of the finite `Bits`, which have no sign.
  constexpr Binary decode(uint64_t Bits) const {
    uint64_t Steps = Bits < smallestNormal() ? 0 : (Bits >> FractionBits) - 1;
    return {Bits - (Steps << FractionBits), minExponent() + int(Steps)};
  }
};
constexpr FloatFormat SingleFormat{23, 8}, DoubleFormat{52, 11};

/// A double, or the midpoint of two, in decimal. A *place* is the power of ten
/// that a digit stands for.
class Decimal {
public:
  /// A negative power of two is the same power of ten times a power of five.
  explicit Decimal(Binary Number) {
    append(Number.Mantissa);
    if (!Count)
      return;
    bool IsWhole = Number.Exponent >= 0;
    Lowest = min(Number.Exponent, 0);
    for (int Left = IsWhole ? Number.Exponent : -Lowest; Left;) {
      uint32_t Factor = 1;
      for (; Left && Factor <= UINT32_MAX / 5; --Left)
        Factor *= IsWhole ? 2 : 5;
      uint64_t Carry = 0;
      for (uint32_t I = 0; I < Count; ++I) {
        Carry += uint64_t(Limbs[I]) * Factor;
        Limbs[I] = Carry % Base;
        Carry /= Base;
      }
      append(Carry);
    }
  }

  /// The place of the first digit that is not 0, or 0 for zero.
  int firstPlace() const {
    if (!Count)
      return 0;
    int Place = Lowest + int(Count - 1) * LimbDigits;
    for (uint32_t Top = Limbs[Count - 1]; Top >= 10; Top /= 10)
      ++Place;
    return Place;
  }

  /// The place of the last digit that is not 0, or 0 for zero.
  int lastPlace() const {
    if (!Count)
      return 0;
    uint32_t I = 0;
    while (!Limbs[I])
      ++I;
    int Place = Lowest + int(I) * LimbDigits;
    for (uint32_t Limb = Limbs[I]; Limb % 10 == 0; Limb /= 10)
      ++Place;
    return Place;
  }

  int digit(int64_t Place) const {
    if (Place < Lowest || Place - Lowest >= int64_t(Count) * LimbDigits)
      return 0;
    auto Index = uint32_t(Place - Lowest);
    return int(Limbs[Index / LimbDigits] / getUnit(Index) % 10);
  }

  /// Rounds to the nearest multiple of 10^`Place`, and ties to an even one.
  void round(int64_t Place) {
    if (Place <= Lowest)
      return;
    int Next = digit(Place - 1);
    bool GoesUp = Next > 5 ||
                  (Next == 5 && (lastPlace() < Place - 1 || digit(Place) % 2));
    if (!GoesUp && Place > firstPlace()) {
      Count = 0;
      return;
    }
    auto Index = uint32_t(Place - Lowest);
    uint32_t Unit = getUnit(Index), Carry = GoesUp ? Unit : 0;
    for (uint32_t I = 0; I < Count; ++I) {
      if (I < Index / LimbDigits) {
        Limbs[I] = 0;
        continue;
      }
      Carry += Limbs[I] - Limbs[I] % Unit;
      Limbs[I] = Carry % Base;
      Carry /= Base;
      Unit = 1;
    }
    append(Carry);
  }

private:
  static constexpr int LimbDigits = 9;
  static constexpr uint32_t Base = 1'000'000'000;

  /// What the digit `Index`, counted from the lowest, is worth in its limb.
  static uint32_t getUnit(uint32_t Index) {
    uint32_t Unit = 1;
    for (Index %= LimbDigits; Index; --Index)
      Unit *= 10;
    return Unit;
  }

  void append(uint64_t High) {
    for (; High; High /= Base)
      Limbs[Count++] = High % Base;
  }

  /// The digits in groups, the lowest first. The last of `Count` is not 0. The
  /// longest number, 2^54 * 5^1075, has 768 digits.
  uint32_t Limbs[768 / LimbDigits + 1];
  uint32_t Count = 0;
  /// The place of the lowest digit of the first limb.
  int Lowest = 0;
};

} // namespace omprt

#endif
