//===- TextureAPI.cpp - API functions for textures and samplers -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The API calls an array of pixels an "image", as Level Zero does. The code
// calls it a texture, because LLVM uses "image" for a program's binary.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "Texture.h"

using namespace offload;

static Expected<TextureMakerTy &> getTextureMaker(GenericDeviceTy &Device) {
  Expected<TextureMakerTy &> Maker = Device.getTextureMaker();
  if (!Maker)
    return Maker;
  if (Error Err = Device.checkAlive())
    return Err;
  return Maker;
}

static Error makeShortDescError() {
  return makeError(OL_ERRC_INVALID_SIZE, "Desc->StructSize is too small");
}

static Expected<olx_image_desc_t> readTextureDesc(const olx_image_desc_t &Given,
                                                  GenericDeviceTy &Device) {
  Expected<TextureMakerTy &> Maker = getTextureMaker(Device);
  if (!Maker)
    return Maker.takeError();
  if (Given.StructSize < offsetof(olx_image_desc_t, Type) + sizeof(Given.Type))
    return makeShortDescError();
  return TextureTy::complete(Given, Maker->getLimits());
}

Error offload::olxGetImageLimitsImpl(Live<DeviceObject> &Object,
                                     olx_image_limits_t *Out) {
  GenericDeviceTy &Device = Object->Device;
  return writeStruct(Out,
                     Device.supports(OLX_FEATURE_IMAGES)
                         ? llvm::cantFail(Device.getTextureMaker()).getLimits()
                         : olx_image_limits_t());
}

Error offload::olxCreateImageImpl(Live<DeviceObject> &Object,
                                  const olx_image_desc_t *Given,
                                  olx_image_handle_t *Out) {
  Expected<olx_image_desc_t> Desc = readTextureDesc(*Given, Object->Device);
  if (!Desc)
    return Desc.takeError();
  Expected<std::shared_ptr<TextureTy>> Made =
      llvm::cantFail(Object->Device.getTextureMaker()).create(*Desc);
  if (!Made)
    return Made.takeError();
  return publish<TextureObject>(Out, std::move(*Made));
}

Error offload::olxImportImageImpl(Live<DeviceObject> &Object,
                                  const olx_image_desc_t *Given, void *Native,
                                  olx_ownership_t Ownership,
                                  olx_image_handle_t *Out) {
  Expected<NativeImport> Import = checkImport(Object->Device, Ownership);
  if (!Import)
    return Import.takeError();
  Expected<olx_image_desc_t> Desc = readTextureDesc(*Given, Object->Device);
  if (!Desc)
    return Desc.takeError();
  return publish<TextureObject>(Out,
                                llvm::cantFail(Object->Device.getTextureMaker())
                                    .adopt(*Desc, Native, Import->Own));
}

Error offload::olxGetNativeImageImpl(Live<TextureObject> &Object, void **Out) {
  *Out = Object->Texture->getNative();
  return Error::success();
}

static Error transferPixels(TextureTy::Direction Way, Live<QueueObject> &Queue,
                            Live<TextureObject> &Object,
                            const olx_image_region_t *Region,
                            const olx_rect_t *Rect) {
  RectCopy::End Memory;
  Live<DeviceObject> Owner;
  if (Error Err = readRect(*Rect, Way == TextureTy::ToMemory ? "Dst" : "Src",
                           Memory, Owner))
    return Err;
  return Object->Texture->transfer(*Queue->Queue, *Region, Way, Memory,
                                   Owner->Device);
}

Error offload::olxWriteImageImpl(Live<QueueObject> &Queue,
                                 Live<TextureObject> &Object,
                                 const olx_image_region_t *Region,
                                 const olx_rect_t *Src) {
  return transferPixels(TextureTy::FromMemory, Queue, Object, Region, Src);
}

Error offload::olxReadImageImpl(Live<QueueObject> &Queue,
                                Live<TextureObject> &Object,
                                const olx_image_region_t *Region,
                                const olx_rect_t *Dst) {
  return transferPixels(TextureTy::ToMemory, Queue, Object, Region, Dst);
}

Error offload::olxCopyImageImpl(Live<QueueObject> &Queue,
                                Live<TextureObject> &To,
                                const ol_dimensions_t *Origin,
                                Live<TextureObject> &From,
                                const olx_image_region_t *Region) {
  return To->Texture->copy(*Queue->Queue, *Origin, *From->Texture, *Region);
}

Error offload::olxFillImageImpl(Live<QueueObject> &Queue,
                                Live<TextureObject> &Object,
                                const olx_image_region_t *Region,
                                const void *Pixel) {
  return Object->Texture->fill(*Queue->Queue, *Region, Pixel);
}

Error offload::olxCreateSamplerImpl(Live<DeviceObject> &Object,
                                    const olx_sampler_desc_t *Given,
                                    olx_sampler_handle_t *Out) {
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
  if (!Made)
    return Made.takeError();
  return publish<SamplerObject>(Out, std::move(*Made));
}

template <typename T>
static Error resolveArgument(Live<T> &Into, const void *Value, size_t Index) {
  typename T::Handle Handle = nullptr;
  std::memcpy(static_cast<void *>(&Handle), Value, sizeof(void *));
  return resolve(Into, Handle, "*Values[" + Twine(Index) + "]");
}

Error offload::setObjectArgument(ArgumentList &List,
                                 const GenericDeviceTy &Device, size_t Index,
                                 olx_argument_kind_t Kind, const void *Value,
                                 size_t Size) {
  if (unsigned(Kind) > OLX_ARGUMENT_SAMPLER)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Options->Kinds[" + Twine(Index) +
                         "] is no kind of argument");
  if (!Value)
    return makeNullPointerError("Values[" + Twine(Index) + "]");
  if (Size != sizeof(void *))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "Sizes[" + Twine(Index) +
                         "] must be the size of a handle, not " + Twine(Size));
  auto Add = [&](const std::shared_ptr<KernelObjectTy> &Object,
                 unsigned Dimensions) -> Error {
    if (&Object->Device != &Device)
      return makeError(OL_ERRC_INVALID_DEVICE,
                       "*Values[" + Twine(Index) +
                           "] belongs to another device");
    List.setObject(Index, Kind, Dimensions, Object->getNative(), Object);
    return Error::success();
  };
  if (Kind == OLX_ARGUMENT_SAMPLER) {
    Live<SamplerObject> Object;
    if (Error Err = resolveArgument(Object, Value, Index))
      return Err;
    return Add(Object->Sampler, 0);
  }
  Live<TextureObject> Object;
  if (Error Err = resolveArgument(Object, Value, Index))
    return Err;
  return Add(Object->Texture, Object->Texture->Desc.Dimensions);
}

Error offload::olxDestroyImageImpl(Live<TextureObject> &Object) {
  return retire(Object);
}

Error offload::olxDestroySamplerImpl(Live<SamplerObject> &Object) {
  return retire(Object);
}
