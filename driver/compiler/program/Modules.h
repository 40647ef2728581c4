//===- Modules.h - Programs as LLVM modules ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_COMPILER_MODULES_H
#define OFFLOAD_DRIVER_COMPILER_MODULES_H

#include "NeutralIR.h"

namespace llvm {
class MemoryBufferRef;
} // namespace llvm

namespace zep::compiler {

// Program.cpp

llvm::Expected<std::unique_ptr<llvm::Module>>
parseProgram(const Program &P, llvm::LLVMContext &Context);

/// Verifies \p M and stores it. Of \p Info, the Options, Relocations and
/// UsesFP64 are given, and the rest is derived.
llvm::Expected<std::unique_ptr<Program>> makeProgram(llvm::Module &M,
                                                     ProgramInfo Info);

/// Links what \p M needs of a library of bitcode, as internal functions.
llvm::Error linkLibrary(llvm::Module &M, llvm::MemoryBufferRef Bitcode);

/// Links what \p M needs of library/.
llvm::Error linkDeviceLibrary(llvm::Module &M);

/// Makes what \p M defines internal, apart from what \p Keep accepts, and drops
/// all that is then unused.
llvm::Error keepOnly(llvm::Module &M,
                     llvm::function_ref<bool(llvm::StringRef Symbol)> Keep);

// Link.cpp: Compiler's functions of the same names.

llvm::Expected<std::unique_ptr<Program>>
merge(std::span<const Program *const> Parts, llvm::LLVMContext &Context);

llvm::Expected<std::unique_ptr<Program>>
resolve(const Program &Importer, std::span<const Program *const> Exporters,
        llvm::LLVMContext &Context);

} // namespace zep::compiler

#endif
