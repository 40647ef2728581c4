//===- Images.h - Reads, writes and samples images --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A colour is four 32-bit words, which hold floats or integers depending on the
// image's format. No coordinate, however far out of range, reaches memory
// outside the image.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_LIBRARY_IMAGES_H
#define ZEP_COMPILER_LIBRARY_IMAGES_H

#include "ImageLayout.h"

namespace zep::compiler::device {

template <typename T> using Four [[clang::ext_vector_type(4)]] = T;
using Words = Four<int32_t>;
using Floats = Four<float>;

inline Words toWords(Floats X) { return __builtin_bit_cast(Words, X); }
inline Floats toFloats(Words X) { return __builtin_bit_cast(Floats, X); }

template <typename To, typename From> Four<To> convert(Four<From> X) {
  return __builtin_convertvector(X, Four<To>);
}

/// Clamps \p X. A NaN gives \p Low.
template <typename T> T clamp(T X, T Low, T High) {
  X = X > Low ? X : Low;
  return X < High ? X : High;
}

inline bool holdsIntegers(const ImageHeader &Image) {
  return Image.Type >= ChannelType::SInt8 && Image.Type <= ChannelType::UInt32;
}

/// Returns the address of a pixel, or null if it is outside the image.
inline char *findPixel(const ImageHeader &Image, uint32_t X, uint32_t Y,
                       uint32_t Z) {
  if (X >= Image.Size[0] || Y >= Image.Size[1] || Z >= Image.Size[2])
    return nullptr;
  return reinterpret_cast<char *>(const_cast<ImageHeader *>(&Image + 1)) +
         Z * Image.SlicePitch + Y * Image.RowPitch +
         uint64_t(X) * Image.PixelBytes;
}

/// Loads four components, even if the pixel has fewer. The swizzle drops the
/// excess, and ImageTailBytes makes the load safe.
template <typename Stored, typename To> Four<To> load(const char *Pixel) {
  Four<Stored> Components;
  __builtin_memcpy(&Components, Pixel, sizeof(Components));
  return convert<To>(Components);
}

inline Words decode(ChannelType Type, const char *Pixel) {
  auto AtLeastMinusOne = [](Floats X) { return X < -1 ? Floats(-1) : X; };
  switch (Type) {
  case ChannelType::SNorm8:
    return toWords(AtLeastMinusOne(load<int8_t, float>(Pixel) / 127));
  case ChannelType::SNorm16:
    return toWords(AtLeastMinusOne(load<int16_t, float>(Pixel) / 32767));
  case ChannelType::UNorm8:
    return toWords(load<uint8_t, float>(Pixel) / 255);
  case ChannelType::UNorm16:
    return toWords(load<uint16_t, float>(Pixel) / 65535);
  case ChannelType::SInt8:
    return load<int8_t, int32_t>(Pixel);
  case ChannelType::SInt16:
    return load<int16_t, int32_t>(Pixel);
  case ChannelType::UInt8:
    return load<uint8_t, int32_t>(Pixel);
  case ChannelType::UInt16:
    return load<uint16_t, int32_t>(Pixel);
  case ChannelType::Half:
    return toWords(load<_Float16, float>(Pixel));
  default:
    return load<int32_t, int32_t>(Pixel);
  }
}

/// Reads a pixel. Outside the image all components are zero, which the swizzle
/// turns into the border colour.
inline Words fetch(const ImageHeader &Image, int X, int Y, int Z) {
  const char *Pixel = findPixel(Image, X, Y, Z);
  return Pixel ? decode(Image.Type, Pixel) : Words(0);
}

inline Words swizzle(const ImageHeader &Image, const uint8_t (&From)[4],
                     Words X) {
  if (!Image.IsSwizzled)
    return X;
  int32_t One = holdsIntegers(Image) ? 1 : __builtin_bit_cast(int32_t, 1.0F);
  int32_t Choices[] = {X[0], X[1], X[2], X[3], 0, One};
  return {Choices[From[0]], Choices[From[1]], Choices[From[2]],
          Choices[From[3]]};
}

inline Words readImage(const ImageHeader &Image, Words At) {
  return swizzle(Image, Image.ReadSwizzle, fetch(Image, At[0], At[1], At[2]));
}

template <typename Stored, typename From>
void store(const ImageHeader &Image, char *Pixel, Four<From> X) {
  Four<Stored> Components = convert<Stored>(X);
  if (Image.PixelBytes == sizeof(Stored))
    __builtin_memcpy(Pixel, &Components, sizeof(Stored));
  else if (Image.PixelBytes == 2 * sizeof(Stored))
    __builtin_memcpy(Pixel, &Components, 2 * sizeof(Stored));
  else
    __builtin_memcpy(Pixel, &Components, sizeof(Components));
}

inline void writeImage(ImageHeader &Image, Words At, Words Colour) {
  char *Pixel = findPixel(Image, At[0], At[1], At[2]);
  if (!Pixel)
    return;
  Words X = swizzle(Image, Image.WriteSwizzle, Colour);
  auto Scaled = [Real = toFloats(X)](float Low, float High) {
    Floats Number = Real == Real ? Real * High : Floats(0);
    return convert<int32_t>(
        __builtin_elementwise_roundeven(clamp<Floats>(Number, Low, High)));
  };
  auto Unsigned = [&](uint32_t High) {
    return clamp<Four<uint32_t>>(convert<uint32_t>(X), 0, High);
  };
  switch (Image.Type) {
  case ChannelType::SNorm8:
    return store<int8_t>(Image, Pixel, Scaled(-128, 127));
  case ChannelType::SNorm16:
    return store<int16_t>(Image, Pixel, Scaled(-32768, 32767));
  case ChannelType::UNorm8:
    return store<uint8_t>(Image, Pixel, Scaled(0, 255));
  case ChannelType::UNorm16:
    return store<uint16_t>(Image, Pixel, Scaled(0, 65535));
  case ChannelType::SInt8:
    return store<int8_t>(Image, Pixel, clamp<Words>(X, -128, 127));
  case ChannelType::SInt16:
    return store<int16_t>(Image, Pixel, clamp<Words>(X, -32768, 32767));
  case ChannelType::UInt8:
    return store<uint8_t>(Image, Pixel, Unsigned(255));
  case ChannelType::UInt16:
    return store<uint16_t>(Image, Pixel, Unsigned(65535));
  case ChannelType::Half:
    return store<_Float16>(Image, Pixel, toFloats(X));
  default:
    return store<int32_t>(Image, Pixel, X);
  }
}

/// Samples an image. The first \p Dims lanes of \p At are the position, and the
/// next is the layer of an array. All dimensions are computed at once, as the
/// lanes of a vector.
template <int Dims>
Words sampleImage(const ImageHeader &Image, uint64_t Sampler, Floats At) {
  Words Size = {int(Image.Size[0]), int(Image.Size[1]), int(Image.Size[2]), 1};
  Floats Extent = convert<float>(Size);
  auto Mode = Addressing(Sampler & 0xff);
  bool IsLinear = Sampler & SamplerIsLinear && !holdsIntegers(Image);

  Floats U = Sampler & SamplerIsNormalized ? At * Extent : At;
  if (Mode >= Addressing::Repeat) {
    Floats S = Sampler & SamplerIsNormalized ? At : At / Extent;
    U = Extent * (Mode == Addressing::Repeat
                      ? S - __builtin_elementwise_floor(S)
                      : __builtin_elementwise_abs(
                            S - 2 * __builtin_elementwise_roundeven(S / 2)));
  }
  // Coordinates beyond this range give the same result, and could overflow when
  // converted to integers.
  U = clamp<Floats>(IsLinear ? U - 0.5F : U, -1, Extent);
  Floats Whole = __builtin_elementwise_floor(U), Fraction = U - Whole;
  Words IsPlace = Words{0, 1, 2, 3} < Dims;
  Words Layer = convert<int32_t>(
      __builtin_elementwise_roundeven(clamp<Floats>(At, 0, Extent - 1)));
  auto Address = [&](Words I) {
    if (Mode == Addressing::Repeat)
      I = I < 0 ? I + Size : I >= Size ? I - Size : I;
    else if (Mode == Addressing::Edge || Mode == Addressing::Mirror)
      I = clamp<Words>(I, 0, Size - 1);
    return IsPlace ? I : Layer;
  };
  Words Low = Address(convert<int32_t>(Whole));
  if (!IsLinear)
    return readImage(Image, Low);

  Words High = Address(convert<int32_t>(Whole) + 1);
  Floats Sum = 0;
  for (int Corner = 0; Corner < 1 << Dims; ++Corner) {
    Words IsHigh = (Words{1, 2, 4, 0} & Corner) != 0;
    Words I = IsHigh ? High : Low;
    Floats Share = IsHigh ? Fraction : IsPlace ? 1 - Fraction : Floats(1);
    Sum += Share[0] * Share[1] * Share[2] *
           toFloats(fetch(Image, I[0], I[1], I[2]));
  }
  return swizzle(Image, Image.ReadSwizzle, toWords(Sum));
}

} // namespace zep::compiler::device

#endif
