//===- L0Texture.cpp - Level Zero's images and samplers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Texture.h"

#include "DeviceMemory.h"
#include "L0CommandList.h"

using namespace llvm;

namespace offload {
namespace {

ze_image_format_t toFormat(const olx_image_desc_t &Desc) {
  // Indexed by the number of channels, and by their size.
  constexpr ze_image_format_layout_t Layouts[3][3] = {
      {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_16,
       ZE_IMAGE_FORMAT_LAYOUT_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16,
       ZE_IMAGE_FORMAT_LAYOUT_32_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
       ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32}};
  // Indexed by olx_channel_type_t.
  constexpr ze_image_format_type_t Types[] = {
      ZE_IMAGE_FORMAT_TYPE_UNORM, ZE_IMAGE_FORMAT_TYPE_UNORM,
      ZE_IMAGE_FORMAT_TYPE_SNORM, ZE_IMAGE_FORMAT_TYPE_SNORM,
      ZE_IMAGE_FORMAT_TYPE_UINT,  ZE_IMAGE_FORMAT_TYPE_UINT,
      ZE_IMAGE_FORMAT_TYPE_UINT,  ZE_IMAGE_FORMAT_TYPE_SINT,
      ZE_IMAGE_FORMAT_TYPE_SINT,  ZE_IMAGE_FORMAT_TYPE_SINT,
      ZE_IMAGE_FORMAT_TYPE_FLOAT, ZE_IMAGE_FORMAT_TYPE_FLOAT};
  // Indexed by olx_channel_order_t: where red, green, blue and alpha come from.
  // Level Zero calls the components in memory R, G, B and A, whatever they
  // hold.
  constexpr StringLiteral Swizzles[] = {"R001", "000R", "RG01", "R00G", "RGBA",
                                        "BGRA", "GBAR", "ABGR", "RRRR", "RRR1"};
  auto Swizzle = [&](unsigned Channel) {
    return ze_image_format_swizzle_t(
        StringRef("RGBA01").find(Swizzles[Desc.Order][Channel]));
  };
  return {
      Layouts[countChannels(Desc.Order) / 2][getChannelBytes(Desc.Type) / 2],
      Types[Desc.Type],
      Swizzle(0),
      Swizzle(1),
      Swizzle(2),
      Swizzle(3)};
}

ze_image_region_t toRegion(ol_dimensions_t Origin, ol_dimensions_t Size) {
  return {Origin.x, Origin.y, Origin.z, Size.x, Size.y, Size.z};
}

class L0Texture final : public TextureTy {
public:
  L0Texture(L0DeviceCore &Device, const olx_image_desc_t &Desc,
            ze_image_handle_t Handle, bool Own)
      : TextureTy(Device, Desc), Context(Device.getContext()), Handle(Handle),
        Owned(Own ? Handle : nullptr, Context.Api.zeImageDestroy) {}

  void *getNative() const override { return Handle; }

private:
  bool isTight(ol_dimensions_t Size, const RectCopy::End &Memory) const {
    RectCopy::End Tight = getShape(Size).To;
    return Memory.RowPitch == Tight.RowPitch &&
           Memory.SlicePitch == Tight.SlicePitch;
  }

  bool canTransfer(ol_dimensions_t Size,
                   const RectCopy::End &Memory) const override {
    size_t Extent = (Size.z - 1) * Memory.SlicePitch +
                    (Size.y - 1) * Memory.RowPitch + getShape(Size).RowBytes;
    if (Context.Pins.clip(Memory.Ptr, Extent) < Extent)
      return false;
    return isTight(Size, Memory) ||
           (Context.hasExtension(ZE_IMAGE_COPY_EXT_NAME) &&
            Context.Api.zeCommandListAppendImageCopyFromMemoryExt &&
            Context.Api.zeCommandListAppendImageCopyToMemoryExt &&
            Memory.SlicePitch <= UINT32_MAX &&
            Memory.SlicePitch / Size.y >= Memory.RowPitch);
  }

  Error appendTransfer(StreamTy &Stream, const olx_image_region_t &Region,
                       Direction Way,
                       const RectCopy::End &Memory) const override {
    auto &List = static_cast<L0CommandList &>(Stream);
    ze_image_region_t Box = toRegion(Region.Origin, Region.Size);
    uint32_t RowPitch = Memory.RowPitch;
    uint32_t SlicePitch = Desc.Dimensions == 3 ? Memory.SlicePitch : 0;
    return List.append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
      uint32_t Waits = After != nullptr;
      if (isTight(Region.Size, Memory))
        return Way == ToMemory
                   ? L0_CALL(Context, zeCommandListAppendImageCopyToMemory,
                             List.get(), Memory.Ptr, Handle, &Box, Done, Waits,
                             After)
                   : L0_CALL(Context, zeCommandListAppendImageCopyFromMemory,
                             List.get(), Handle, Memory.Ptr, &Box, Done, Waits,
                             After);
      return Way == ToMemory
                 ? L0_CALL(Context, zeCommandListAppendImageCopyToMemoryExt,
                           List.get(), Memory.Ptr, Handle, &Box, RowPitch,
                           SlicePitch, Done, Waits, After)
                 : L0_CALL(Context, zeCommandListAppendImageCopyFromMemoryExt,
                           List.get(), Handle, Memory.Ptr, &Box, RowPitch,
                           SlicePitch, Done, Waits, After);
    });
  }

