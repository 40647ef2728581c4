//===- NativeBinary.h - The driver's native module format -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An ELF file. Each input of a module is a section ".spv", of the type that
// Intel's binaries give theirs, and a section ".ze_portable.options" after it.
// Then ".ze_portable.code" has the generated code behind the CodeKey that it is
// for, and ".ze_portable.check" has the format's version and a hash of all the
// other sections. With any other key or version, code is generated anew from
// the inputs, so a binary suits every back end and every later driver.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CORE_NATIVEBINARY_H
#define ZEP_CORE_NATIVEBINARY_H

#include "Backend.h"

#include "llvm/ADT/ArrayRef.h"

namespace zep {

/// All that it takes to build one input of a module again.
struct ModuleInput {
  std::vector<uint8_t> SPIRV;
  std::string Options;

  /// Makes \p Constants the defaults of SPIRV, which the compiler has accepted.
  void specialize(llvm::ArrayRef<compiler::SpecConstant> Constants);
};

/// Stands for all that generated code depends on, besides the inputs.
using CodeKey = std::array<uint8_t, 16>;
CodeKey getCodeKey(const backend::Device &Hardware);

struct NativeBinary {
  std::vector<ModuleInput> Inputs;
  /// The inputs as one program, if the compiler has seen them.
  std::unique_ptr<compiler::Program> Source;
  /// What the back end made of Source, if anything.
  std::string Code;

  std::vector<uint8_t> write(const backend::Device &Hardware) const;

  /// Leaves out Source and Code unless they suit \p Hardware and this driver.
  static Expected<NativeBinary> read(llvm::ArrayRef<uint8_t> File,
                                     const backend::Device &Hardware);
};

} // namespace zep

#endif
