//===- NativeBinary.h - The driver's native module format -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A native binary is an ELF file. Each input of the module has a section
// ".spv", with the section type that Intel's binaries use, followed by a
// section ".ze_portable.options". Next, ".ze_portable.code" holds a CodeKey and
// the code that was generated for that key. Last, ".ze_portable.check" holds
// the version of the format and a hash of all the other sections.
//
// If the key or the version differs, the code is generated again from the
// inputs. So a binary works with every back end and with every later driver.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CORE_NATIVEBINARY_H
#define ZEP_CORE_NATIVEBINARY_H

#include "Backend.h"
#include "SPIRVSpecialize.h"

#include "llvm/ADT/ArrayRef.h"

namespace zep {

/// All that it takes to build one input of a module again.
struct ModuleInput {
  std::vector<uint8_t> SPIRV;
  std::string Options;

  /// Writes \p Constants into SPIRV as the default values.
  Error specialize(llvm::ArrayRef<offload::spirv::SpecConstant> Constants);
};

/// A hash of all that generated code depends on besides the inputs: the
/// driver's build and the processor.
using CodeKey = std::array<uint8_t, 16>;
CodeKey getCodeKey(const backend::Device &Hardware);

struct NativeBinary {
  std::vector<ModuleInput> Inputs;
  /// The inputs as one program, or null until the compiler has translated them.
  std::unique_ptr<compiler::Program> Source;
  /// The back end's code for Source. Empty until it is generated.
  std::string Code;

  std::vector<uint8_t> write(const backend::Device &Hardware) const;

  /// Source and Code stay empty unless they were made for \p Hardware by this
  /// build of the driver.
  static Expected<NativeBinary> read(llvm::ArrayRef<uint8_t> File,
                                     const backend::Device &Hardware);
};

} // namespace zep

#endif
