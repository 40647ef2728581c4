//===- Sampler.h - How kernels read images ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_SAMPLER_H
#define OFFLOAD_ADAPTERS_UR_SAMPLER_H

#include "Context.h"

namespace adapter {

/// One sampler on each device of the context that has images. Immutable.
class Sampler : public Counted<Sampler> {
public:
  Sampler(Context &Owner, const ur_sampler_desc_t &Desc)
      : Owner(&Owner), Desc(Desc) {}

  const Ref<Context> Owner;
  const ur_sampler_desc_t Desc;
  /// Indexed by ContextDevice::Slot. Null for a device without images.
  SmallVector<OwnedSampler, 2> Copies;
};

} // namespace adapter

#endif
