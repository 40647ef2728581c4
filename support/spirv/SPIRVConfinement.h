//===- SPIRVConfinement.h - Kernels that chase no pointers ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SPIRVCONFINEMENT_H
#define OFFLOAD_SUPPORT_SPIRVCONFINEMENT_H

#include "SPIRVModule.h"

#include "llvm/ADT/StringSet.h"

namespace offload::spirv {

/// Returns the names of the kernels that are *confined*: each global address
/// that they use is derived from a variable of the module, or from an aligned
/// word of 8 bytes in one of their arguments. So the arguments of a launch tell
/// which allocations it can reach. A kernel is left out in any case of doubt.
llvm::StringSet<> findConfinedKernels(const Module &Subject);

} // namespace offload::spirv

#endif
