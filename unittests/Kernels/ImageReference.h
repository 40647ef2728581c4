//===- ImageReference.h - Images as OpenCL defines them ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Follows "Image Addressing and Filtering" of the OpenCL SPIR-V environment,
// formula by formula, and shares nothing with the driver.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_TEST_IMAGEREFERENCE_H
#define ZEP_TEST_IMAGEREFERENCE_H

#include "support/LevelZero.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>
#include <vector>

namespace zep::test::reference {

using Colour = std::array<double, 4>;

struct Channel {
  ze_image_format_type_t Kind;
  int Bytes;
  int Code; ///< The last digit of its CLK_ constant.

  bool isInteger() const { return Kind <= ZE_IMAGE_FORMAT_TYPE_SINT; }
  bool isSigned() const { return Kind % 2; }
  double highest() const { return std::ldexp(1, 8 * Bytes - isSigned()) - 1; }

  double decode(const uint8_t *At) const {
    uint32_t Bits = 0;
    std::memcpy(&Bits, At, Bytes);
    if (Kind == ZE_IMAGE_FORMAT_TYPE_FLOAT)
      return Bytes == 4 ? std::bit_cast<float>(Bits)
                        : float(std::bit_cast<_Float16>(uint16_t(Bits)));
    double Number = Bits > highest() ? Bits - std::ldexp(1, 8 * Bytes) : Bits;
    return isInteger() ? Number : std::max(-1.0, Number / highest());
  }

  void encode(double Value, uint8_t *At) const {
    int64_t Bits = 0;
    if (Kind == ZE_IMAGE_FORMAT_TYPE_FLOAT)
      Bits = Bytes == 4 ? std::bit_cast<uint32_t>(float(Value))
                        : std::bit_cast<uint16_t>(_Float16(float(Value)));
    else if (!std::isnan(Value))
      Bits = int64_t(std::clamp<double>(
          isInteger() ? Value : std::rint(float(Value) * float(highest())),
          isSigned() ? -highest() - 1 : 0, highest()));
    std::memcpy(At, &Bits, Bytes);
  }
};

struct Order {
  /// A letter for each component in memory. I is intensity, and L luminance.
  std::string_view Letters;
  std::string_view Swizzle; ///< How Level Zero spells it.
  int Code;                 ///< Its CLK_ constant.

  bool hasAlpha() const { return Letters.find_first_of("AI") != Letters.npos; }
};

struct Picture {
  Channel Type;
  Order Layout;
  int Dimensions;
  std::array<int, 3> Size;
  std::vector<uint8_t> Bytes;

  int pixels() const { return Size[0] * Size[1] * Size[2]; }
  size_t pixelBytes() const { return Layout.Letters.size() * Type.Bytes; }
  uint8_t *pixel(std::array<int, 3> At) {
    for (int D = 0; D < 3; ++D)
      if (At[D] < 0 || At[D] >= Size[D])
        return nullptr;
    return &Bytes[((At[2] * Size[1] + At[1]) * Size[0] + At[0]) * pixelBytes()];
  }

  Colour read(std::array<int, 3> At) {
    const uint8_t *Next = pixel(At);
    if (!Next)
      return {0, 0, 0, Layout.hasAlpha() ? 0.0 : 1.0};
    Colour Result{0, 0, 0, 1};
    for (char Letter : Layout.Letters) {
      double Value = Type.decode(Next);
      Next += Type.Bytes;
      if (Letter == 'I' || Letter == 'L')
        return {Value, Value, Value, Letter == 'I' ? Value : 1};
      Result[std::string_view("RGBA").find(Letter)] = Value;
    }
    return Result;
  }

  void write(std::array<int, 3> At, const Colour &Value) {
    uint8_t *Next = pixel(At);
    for (char Letter : Next ? Layout.Letters : "") {
      Type.encode(Value[Letter == 'I' || Letter == 'L'
                            ? 0
                            : std::string_view("RGBA").find(Letter)],
                  Next);
      Next += Type.Bytes;
    }
  }

  /// The two pixels that a coordinate blends, and the share of the second.
  struct Span {
    int First = 0, Second = 0;
    double Share = 0;
  };

  static Span locate(const ze_sampler_desc_t &How, float S, int Width) {
    bool Linear = How.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR;
    float U = How.isNormalized ? S * float(Width) : S;
    if (How.addressMode == ZE_SAMPLER_ADDRESS_MODE_REPEAT)
      U = (S - std::floor(S)) * float(Width);
    if (How.addressMode == ZE_SAMPLER_ADDRESS_MODE_MIRROR)
      U = std::fabs(S - 2 * std::rint(0.5F * S)) * float(Width);
    if (Linear)
      U -= 0.5F;
    Span Result{int(std::floor(U)), int(std::floor(U)) + 1,
                Linear ? U - std::floor(U) : 0};
    for (int *I : {&Result.First, &Result.Second})
      if (How.addressMode == ZE_SAMPLER_ADDRESS_MODE_REPEAT)
        *I = (*I + Width) % Width;
      else if (How.addressMode == ZE_SAMPLER_ADDRESS_MODE_CLAMP ||
               How.addressMode == ZE_SAMPLER_ADDRESS_MODE_MIRROR)
        *I = std::clamp(*I, 0, Width - 1);
    return Result;
  }

  Colour sample(const ze_sampler_desc_t &How, const std::array<float, 4> &At) {
    std::array<Span, 3> Spans;
    for (int D = 0; D < Dimensions; ++D)
      Spans[D] = locate(How, At[D], Size[D]);
    if (Dimensions < 3)
      Spans[Dimensions].First =
          std::clamp(int(std::rint(At[Dimensions])), 0, Size[Dimensions] - 1);
    Colour Sum{};
    for (int Corner = 0; Corner < 8; ++Corner) {
      double Weight = 1;
      std::array<int, 3> Place;
      for (int D = 0; D < 3; ++D) {
        Place[D] = Corner >> D & 1 ? Spans[D].Second : Spans[D].First;
        Weight *= Corner >> D & 1 ? Spans[D].Share : 1 - Spans[D].Share;
      }
      if (Weight == 0)
        continue;
      Colour Part = read(Place);
      for (int C = 0; C < 4; ++C)
        Sum[C] += Weight * Part[C];
    }
    return Sum;
  }
};

} // namespace zep::test::reference

#endif
