//===- TextureAPI.cpp - Entry points for images and samplers --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Texture.h"

using namespace offload;

namespace {

using RegionPointer = NonNull<const olx_image_region_t *>;

Expected<TextureMakerTy &> getTextureMaker(GenericDeviceTy &Device) {
  if (Error Err = Device.require(OLX_FEATURE_IMAGES, "images or samplers"))
    return Err;
  if (Error Err = Device.checkAlive())
    return Err;
  return *Device.getTextureMaker();
}

Error makeShortDescError() {
  return makeError(OL_ERRC_INVALID_SIZE, "Desc->StructSize is too small");
}

Expected<olx_image_desc_t> readImageDesc(const olx_image_desc_t &Given,
                                         GenericDeviceTy &Device) {
  Expected<TextureMakerTy &> Maker = getTextureMaker(Device);
  if (!Maker)
    return Maker.takeError();
  if (Given.StructSize < offsetof(olx_image_desc_t, Type) + sizeof(Given.Type))
    return makeShortDescError();
  return TextureTy::complete(Given, Maker->getLimits());
}

Error getImageLimits(Live<DeviceObject> &Object,
                     NonNull<olx_image_limits_t *> Out) {
  GenericDeviceTy &Device = Object->Device;
  return writeStruct(Out.Value, Device.supports(OLX_FEATURE_IMAGES)
                                    ? Device.getTextureMaker()->getLimits()
                                    : olx_image_limits_t());
}

Error createImage(Live<DeviceObject> &Object,
                  NonNull<const olx_image_desc_t *> Given,
                  NonNull<olx_image_handle_t *> Out) {
  Expected<olx_image_desc_t> Desc = readImageDesc(*Given, Object->Device);
  if (!Desc)
    return Desc.takeError();
  Expected<std::shared_ptr<TextureTy>> Made =
      Object->Device.getTextureMaker()->create(*Desc);
  if (Made)
    *Out = Handles<ImageObject>.emplace(std::move(*Made));
  return Made.takeError();
}

Error importImage(Live<DeviceObject> &Object,
                  NonNull<const olx_image_desc_t *> Given,
                  NonNull<void *> Native, olx_ownership_t Ownership,
                  NonNull<olx_image_handle_t *> Out) {
  Expected<bool> Own = checkImport(Object->Device, Ownership);
  if (!Own)
    return Own.takeError();
  Expected<olx_image_desc_t> Desc = readImageDesc(*Given, Object->Device);
  if (Desc)
    *Out = Handles<ImageObject>.emplace(
        Object->Device.getTextureMaker()->adopt(*Desc, Native, *Own));
  return Desc.takeError();
}

Error getNativeImage(Live<ImageObject> &Image, NonNull<void **> Out) {
  *Out = Image->Texture->getNative();
  return Error::success();
}

template <TextureTy::Direction Way>
Error transferImage(Live<QueueObject> &Object, Live<ImageObject> &Image,
                    RegionPointer Region, NonNull<const olx_rect_t *> Rect) {
  RectCopy::End Memory;
  Live<DeviceObject> Owner;
  if (Error Err = readRect(*Rect, Way == TextureTy::ToMemory ? "Dst" : "Src",
                           Memory, Owner))
    return Err;
  return Image->Texture->transfer(*Object->Queue, *Region, Way, Memory,
                                  Owner->Device);
}

Error copyImage(Live<QueueObject> &Object, Live<ImageObject> &To,
                NonNull<const ol_dimensions_t *> Origin,
                Live<ImageObject> &From, RegionPointer Region) {
  return To->Texture->copy(*Object->Queue, *Origin, *From->Texture, *Region);
}

Error fillImage(Live<QueueObject> &Object, Live<ImageObject> &Image,
                RegionPointer Region, NonNull<const void *> Pixel) {
  return Image->Texture->fill(*Object->Queue, *Region, Pixel);
}

Error createSampler(Live<DeviceObject> &Object,
                    NonNull<const olx_sampler_desc_t *> Given,
                    NonNull<olx_sampler_handle_t *> Out) {
  Expected<TextureMakerTy &> Maker = getTextureMaker(Object->Device);
  if (!Maker)
    return Maker.takeError();
  const olx_sampler_desc_t &Desc = *Given;
  if (Desc.StructSize <= offsetof(olx_sampler_desc_t, IsNormalized))
    return makeShortDescError();
  if (unsigned(Desc.Addressing) > OLX_ADDRESSING_MIRROR)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Addressing " + Twine(unsigned(Desc.Addressing)) +
                         " is not a way of addressing");
  if (unsigned(Desc.Filter) > OLX_FILTER_LINEAR)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Filter " + Twine(unsigned(Desc.Filter)) +
                         " is not a filter");
  if (Desc.Addressing >= OLX_ADDRESSING_REPEAT && !Desc.IsNormalized)
    return makeError(OL_ERRC_INVALID_VALUE,
                     "REPEAT and MIRROR need normalized coordinates");
  Expected<std::shared_ptr<KernelObjectTy>> Made = Maker->createSampler(Desc);
  if (Made)
    *Out = Handles<SamplerObject>.emplace(std::move(*Made));
  return Made.takeError();
}

