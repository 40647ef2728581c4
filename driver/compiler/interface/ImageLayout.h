//===- ImageLayout.h - Images and samplers as kernels get them --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shared with the device library, which has no standard library.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_IMAGELAYOUT_H
#define OFFLOAD_DRIVER_COMPILER_IMAGELAYOUT_H

#include <stdint.h>

namespace zep::compiler {

/// With the values of SPIR-V's Image Channel Data Type.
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

/// An image argument points to this. The pixels follow it, and then
/// ImageTailBytes that may be read.
struct alignas(128) ImageHeader {
  /// In pixels, and 1 in a dimension that the image lacks. An array's layers
  /// are the dimension after the last.
  uint32_t Size[3];
  uint32_t PixelBytes;
  uint64_t RowPitch, SlicePitch;
  ChannelType Type;
  uint32_t Order; ///< SPIR-V's Image Channel Order.
  /// Whether the two swizzles change anything.
  uint32_t IsSwizzled;
  /// For red, green, blue and alpha, the component in memory; and the reverse.
  uint8_t ReadSwizzle[4], WriteSwizzle[4];
};
constexpr uint32_t ImageTailBytes = 16;

/// With the values of SPIR-V's Sampler Addressing Mode.
enum class Addressing : uint8_t { None, Edge, Border, Repeat, Mirror };

/// A sampler is 64 bits: its Addressing in the lowest byte, and these.
constexpr uint64_t SamplerIsNormalized = 1 << 8, SamplerIsLinear = 1 << 9;

constexpr uint64_t packSampler(Addressing Mode, bool Normalized, bool Linear) {
  return uint64_t(Mode) | (Normalized ? SamplerIsNormalized : 0) |
         (Linear ? SamplerIsLinear : 0);
}

} // namespace zep::compiler

#endif
