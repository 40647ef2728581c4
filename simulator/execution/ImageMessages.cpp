//===- ImageMessages.cpp - Typed messages and the sampler -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Settings.h"
#include "execution/Image.h"
#include "execution/Operands.h"

#include <bit>

using namespace llvm;

namespace offload::simulator {

namespace {

/// The 32-bit parameters of each lane, which run on from a message's first
/// payload into its second. Those that were not sent are zero.
class Parameters {
public:
  Parameters(const Message &M, bool HasHeader) {
    unsigned Register = getPart().Arch.RegisterBytes,
             Stride = M.getComponentStride(4);
    auto Add = [&](unsigned Start, unsigned Length) {
      for (unsigned At = 0; At < Length * Register; At += Stride)
        std::memcpy(Values.emplace_back().data(), M.T.at(Start + At), Stride);
    };
    Add(M.I.Sources[0].Offset + HasHeader * Register,
        M.getLength() - HasHeader);
    Add(M.I.Sources[1].Offset, M.I.DataLength);
  }

  unsigned size() const { return Values.size(); }
  template <typename T> T get(unsigned Index, unsigned Lane) const {
    return Index < size() ? bit_cast<T>(Values[Index][Lane]) : T();
  }

private:
  SmallVector<std::array<uint32_t, MaxLanes>, 8> Values;
};

/// SAMPLER_STATE, and the filtering that it asks for.
class Sampler {
public:
  Sampler(const Message &M, bool HasHeader, const Image &Source);
  Color sample(std::array<float, 3> Where) const;

private:
  enum Mode { Repeat, Mirror, Clamp, Border = 4 };
  Color fetch(Coordinates Where) const;

