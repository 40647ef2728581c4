//===- ImageLayout.h - Images and samplers as kernels get them --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver and the device library both include this header. The device
// library has no standard library, so this header uses none.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_INTERFACE_IMAGELAYOUT_H
#define ZEP_COMPILER_INTERFACE_IMAGELAYOUT_H

#include <stdint.h>

namespace zep::compiler {

/// The type of a pixel's components. The values are those of SPIR-V's Image
/// Channel Data Type.
enum class ChannelType : uint32_t {
  SNorm8 = 0,
  SNorm16 = 1,
  UNorm8 = 2,
  UNorm16 = 3,
  SInt8 = 7,
  SInt16 = 8,
  SInt32 = 9,
  UInt8 = 10,
  UInt16 = 11,
  UInt32 = 12,
  Half = 13,
  Float = 14,
};

/// A swizzle names one of a pixel's four components, or one of these.
constexpr uint8_t SwizzleZero = 4, SwizzleOne = 5;

/// The header that an image argument points to. The pixels follow it, and after
/// them ImageTailBytes that kernels may read.
struct alignas(128) ImageHeader {
  /// The size in pixels, or 1 in a dimension that the image lacks. The layers
  /// of an array count as the dimension after the last.
  uint32_t Size[3];
  uint32_t PixelBytes;
  uint64_t RowPitch, SlicePitch;
  ChannelType Type;
  uint32_t Order; ///< SPIR-V's Image Channel Order.
  /// Whether the two swizzles change anything.
  uint32_t IsSwizzled;
  /// ReadSwizzle gives the component in memory for red, green, blue and alpha.
  /// WriteSwizzle is the inverse.
  uint8_t ReadSwizzle[4], WriteSwizzle[4];
};
constexpr uint32_t ImageTailBytes = 16;

/// How a sampler treats coordinates outside the image. The values are those of
/// SPIR-V's Sampler Addressing Mode.
enum class Addressing : uint8_t { None, Edge, Border, Repeat, Mirror };

/// A sampler has 64 bits: its Addressing in the lowest byte, and these flags.
constexpr uint64_t SamplerIsNormalized = 1 << 8, SamplerIsLinear = 1 << 9;

constexpr uint64_t packSampler(Addressing Mode, bool Normalized, bool Linear) {
  return uint64_t(Mode) | (Normalized ? SamplerIsNormalized : 0) |
         (Linear ? SamplerIsLinear : 0);
}

} // namespace zep::compiler

#endif
