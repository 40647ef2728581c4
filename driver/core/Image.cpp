//===- Image.cpp - Images and samplers ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Image.h"

#include "Entry.h"

#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using namespace zep;
using compiler::ChannelType;
using compiler::ImageHeader;

namespace {

/// Those of Intel's GPUs. Buffer images are left out.
constexpr ze_device_image_properties_t ImageLimits{.maxImageDims1D = 16384,
                                                   .maxImageDims2D = 16384,
                                                   .maxImageDims3D = 2048,
                                                   .maxImageArraySlices = 2048,
                                                   .maxSamplers = 16,
                                                   .maxReadImageArgs = 128,
                                                   .maxWriteImageArgs = 128};

/// By ze_image_type_t.
constexpr const char *ImageTypeNames[] = {"1-D image", "1-D array", "2-D image",
                                          "2-D array", "3-D image", "buffer"};

/// By ze_image_format_layout_t, as far as those go that are not packed.
constexpr struct {
  uint8_t Components, Bytes;
} PixelLayouts[] = {{1, 1}, {1, 2}, {1, 4}, {2, 1}, {4, 1},
                    {2, 2}, {4, 2}, {2, 4}, {4, 4}};

/// By ze_image_format_type_t, for components of 1, 2 and 4 bytes.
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

/// By ze_sampler_address_mode_t.
constexpr compiler::Addressing AddressModes[] = {
    compiler::Addressing::None, compiler::Addressing::Repeat,
    compiler::Addressing::Edge, compiler::Addressing::Border,
    compiler::Addressing::Mirror};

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
    // A component that the pixel lacks is 0, but for alpha.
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

Expected<ImageHeader> describeImage(const Device &Dev,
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

size_t imageBytes(const ImageHeader &Header) {
  return sizeof(Header) + Header.SlicePitch * Header.Size[2] +
         compiler::ImageTailBytes;
}

Error createImage(Context &Owner, Device &Dev, const ze_image_desc_t &Desc,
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
  if (isStrict())
    std::memset(*Start, 0xa5, std::min<size_t>(Size, 8 << 20));
  return (new Image(Owner, Dev, Desc, *new (*Start) ImageHeader(*Header)))
      ->publish(Out);
}

/// An image is reached only as an argument, which makes it resident anyway.
Error checkResidency(const Context &Owner, const Device &Dev,
                     const Image &Subject) {
  if (&Subject.Owner != &Owner)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the image belongs to another context");
  if (!Subject.Dev.contains(Dev))
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the image was made for another device");
  return Error::success();
}

} // namespace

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
  if (Wanted.IsWritten && !IsWritable && isStrict())
    return violation("I1", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     Parameter + " is written, but the image was made without "
                                 "ZE_IMAGE_FLAG_KERNEL_WRITE");
  return Error::success();
}

void Image::close() {
  size_t Size = imageBytes(Header);
  Dev.unreserve(Size);
  consumeError(Dev.Hardware.release(backend::MemoryKind::Device, &Header, Size,
                                    alignof(ImageHeader)));
}

ze_result_t zeDeviceGetImageProperties(ze_device_handle_t Handle,
                                       ze_device_image_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    return answer(*Out, unwrap(Handle).Facts.HasImages
                            ? ImageLimits
                            : ze_device_image_properties_t{});
  });
}

ze_result_t zeImageGetProperties(ze_device_handle_t Dev,
                                 const ze_image_desc_t *Desc,
                                 ze_image_properties_t *Out) {
  return enter(__func__, {Dev, Desc, Out}, [&] {
    if (Error Err = describeImage(unwrap(Dev), *Desc).takeError())
      return Err;
    bool Blends = Desc->format.type >= ZE_IMAGE_FORMAT_TYPE_UNORM;
    return answer(*Out,
                  {.samplerFilterFlags =
                       ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT |
                       (Blends ? ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR : 0U)});
  });
}

ze_result_t zeImageCreate(ze_context_handle_t Owner, ze_device_handle_t Dev,
                          const ze_image_desc_t *Desc, ze_image_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    return createImage(unwrap(Owner), unwrap(Dev), *Desc, Out);
  });
}

ze_result_t zeImageDestroy(ze_image_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeContextMakeImageResident(ze_context_handle_t Owner,
                                       ze_device_handle_t Dev,
                                       ze_image_handle_t Subject) {
  return enter(__func__, {Owner, Dev, Subject}, [&] {
    return checkResidency(unwrap(Owner), unwrap(Dev), unwrap(Subject));
  });
}

ze_result_t zeContextEvictImage(ze_context_handle_t Owner,
                                ze_device_handle_t Dev,
                                ze_image_handle_t Subject) {
  return enter(__func__, {Owner, Dev, Subject}, [&] {
    return checkResidency(unwrap(Owner), unwrap(Dev), unwrap(Subject));
  });
}

ze_result_t zeSamplerCreate(ze_context_handle_t Owner, ze_device_handle_t Dev,
                            const ze_sampler_desc_t *Desc,
                            ze_sampler_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    if (Error Err = unwrap(Owner).checkMember(unwrap(Dev)))
      return Err;
    if (Error Err = requireImages(unwrap(Dev), "a sampler"))
      return Err;
    if (Desc->addressMode >= std::size(AddressModes) ||
        Desc->filterMode > ZE_SAMPLER_FILTER_MODE_LINEAR)
      return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                       "unknown address or filter mode");
    uint64_t Bits = compiler::packSampler(AddressModes[Desc->addressMode],
                                          Desc->isNormalized, Desc->filterMode);
    return (new Sampler(ObjectKind::Sampler, unwrap(Owner), unwrap(Dev), Bits))
        ->publish(Out);
  });
}

ze_result_t zeSamplerDestroy(ze_sampler_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}
