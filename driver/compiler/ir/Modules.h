//===- Modules.h - Loads programs and libraries as LLVM modules -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_IR_MODULES_H
#define ZEP_COMPILER_IR_MODULES_H

#include "ProgramInfo.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace zep::compiler {

llvm::Expected<std::unique_ptr<llvm::Module>>
parseProgram(const Program &P, llvm::LLVMContext &Context);

/// Returns the IR of \p P with the triple and data layout of \p Target, for a
/// code generator. Fails if the program still has imports.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadModule(const Program &P, llvm::LLVMContext &Context,
           const llvm::TargetMachine &Target);

/// Links the functions that \p M needs from a library of bitcode, and makes
/// them internal.
llvm::Error linkLibrary(llvm::Module &M, llvm::MemoryBufferRef Bitcode);

/// If \p F stands for a function of MathFunctions.def, returns that function's
/// name, such as "sin" or "native_sin". Otherwise the result is empty.
llvm::StringRef getMathName(const llvm::Function &F);

} // namespace zep::compiler

#endif
