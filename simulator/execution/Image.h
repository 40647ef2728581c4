//===- Image.h - Pixels of a surface ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_IMAGE_H
#define OFFLOAD_SIMULATOR_IMAGE_H

#include "execution/Message.h"

namespace offload::simulator {

/// Red, green, blue and alpha: integers if the format has such, or else the
/// bits of floats.
using Color = std::array<uint32_t, 4>;
using Coordinates = std::array<int32_t, 3>;

/// An image as one message sees it. Pixels lie in rows whatever the tiling,
/// which only the GPU ever sees.
class Image {
public:
  Image(Launch &Kernel, const Surface &State);

  /// How many coordinates name a place. That of an array's layer follows them.
  unsigned getRank() const { return Rank; }
  bool isArray() const { return IsArray; }
  bool hasIntegers() const;
  /// The size along each coordinate.
  const Coordinates &getExtent() const { return Extent; }

  /// Outside the image, a read gives zeros and a write is dropped.
  Color read(Coordinates Where) const;
  void write(Coordinates Where, const Color &Value) const;

  /// Sets the channels that the format lacks, and orders them as the surface
  /// says.
  Color arrange(Color Raw) const;

  struct Format;

private:
  std::optional<uint64_t> locate(Coordinates Where) const;

  MemoryPort &Memory;
  const Surface State;
  const Format *Pixel;
  unsigned Rank;
  bool IsArray;
  Coordinates Extent = {1, 1, 1};
};

} // namespace offload::simulator

#endif
