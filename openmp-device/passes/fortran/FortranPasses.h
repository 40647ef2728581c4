//===- FortranPasses.h - The named passes on flang's IR ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_FORTRANPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_FORTRANPASSES_H

#include "PassLibrary.h"

namespace offload::link {

/// The passes and pipelines of this folder's Passes.def. The pipelines also use
/// LinkPasses.
extern const passes::PassLibrary FortranPasses;

} // namespace offload::link

#endif