  Launch &Kernel;
  const Image &Source;
  std::array<uint32_t, 4> State;
  uint64_t Base;
};

} // namespace

Sampler::Sampler(const Message &M, bool HasHeader, const Image &Source)
    : Kernel(*M.T.Kernel), Source(Source) {
  uint32_t Table = HasHeader ? M.T.get<uint32_t>(M.I.Sources[0].Offset + 12)
                             : Kernel.Samplers;
  Base = Table & 1 ? Kernel.Bases.BindlessSampler : Kernel.Bases.Dynamic;
  State = Kernel.Memory.read<decltype(State)>(Base + (Table & ~15u) +
                                              sizeof(State) * M.get(8, 4));
}

/// Applies the addressing modes to a pixel's place.
Color Sampler::fetch(Coordinates Where) const {
  for (unsigned Axis = 0; Axis < Source.getRank(); ++Axis) {
    int32_t &At = Where[Axis], Size = Source.getExtent()[Axis];
    switch (getBits(State[3], 6 - 3 * Axis, 3)) {
    case Repeat:
      At = mod(At, Size);
      break;
    case Mirror:
      At = mod(At, 2 * Size);
      At = std::min(At, 2 * Size - 1 - At);
      break;
    case Clamp:
      At = std::clamp(At, 0, Size - 1);
      break;
    case Border:
      if (At < 0 || At >= Size)
        return Source.arrange(Kernel.Memory.read<Color>(Kernel.Bases.Dynamic +
                                                        (State[2] & ~63u)));
      break;
    default:
      Kernel.stopAt("a sampler's addressing mode");
    }
  }
  return Source.read(Where);
}

Color Sampler::sample(std::array<float, 3> Where) const {
  bool IsNormalized = !getBits(State[3], 10);
  bool IsLinear = getBits(State[0], 17, 3) && !Source.hasIntegers();
  unsigned Rank = Source.getRank();
  Coordinates First = {};
  std::array<float, 3> Fraction = {};
  for (unsigned Axis = 0; Axis < Rank; ++Axis) {
    float At = Where[Axis] * (IsNormalized ? Source.getExtent()[Axis] : 1) -
               (IsLinear ? 0.5f : 0);
    First[Axis] = convert<int32_t, true>(std::floor(At));
    Fraction[Axis] = At - std::floor(At);
  }
  if (Source.isArray())
    First[Rank] = std::clamp(convert<int32_t, true>(roundeven(Where[Rank])), 0,
                             Source.getExtent()[Rank] - 1);
  if (!IsLinear)
    return fetch(First);

  std::array<float, 4> Sum = {};
  for (unsigned Corner = 0; Corner < 1u << Rank; ++Corner) {
    Coordinates Place = First;
    float Weight = 1;
    for (unsigned Axis = 0; Axis < Rank; ++Axis) {
      Place[Axis] += getBits(Corner, Axis);
      Weight *= getBits(Corner, Axis) ? Fraction[Axis] : 1 - Fraction[Axis];
    }
    if (Weight != 0)
      for (auto [Total, Channel] : zip(Sum, fetch(Place)))
        Total += Weight * bit_cast<float>(Channel);
  }
  return std::bit_cast<Color>(Sum);
}

/// Puts a lane's \p Channels of \p Value into the message's result, packed.
static void reply(const Message &M, unsigned Lane, unsigned Channels,
                  const Color &Value) {
  unsigned Stride = M.getComponentStride(4), At = 0;
  unsigned Room = M.get(20, 5) * getPart().Arch.RegisterBytes;
  forEachLane(Channels, [&](unsigned Channel) {
    if (At < Room)
      M.T.set(M.I.Result.Offset + At + 4 * Lane, Value[Channel]);
    At += Stride;
  });
}

/// The parameters are the coordinates, and then for a write the \p Channels.
static void transferPixels(const Message &M, const Image &Pixels,
                           const Parameters &Given, unsigned Channels,
                           bool IsWrite) {
  unsigned NumCoordinates = Given.size() - (IsWrite ? popcount(Channels) : 0);
  forEachLane(M.Mask, [&](unsigned Lane) {
    Coordinates Where = {};
    for (unsigned Axis = 0; Axis < std::min(NumCoordinates, 3u); ++Axis)
      Where[Axis] = Given.get<int32_t>(Axis, Lane);
    if (!IsWrite)
      return reply(M, Lane, Channels, Pixels.read(Where));
    Color Value = {};
    unsigned Next = NumCoordinates;
    forEachLane(Channels, [&](unsigned Channel) {
      Value[Channel] = Given.get<uint32_t>(Next++, Lane);
    });
    Pixels.write(Where, Value);
  });
}

void accessImage(const Message &M) {
  unsigned Op = M.get(0, 6);
  if (Op != lsc::LoadQuad && Op != lsc::StoreQuad)
    M.T.Kernel->stopAt("a typed message");
  transferPixels(M, Image(*M.T.Kernel, M.findSurface()),
                 Parameters(M, /*HasHeader=*/false), M.get(12, 4),
                 Op == lsc::StoreQuad);
}

void accessLegacyImage(const Message &M) {
  constexpr unsigned TypedRead = 0x05, TypedWrite = 0x0D;
  unsigned Op = M.get(14, 5);
  if (Op != TypedRead && Op != TypedWrite)
    M.T.Kernel->stopAt("a message");
  transferPixels(M, Image(*M.T.Kernel, M.findLegacySurface()),
                 Parameters(M, M.get(19)), M.get(8, 4) ^ 15, Op == TypedWrite);
}

void sampleImage(const Message &M) {
  enum {
    Sample = 0,
    SampleAtLevel = 2,
    Load = 7,
    GetSize = 0x0A,
    SampleAtZero = 0x18,
    LoadAtZero = 0x1A
  };
  Launch &Kernel = *M.T.Kernel;
  bool HasHeader = M.get(19);
  uint32_t Header =
      HasHeader ? M.T.get<uint32_t>(M.I.Sources[0].Offset + 8) : 0;
  if (M.get(29, 2) || getBits(Header, 0, 12))
    Kernel.stopAt("sampling with 16-bit values or with offsets");
  unsigned Channels = getBits(Header, 12, 4) ^ 15, Op = M.get(12, 5);
  Image Pixels(Kernel, M.findLegacySurface());
  Parameters Given(M, HasHeader);

  if (Op == GetSize)
    return forEachLane(M.Mask, [&](unsigned Lane) {
      auto [Width, Height, Depth] = Pixels.getExtent();
      reply(
          M, Lane, Channels,
          std::bit_cast<Color>(std::array{Width, Height, Depth, /*levels*/ 1}));
    });
  // The level of detail is among the parameters, but images here have only one.
  if (Op == Load || Op == LoadAtZero)
    return forEachLane(M.Mask, [&](unsigned Lane) {
      auto Get = [&](unsigned Index) {
        return Given.get<int32_t>(Index, Lane);
      };
      reply(M, Lane, Channels,
            Pixels.read({Get(0), Get(1), Get(Op == Load ? 3 : 2)}));
    });
  if (Op != Sample && Op != SampleAtLevel && Op != SampleAtZero)
    Kernel.stopAt("a sampler message");
  Sampler Filter(M, HasHeader, Pixels);
  forEachLane(M.Mask, [&](unsigned Lane) {
    auto Get = [&](unsigned Axis) {
      return Given.get<float>(Axis + (Op == SampleAtLevel), Lane);
    };
    reply(M, Lane, Channels, Filter.sample({Get(0), Get(1), Get(2)}));
  });
}

} // namespace offload::simulator
