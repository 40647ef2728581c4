//===- LinkPasses.h - The named passes of the link step ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_LINKPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_LINKPASSES_H

#include "PassLibrary.h"

namespace offload::link {

/// The passes and pipelines of Passes.def.
extern const passes::PassLibrary LinkPasses;

} // namespace offload::link

#endif
