//===- CompileForCPU.h - From the neutral IR to an object file --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_COMPILEFORCPU_H
#define ZEP_CPU_CODEGEN_COMPILEFORCPU_H

#include "PassLibrary.h"
#include "ProgramInfo.h"

namespace zep::cpu {

/// The passes of Passes.def.
extern const offload::passes::PassLibrary CPUPasses;

/// Returns an ELF object for \p Processor with \p Features, both in LLVM's
/// spelling. cpu/KernelABI.h describes what the object defines.
llvm::Expected<std::string> compileForCPU(const compiler::Program &Source,
                                          llvm::StringRef Processor,
                                          llvm::StringRef Features,
                                          llvm::LLVMContext &Context);

} // namespace zep::cpu

#endif
