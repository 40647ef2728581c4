//===- Programs.h - Makes programs from SPIR-V, and links them --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// CompilerClient.h says what translate, merge and resolve do for the driver.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_PROGRAM_PROGRAMS_H
#define ZEP_COMPILER_PROGRAM_PROGRAMS_H

#include "ProgramInfo.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace zep::compiler {

/// Returns the reader's output for \p SPIRV, verified, before any pass has run.
/// Sets \p UsesFP64 to whether the module declares the type `double`.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSPIRV(llvm::StringRef SPIRV, const BuildOptions &Options,
          llvm::LLVMContext &Context, bool &UsesFP64);

/// Appends warnings about \p Options to \p Log.
llvm::Expected<Program> translate(llvm::StringRef SPIRV,
                                  llvm::StringRef Options,
                                  llvm::LLVMContext &Context, std::string &Log);

llvm::Expected<Program> merge(llvm::ArrayRef<Program> Parts,
                              llvm::LLVMContext &Context);

llvm::Expected<Program> resolve(llvm::ArrayRef<Program> Programs,
                                size_t Importer, llvm::LLVMContext &Context);

/// Runs \p Pipeline on \p M, and returns the result with its description.
/// \p Job names the folder of the IR dumps.
llvm::Expected<Program> makeProgram(llvm::Module &M, llvm::StringRef Job,
                                    llvm::StringRef Pipeline,
                                    const BuildOptions &Options, bool UsesFP64);

} // namespace zep::compiler

#endif
