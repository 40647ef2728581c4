//===- Sampler.cpp - How kernels read images ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sampler.h"
#include "Entry.h"

namespace adapter {
namespace {

Error createSampler(Context &Owner, const ur_sampler_desc_t &Given,
                    Sampler *&Out) {
  static constexpr std::pair<ur_sampler_addressing_mode_t, olx_addressing_t>
      Modes[] = {
          {UR_SAMPLER_ADDRESSING_MODE_NONE, OLX_ADDRESSING_NONE},
          {UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, OLX_ADDRESSING_EDGE},
          {UR_SAMPLER_ADDRESSING_MODE_CLAMP, OLX_ADDRESSING_BORDER},
          {UR_SAMPLER_ADDRESSING_MODE_REPEAT, OLX_ADDRESSING_REPEAT},
          {UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT, OLX_ADDRESSING_MIRROR}};
  const auto *Mode = llvm::find_if(
      Modes, [&](auto &Row) { return Row.first == Given.addressingMode; });
  if (Mode == std::end(Modes) ||
      Given.filterMode > UR_SAMPLER_FILTER_MODE_LINEAR)
    return makeError(UR_RESULT_ERROR_INVALID_ENUMERATION,
                     "the addressing or filter mode is not known");
  olx_sampler_desc_t Desc{sizeof(Desc), Mode->second,
                          Given.filterMode == UR_SAMPLER_FILTER_MODE_LINEAR
                              ? OLX_FILTER_LINEAR
                              : OLX_FILTER_NEAREST,
                          Given.normalizedCoords};

  Ref<Sampler> New = new Sampler(Owner, Given);
  bool IsAnywhere = false;
  for (const ContextDevice &On : Owner.getAllDevices()) {
    auto &Copy = New->Copies.emplace_back();
    if (!On.Owner.supports(OLX_FEATURE_IMAGES))
      continue;
    if (Error Err = check(create(Copy, olxCreateSampler, On.Offload, &Desc)))
      return Err;
    IsAnywhere = true;
  }
  if (!IsAnywhere)
    return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                     "'" + Owner.getDevices()[0]->Name + "' has no samplers");
  return publish(std::move(New), Out);
}

Error querySampler(Sampler &Self, ur_sampler_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_SAMPLER_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_SAMPLER_INFO_CONTEXT:
    return Answer(Self.Owner.get());
  case UR_SAMPLER_INFO_NORMALIZED_COORDS:
    return Answer(Self.Desc.normalizedCoords);
  case UR_SAMPLER_INFO_ADDRESSING_MODE:
    return Answer(Self.Desc.addressingMode);
  case UR_SAMPLER_INFO_FILTER_MODE:
    return Answer(Self.Desc.filterMode);
  default:
    return makeUnknownKeyError(Key);
  }
}

} // namespace

UR_ENTRY(urSamplerCreate, createSampler)
UR_ENTRY(urSamplerRetain, retain<Sampler>)
UR_ENTRY(urSamplerRelease, release<Sampler>)
UR_ENTRY(urSamplerGetInfo, querySampler)

} // namespace adapter
