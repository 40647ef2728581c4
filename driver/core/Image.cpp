//===- Image.cpp - Images and samplers ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Image.h"

#include "Arguments.h"
#include "Hooks.h"

#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using namespace zep;
using compiler::ChannelType;
using compiler::ImageHeader;

namespace {

/// Indexed by ze_image_type_t.
constexpr const char *ImageTypeNames[] = {"1-D image", "1-D array", "2-D image",
                                          "2-D array", "3-D image", "buffer"};

/// Indexed by ze_image_format_layout_t. The packed layouts, which come after
/// these, are not supported.
constexpr struct {
  uint8_t Components, Bytes;
} PixelLayouts[] = {{1, 1}, {1, 2}, {1, 4}, {2, 1}, {4, 1},
                    {2, 2}, {4, 2}, {2, 4}, {4, 4}};

/// Indexed by ze_image_format_type_t, and then by the size of a component: 1, 2
/// or 4 bytes.
constexpr std::optional<ChannelType> ChannelTypes[][3] = {
    {ChannelType::UInt8, ChannelType::UInt16, ChannelType::UInt32},
    {ChannelType::SInt8, ChannelType::SInt16, ChannelType::SInt32},
    {ChannelType::UNorm8, ChannelType::UNorm16},
    {ChannelType::SNorm8, ChannelType::SNorm16},
    {std::nullopt, ChannelType::Half, ChannelType::Float}};

/// A swizzle has a letter for each of red, green, blue and alpha.
constexpr StringLiteral SwizzleLetters = "RGBA01";
constexpr std::pair<StringLiteral, spv::ImageChannelOrder> ChannelOrders[] = {
    {"R001", spv::ImageChannelOrder::R},
    {"000R", spv::ImageChannelOrder::A},
    {"RG01", spv::ImageChannelOrder::RG},
    {"R00G", spv::ImageChannelOrder::RA},
    {"BGRA", spv::ImageChannelOrder::BGRA},
    {"GBAR", spv::ImageChannelOrder::ARGB},
    {"ABGR", spv::ImageChannelOrder::ABGR},
    {"RRRR", spv::ImageChannelOrder::Intensity},
    {"RRR1", spv::ImageChannelOrder::Luminance}};

/// Fills in the members of \p Header that describe a pixel.
Error describeFormat(const ze_image_format_t &Format, ImageHeader &Header) {
  std::optional<ChannelType> Type;
  if (Format.layout < std::size(PixelLayouts) &&
      Format.type < std::size(ChannelTypes))
    Type = ChannelTypes[Format.type][PixelLayouts[Format.layout].Bytes / 2];
  if (!Type)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                     "there is no format of layout " +
                         Twine(unsigned(Format.layout)) + " and type " +
                         Twine(unsigned(Format.type)));
  auto [Components, Bytes] = PixelLayouts[Format.layout];
  Header.Type = *Type;
  Header.PixelBytes = Components * Bytes;

  std::string Letters;
  for (unsigned From : {Format.x, Format.y, Format.z, Format.w}) {
    if (From > ZE_IMAGE_FORMAT_SWIZZLE_X)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                       "there is no swizzle " + Twine(From));
    // A component that the pixel lacks reads as 0, or as 1 if it is alpha.
    if (From == ZE_IMAGE_FORMAT_SWIZZLE_A && From >= Components)
      From = compiler::SwizzleOne;
    else if (From >= Components && From != ZE_IMAGE_FORMAT_SWIZZLE_1)
      From = compiler::SwizzleZero;
    Header.ReadSwizzle[Letters.size()] = From;
    Letters += SwizzleLetters[From];
  }
  for (auto [Channel, Letter] : zip(Header.WriteSwizzle, SwizzleLetters))
    Channel = std::min<size_t>(Letters.find(Letter), compiler::SwizzleZero);
  Header.IsSwizzled = Letters != "RGBA";
  Header.Order = uint32_t(spv::ImageChannelOrder::RGBA);
  for (auto [Swizzle, Order] : ChannelOrders)
    if (Swizzle == Letters)
      Header.Order = uint32_t(Order);
  return Error::success();
}