  Error appendCopy(StreamTy &Stream, ol_dimensions_t Origin,
                   const TextureTy &From,
                   const olx_image_region_t &Region) const override {
    auto &List = static_cast<L0CommandList &>(Stream);
    ze_image_region_t Target = toRegion(Origin, Region.Size),
                      Source = toRegion(Region.Origin, Region.Size);
    return List.append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
      return L0_CALL(Context, zeCommandListAppendImageCopyRegion, List.get(),
                     Handle, static_cast<const L0Texture &>(From).Handle,
                     &Target, &Source, Done, After != nullptr, After);
    });
  }

  L0Context &Context;
  const ze_image_handle_t Handle;
  /// Null if the application owns the handle.
  const L0Handle<ze_image_handle_t> Owned;
};

class L0Sampler final : public KernelObjectTy {
public:
  L0Sampler(L0DeviceCore &Device, ze_sampler_handle_t Handle)
      : KernelObjectTy(Device),
        Handle(Handle, Device.getContext().Api.zeSamplerDestroy) {}

  void *getNative() const override { return ze_sampler_handle_t(Handle); }

private:
  const L0Handle<ze_sampler_handle_t> Handle;
};

} // namespace

olx_image_limits_t L0TextureMaker::getLimits() const {
  const ze_device_image_properties_t &Images = Device.getProperties().Images;
  return {.MaxSize1D = Images.maxImageDims1D,
          .MaxSize2D = Images.maxImageDims2D,
          .MaxSize3D = Images.maxImageDims3D,
          .MaxSamplers = Images.maxSamplers,
          .MaxReadImages = Images.maxReadImageArgs,
          .MaxWriteImages = Images.maxWriteImageArgs};
}

Expected<std::shared_ptr<TextureTy>>
L0TextureMaker::create(const olx_image_desc_t &Desc) {
  L0Context &Context = Device.getContext();
  if (Error Err = Context.activate())
    return Err;
  constexpr ze_image_type_t Shapes[] = {ZE_IMAGE_TYPE_1D, ZE_IMAGE_TYPE_2D,
                                        ZE_IMAGE_TYPE_3D};
  ze_image_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
                         .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
                         .type = Shapes[Desc.Dimensions - 1],
                         .format = toFormat(Desc),
                         .width = Desc.Size.x,
                         .height = Desc.Size.y,
                         .depth = Desc.Size.z};
  ze_image_handle_t Raw = nullptr;
  auto Create = [&] {
    return Context.Api.zeImageCreate(Context.get(), Device.get(), &Wanted,
                                     &Raw);
  };
  ze_result_t Result = Create();
  // The pools may hold enough idle memory.
  if (Result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) {
    Device.getMemory().getManager().trim();
    Result = Create();
  }
  if (Error Err = Context.check("zeImageCreate", Result))
    return Err;
  return adopt(Desc, Raw, /*Own=*/true);
}

std::shared_ptr<TextureTy> L0TextureMaker::adopt(const olx_image_desc_t &Desc,
                                                 void *Native, bool Own) {
  return std::make_shared<L0Texture>(Device, Desc, ze_image_handle_t(Native),
                                     Own);
}

Expected<std::shared_ptr<KernelObjectTy>>
L0TextureMaker::createSampler(const olx_sampler_desc_t &Desc) {
  L0Context &Context = Device.getContext();
  if (Error Err = Context.activate())
    return Err;
  // Indexed by olx_addressing_t.
  ze_sampler_address_mode_t Modes[] = {
      ZE_SAMPLER_ADDRESS_MODE_NONE, ZE_SAMPLER_ADDRESS_MODE_CLAMP,
      ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, ZE_SAMPLER_ADDRESS_MODE_REPEAT,
      ZE_SAMPLER_ADDRESS_MODE_MIRROR};
  // Drivers before API 1.3 swap the meaning of these two modes.
  if (!Context.hasApi(3))
    std::swap(Modes[OLX_ADDRESSING_EDGE], Modes[OLX_ADDRESSING_BORDER]);
  ze_sampler_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_SAMPLER_DESC,
                           .addressMode = Modes[Desc.Addressing],
                           .filterMode = Desc.Filter == OLX_FILTER_LINEAR
                                             ? ZE_SAMPLER_FILTER_MODE_LINEAR
                                             : ZE_SAMPLER_FILTER_MODE_NEAREST,
                           .isNormalized = Desc.IsNormalized};
  ze_sampler_handle_t Raw = nullptr;
  if (Error Err = L0_CALL(Context, zeSamplerCreate, Context.get(), Device.get(),
                          &Wanted, &Raw))
    return Err;
  return std::make_shared<L0Sampler>(Device, Raw);
}

} // namespace offload
