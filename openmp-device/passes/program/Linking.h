//===- Linking.h - Reads and links modules ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_LINKING_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_LINKING_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace offload::link {

/// level-zero.cfg records this as the command line of each device object.
constexpr llvm::StringLiteral ObjectMark = "level-zero.cfg/2";

/// Gives \p Object that mark, which says that the link step may take it.
void markObject(llvm::Module &Object);

/// Parses the bitcode in \p File. An error tells the user how to rebuild it.
llvm::Expected<std::unique_ptr<llvm::Module>>
readBitcode(llvm::LLVMContext &Context, llvm::MemoryBufferRef File);

/// The same, but leaves out the bodies of functions. \p File must outlive the
/// module.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSymbols(llvm::LLVMContext &Context, llvm::MemoryBufferRef File);

/// Opens the bitcode \p Name in the installation's folder of libraries. Only
/// the code that gets linked is read from the file.
llvm::Expected<std::unique_ptr<llvm::Module>>
openInstalled(llvm::LLVMContext &Context, llvm::StringRef Name);

/// Links \p Part into \p Program. An error refers to \p Part as \p Name.
llvm::Error linkInto(llvm::Module &Program, std::unique_ptr<llvm::Module> Part,
                     const llvm::Twine &Name, unsigned Flags = 0);

} // namespace offload::link

#endif
