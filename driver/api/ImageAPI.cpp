//===- ImageAPI.cpp - Entry points for images and samplers ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "Image.h"

using namespace llvm;
using namespace zep;

/// Indexed by ze_sampler_address_mode_t.
constexpr compiler::Addressing AddressModes[] = {
    compiler::Addressing::None, compiler::Addressing::Repeat,
    compiler::Addressing::Edge, compiler::Addressing::Border,
    compiler::Addressing::Mirror};

/// Only checks the arguments. A kernel gets an image only as an argument, which
/// makes the image resident anyway.
static Error checkResidency(const Context &Owner, const Device &Dev,
                            const Image &Subject) {
  if (&Subject.Owner != &Owner)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the image belongs to another context");
  if (!Subject.Dev.contains(Dev))
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the image was made for another device");
  return Error::success();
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
    return Image::create(unwrap(Owner), unwrap(Dev), *Desc, Out);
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
