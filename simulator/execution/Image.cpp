//===- Image.cpp - Pixels of a surface ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "execution/Image.h"
#include "execution/Operands.h"

using namespace llvm;

namespace offload::simulator {

enum class Encoding { Unorm, Snorm, Signed, Unsigned, Float, SRGB };

struct Image::Format {
  unsigned Code;
  /// The channel of each field, in the order of memory.
  StringLiteral Fields;
  unsigned Bytes;
  Encoding Kind;

  unsigned getChannel(unsigned Field) const {
    return StringRef("rgba").find(Fields[Field]);
  }
};

static const Image::Format *findFormat(unsigned Code) {
  using enum Encoding;
  static constexpr Image::Format Formats[] = {
      {0x000, "rgba", 4, Float},    {0x001, "rgba", 4, Signed},
      {0x002, "rgba", 4, Unsigned}, {0x080, "rgba", 2, Unorm},
      {0x081, "rgba", 2, Snorm},    {0x082, "rgba", 2, Signed},
      {0x083, "rgba", 2, Unsigned}, {0x084, "rgba", 2, Float},
      {0x085, "rg", 4, Float},      {0x086, "rg", 4, Signed},
      {0x087, "rg", 4, Unsigned},   {0x0C0, "bgra", 1, Unorm},
      {0x0C1, "bgra", 1, SRGB},     {0x0C7, "rgba", 1, Unorm},
      {0x0C8, "rgba", 1, SRGB},     {0x0C9, "rgba", 1, Snorm},
      {0x0CA, "rgba", 1, Signed},   {0x0CB, "rgba", 1, Unsigned},
      {0x0CC, "rg", 2, Unorm},      {0x0CD, "rg", 2, Snorm},
      {0x0CE, "rg", 2, Signed},     {0x0CF, "rg", 2, Unsigned},
      {0x0D0, "rg", 2, Float},      {0x0D6, "r", 4, Signed},
      {0x0D7, "r", 4, Unsigned},    {0x0D8, "r", 4, Float},
      {0x106, "rg", 1, Unorm},      {0x107, "rg", 1, Snorm},
      {0x108, "rg", 1, Signed},     {0x109, "rg", 1, Unsigned},
      {0x10A, "r", 2, Unorm},       {0x10B, "r", 2, Snorm},
      {0x10C, "r", 2, Signed},      {0x10D, "r", 2, Unsigned},
      {0x10E, "r", 2, Float},       {0x140, "r", 1, Unorm},
      {0x141, "r", 1, Snorm},       {0x142, "r", 1, Signed},
      {0x143, "r", 1, Unsigned},    {0x144, "a", 1, Unorm}};
  auto *Found = find_if(Formats, [&](auto &One) { return One.Code == Code; });
  return Found == std::end(Formats) ? nullptr : Found;
}

/// sRGB's curve leaves alpha alone.
static Encoding getEncoding(const Image::Format &Pixel, unsigned Channel) {
  return Pixel.Kind == Encoding::SRGB && Channel == 3 ? Encoding::Unorm
                                                      : Pixel.Kind;
}

static uint32_t unpackField(uint32_t Field, unsigned Bits, Encoding Kind) {
  float Unit = float(Field) / maxUIntN(Bits);
  switch (Kind) {
  case Encoding::Unsigned:
    return Field;
  case Encoding::Signed:
    return SignExtend32(Field, Bits);
  case Encoding::Float:
    return Bits == 32 ? Field : bit_cast<uint32_t>(float(loadAs<Half>(&Field)));
  case Encoding::Unorm:
    return bit_cast<uint32_t>(Unit);
  case Encoding::Snorm:
    return bit_cast<uint32_t>(
        std::max(float(SignExtend32(Field, Bits)) / maxIntN(Bits), -1.f));
  case Encoding::SRGB:
    return bit_cast<uint32_t>(Unit <= 0.04045f
                                  ? Unit / 12.92f
                                  : std::pow((Unit + 0.055f) / 1.055f, 2.4f));
  }
  llvm_unreachable("all encodings are covered");
}

static uint32_t packField(uint32_t Channel, unsigned Bits, Encoding Kind) {
  float Real = bit_cast<float>(Channel);
  auto Scale = [&](float Least, float Factor) {
    return convert<int32_t, true>(
        roundeven(std::clamp(Real, Least, 1.f) * Factor));
  };
  switch (Kind) {
  case Encoding::Unsigned:
    return std::min<uint64_t>(Channel, maxUIntN(Bits));
  case Encoding::Signed:
    return std::clamp<int64_t>(int32_t(Channel), minIntN(Bits), maxIntN(Bits));
  case Encoding::Float:
    return Bits == 32 ? Channel : Half(Real).Bits;
  case Encoding::SRGB:
    Real = Real <= 0.0031308f ? Real * 12.92f
                              : 1.055f * std::pow(Real, 1 / 2.4f) - 0.055f;
    [[fallthrough]];
  case Encoding::Unorm:
    return Scale(0, maxUIntN(Bits));
  case Encoding::Snorm:
    return Scale(-1, maxIntN(Bits));
  }
  llvm_unreachable("all encodings are covered");
}

Image::Image(Launch &Kernel, const Surface &Given)
    : Memory(Kernel.Memory), State(Given),
      Pixel(findFormat(getBits(Given.State[0], 18, 9))),
      Rank(Given.getKind() <= Surface::Volume ? Given.getKind() + 1 : 1),
      IsArray(Rank < 3 && getBits(Given.State[0], 28)) {
  Words Fields = State.State;
  if (!Pixel)
    Kernel.stopAt("the image format " + hex(getBits(Fields[0], 18, 9)));
  if (State.getKind() == Surface::Buffer ||
      State.getKind() == Surface::Absent) {
    Extent[0] = State.getBufferSize();
    return;
  }
  if (State.getKind() > Surface::Volume || getBits(Fields[5], 0, 8))
    Kernel.stopAt("a cube map or an image with several levels");
  Extent[0] = getBits(Fields[2], 0, 14) + 1;
  if (Rank > 1)
    Extent[1] = getBits(Fields[2], 16, 14) + 1;
  if (Rank == 3 || IsArray)
    Extent[std::min(Rank, 2u)] = getBits(Fields[3], 21, 11) + 1;
}

bool Image::hasIntegers() const {
  return Pixel->Kind == Encoding::Signed || Pixel->Kind == Encoding::Unsigned;
}

std::optional<uint64_t> Image::locate(Coordinates Where) const {
  std::fill(Where.begin() + Rank + IsArray, Where.end(), 0);
  for (auto [At, Size] : zip(Where, Extent))
    if (At < 0 || At >= Size)
      return std::nullopt;
  // The distance of layers counts rows, or in a one-dimensional array pixels.
  uint64_t Layer = getBits(State.State[1], 0, 15) * 4;
  uint64_t Size = Pixel->Fields.size() * Pixel->Bytes;
  if (Rank == 1)
    return State.getAddress() + (Where[0] + Where[1] * Layer) * Size;
  return State.getAddress() + Where[0] * Size +
         (Where[1] + Where[2] * Layer) * State.getPitch();
}

/// The surface's choice for a channel: zero, one, or from 4 on a channel.
static unsigned getChannelSelect(const Surface &State, unsigned Channel) {
  return getBits(State.State[7], 25 - 3 * Channel, 3);
}

Color Image::arrange(Color Raw) const {
  uint32_t One = hasIntegers() ? 1 : bit_cast<uint32_t>(1.f);
  if (!Pixel->Fields.contains('a'))
    Raw[3] = One;
  Color Arranged;
  for (unsigned Channel = 0; Channel < 4; ++Channel) {
    unsigned Choice = getChannelSelect(State, Channel);
    Arranged[Channel] = Choice >= 4 ? Raw[Choice - 4] : Choice ? One : 0;
  }
  return Arranged;
}

Color Image::read(Coordinates Where) const {
  Color Raw = {};
  if (std::optional<uint64_t> Address = locate(Where))
    for (unsigned Field = 0; Field < Pixel->Fields.size(); ++Field) {
      uint32_t Bits = 0, Channel = Pixel->getChannel(Field);
      Memory.read(*Address + Field * Pixel->Bytes, &Bits, Pixel->Bytes);
      Raw[Channel] =
          unpackField(Bits, 8 * Pixel->Bytes, getEncoding(*Pixel, Channel));
    }
  return arrange(Raw);
}

void Image::write(Coordinates Where, const Color &Value) const {
  std::optional<uint64_t> Address = locate(Where);
  if (!Address)
    return;
  Color Raw = {};
  for (unsigned Channel : {3, 2, 1, 0})
    if (unsigned Choice = getChannelSelect(State, Channel); Choice >= 4)
      Raw[Choice - 4] = Value[Channel];
  for (unsigned Field = 0; Field < Pixel->Fields.size(); ++Field) {
    unsigned Channel = Pixel->getChannel(Field);
    uint32_t Bits =
        packField(Raw[Channel], 8 * Pixel->Bytes, getEncoding(*Pixel, Channel));
    Memory.write(*Address + Field * Pixel->Bytes, &Bits, Pixel->Bytes);
  }
}

} // namespace offload::simulator
