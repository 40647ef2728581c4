//===- L0Texture.h - Level Zero's images and samplers -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0TEXTURE_H
#define OFFLOAD_L0TEXTURE_H

#include "L0DeviceCore.h"
#include "Texture.h"

namespace offload {

class L0TextureMaker final : public TextureMakerTy {
public:
  explicit L0TextureMaker(L0DeviceCore &Device) : Device(Device) {}

  olx_image_limits_t getLimits() const override;
  Expected<std::shared_ptr<TextureTy>>
  create(const olx_image_desc_t &Desc) override;
  std::shared_ptr<TextureTy> adopt(const olx_image_desc_t &Desc, void *Native,
                                   bool Own) override;
  Expected<std::shared_ptr<KernelObjectTy>>
  createSampler(const olx_sampler_desc_t &Desc) override;

private:
  L0DeviceCore &Device;
};

} // namespace offload

#endif
