//===- CompileToPTX.h - From the neutral IR to PTX --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_CODEGEN_COMPILETOPTX_H
#define ZEP_CUDA_CODEGEN_COMPILETOPTX_H

#include "PassLibrary.h"
#include "ProgramInfo.h"
#include "cuda/PTXImage.h"

namespace zep::cuda {

/// The passes of Passes.def.
extern const offload::passes::PassLibrary CUDAPasses;

/// Compiles \p Source for a GPU whose compute capability, times ten, is
/// \p Capability.
llvm::Expected<PTXImage> compileToPTX(const compiler::Program &Source,
                                      int Capability,
                                      llvm::LLVMContext &Context);

} // namespace zep::cuda

#endif