/// Fills in the sizes and pitches of \p Header, whose pixel is already
/// described.
Error describeSize(const ze_image_desc_t &Desc, ImageHeader &Header) {
  using Edge = std::pair<uint64_t, uint32_t>; // A size, and its limit.
  constexpr Edge Flat{1, 1};
  Edge Layers{Desc.arraylevels, ImageLimits.maxImageArraySlices};
  uint32_t Max1 = ImageLimits.maxImageDims1D, Max2 = ImageLimits.maxImageDims2D,
           Max3 = ImageLimits.maxImageDims3D;
  const Edge Shapes[][3] = {
      {{Desc.width, Max1}, Flat, Flat},
      {{Desc.width, Max1}, Layers, Flat},
      {{Desc.width, Max2}, {Desc.height, Max2}, Flat},
      {{Desc.width, Max2}, {Desc.height, Max2}, Layers},
      {{Desc.width, Max3}, {Desc.height, Max3}, {Desc.depth, Max3}}};
  for (auto [Size, Wanted] : zip(Header.Size, Shapes[Desc.type])) {
    if (!Wanted.first || Wanted.first > Wanted.second)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
                       Twine("a ") + ImageTypeNames[Desc.type] +
                           " has a size of 1 to " + Twine(Wanted.second) +
                           " where this has " + Twine(Wanted.first));
    Size = Wanted.first;
  }
  Header.RowPitch = uint64_t(Header.Size[0]) * Header.PixelBytes;
  Header.SlicePitch = Header.RowPitch * Header.Size[1];
  return Error::success();
}

size_t imageBytes(const ImageHeader &Header) {
  return sizeof(Header) + Header.SlicePitch * Header.Size[2] +
         compiler::ImageTailBytes;
}

} // namespace

Expected<ImageHeader> zep::describeImage(const Device &Dev,
                                         const ze_image_desc_t &Desc) {
  if (Error Err = requireImages(Dev, "an image"))
    return Err;
  if (Error Err = checkFlags(Desc.flags, ZE_IMAGE_FLAG_KERNEL_WRITE |
                                             ZE_IMAGE_FLAG_BIAS_UNCACHED))
    return Err;
  if (Desc.type > ZE_IMAGE_TYPE_BUFFER)
    return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                     "unknown image type " + Twine(unsigned(Desc.type)));
  if (Desc.type == ZE_IMAGE_TYPE_BUFFER || Desc.miplevels || Desc.pNext)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                     "there are no buffer images, mipmaps or extensions");
  ImageHeader Header{};
  if (Error Err = describeFormat(Desc.format, Header))
    return Err;
  if (Error Err = describeSize(Desc, Header))
    return Err;
  return Header;
}

Error Image::create(Context &Owner, Device &Dev, const ze_image_desc_t &Desc,
                    ze_image_handle_t *Out) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  Expected<ImageHeader> Header = describeImage(Dev, Desc);
  if (!Header)
    return Header.takeError();
  size_t Size = imageBytes(*Header);
  if (Error Err = Dev.reserve(Size))
    return Err;
  Expected<void *> Start = Dev.Hardware.allocate(backend::MemoryKind::Device,
                                                 Size, alignof(ImageHeader));
  if (!Start) {
    Dev.unreserve(Size);
    return Start.takeError();
  }
  if (Hooks *Active = hooks())
    Active->imageAllocated({static_cast<uint8_t *>(*Start), Size});
  return (new Image(Owner, Dev, Desc, *new (*Start) ImageHeader(*Header)))
      ->publish(Out);
}

Error zep::requireImages(const Device &Dev, const Twine &What) {
  if (Dev.Facts.HasImages)
    return Error::success();
  return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   What + " needs a device with images, and " + Dev.Facts.Name +
                       " has none");
}

Error Image::checkFits(compiler::ImageInfo Wanted,
                       const Twine &Parameter) const {
  unsigned Declared = Wanted.IsBuffer
                          ? unsigned(ZE_IMAGE_TYPE_BUFFER)
                          : 2 * (Wanted.Dimensions - 1) + Wanted.IsArray;
  if (Declared != Type)
    return violation("I1", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     Parameter + " is a " + ImageTypeNames[Declared] +
                         ", not a " + ImageTypeNames[Type]);
  return Error::success();
}

void Image::close() {
  size_t Size = imageBytes(Header);
  Dev.unreserve(Size);
  consumeError(Dev.Hardware.release(backend::MemoryKind::Device, &Header, Size,
                                    alignof(ImageHeader)));
}