template <typename T>
Error resolveArgument(Live<T> &Into, const void *Value, size_t Index) {
  typename T::Handle Handle = nullptr;
  std::memcpy(static_cast<void *>(&Handle), Value, sizeof(void *));
  return resolve(Into, Handle,
                 [&] { return "*Values[" + std::to_string(Index) + "]"; });
}

} // namespace

Error offload::addObjectArgument(ArgumentList &List,
                                 const GenericDeviceTy &Device, size_t Index,
                                 olx_argument_kind_t Kind, const void *Value,
                                 size_t Size) {
  if (unsigned(Kind) > OLX_ARGUMENT_SAMPLER)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Options->Kinds[" + Twine(Index) +
                         "] is no kind of argument");
  if (!Value)
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER,
                         "Values[" + Twine(Index) + "]");
  if (Size != sizeof(void *))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "Sizes[" + Twine(Index) +
                         "] must be the size of a handle, not " + Twine(Size));
  auto Add = [&](const std::shared_ptr<KernelObjectTy> &Object,
                 unsigned Dimensions) {
    if (&Object->Device != &Device)
      return makeError(OL_ERRC_INVALID_DEVICE,
                       "*Values[" + Twine(Index) +
                           "] belongs to another device");
    return List.addObject(Kind, Dimensions, Object->getNative(), Object);
  };
  if (Kind == OLX_ARGUMENT_SAMPLER) {
    Live<SamplerObject> How;
    if (Error Err = resolveArgument(How, Value, Index))
      return Err;
    return Add(How->Sampler, 0);
  }
  Live<ImageObject> Image;
  if (Error Err = resolveArgument(Image, Value, Index))
    return Err;
  return Add(Image->Texture, Image->Texture->Desc.Dimensions);
}

OFFLOAD_EXTENSION(olxGetImageLimits, getImageLimits,
                  (ol_device_handle_t Device, olx_image_limits_t *Limits),
                  Device, Limits)
OFFLOAD_EXTENSION(olxCreateImage, createImage,
                  (ol_device_handle_t Device, const olx_image_desc_t *Desc,
                   olx_image_handle_t *Image),
                  Device, Desc, Image)
OFFLOAD_EXTENSION(olxImportImage, importImage,
                  (ol_device_handle_t Device, const olx_image_desc_t *Desc,
                   void *Native, olx_ownership_t Ownership,
                   olx_image_handle_t *Image),
                  Device, Desc, Native, Ownership, Image)
OFFLOAD_EXTENSION(olxGetNativeImage, getNativeImage,
                  (olx_image_handle_t Image, void **Native), Image, Native)
OFFLOAD_EXTENSION(olxDestroyImage, retire<ImageObject>,
                  (olx_image_handle_t Image), Image)
OFFLOAD_EXTENSION(olxWriteImage, transferImage<TextureTy::FromMemory>,
                  (ol_queue_handle_t Queue, olx_image_handle_t Image,
                   const olx_image_region_t *Region, const olx_rect_t *Src),
                  Queue, Image, Region, Src)
OFFLOAD_EXTENSION(olxReadImage, transferImage<TextureTy::ToMemory>,
                  (ol_queue_handle_t Queue, olx_image_handle_t Image,
                   const olx_image_region_t *Region, const olx_rect_t *Dst),
                  Queue, Image, Region, Dst)
OFFLOAD_EXTENSION(olxCopyImage, copyImage,
                  (ol_queue_handle_t Queue, olx_image_handle_t Dst,
                   const ol_dimensions_t *DstOrigin, olx_image_handle_t Src,
                   const olx_image_region_t *SrcRegion),
                  Queue, Dst, DstOrigin, Src, SrcRegion)
OFFLOAD_EXTENSION(olxFillImage, fillImage,
                  (ol_queue_handle_t Queue, olx_image_handle_t Image,
                   const olx_image_region_t *Region, const void *Pixel),
                  Queue, Image, Region, Pixel)
OFFLOAD_EXTENSION(olxCreateSampler, createSampler,
                  (ol_device_handle_t Device, const olx_sampler_desc_t *Desc,
                   olx_sampler_handle_t *Sampler),
                  Device, Desc, Sampler)
OFFLOAD_EXTENSION(olxDestroySampler, retire<SamplerObject>,
                  (olx_sampler_handle_t Sampler), Sampler)
