//===- NativeBinary.h - The driver's native module format -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An ELF file. Each input of a module is a section ".spv", of the type that
// Intel's binaries give theirs, and a section ".ze_portable.options" after it.
// Code is generated anew on loading, so a binary suits every back end.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_API_NATIVEBINARY_H
#define ZEP_API_NATIVEBINARY_H

#include "Error.h"
#include "compiler/Compiler.h"

#include "llvm/ADT/ArrayRef.h"

namespace zep {

/// All that it takes to build one input of a module again.
struct ModuleInput {
  std::vector<uint8_t> SPIRV;
  std::string Options;

  /// Makes \p Constants the defaults of SPIRV, which the compiler has accepted.
  void specialize(llvm::ArrayRef<compiler::SpecConstant> Constants);
};

std::vector<uint8_t> writeNativeBinary(llvm::ArrayRef<ModuleInput> Inputs);

Expected<std::vector<ModuleInput>>
readNativeBinary(llvm::ArrayRef<uint8_t> File);

} // namespace zep

#endif
