//===- Binary.h - A SPIR-V module, split into instructions ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_COMPILER_BINARY_H
#define OFFLOAD_DRIVER_COMPILER_BINARY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace zep::compiler {

struct SPIRVInstruction {
  spv::Op Opcode = spv::Op::OpNop;
  uint32_t Type = 0, Result = 0; ///< Zero where the instruction has none.
  llvm::ArrayRef<uint32_t> Operands;
};

/// Owns the words that its instructions refer to. They follow the grammar, but
/// for the operands of loop controls and of vendors' decorations and modes, and
/// define no id twice; nothing else about them is checked. Continued
/// instructions are joined.
class SPIRVBinary {
public:
  static llvm::Expected<SPIRVBinary> parse(std::span<const uint8_t> Bytes);

  SPIRVBinary(SPIRVBinary &&) = default;

  llvm::ArrayRef<SPIRVInstruction> instructions() const { return Instructions; }

private:
  SPIRVBinary() = default;

  std::vector<uint32_t> Words;
  std::vector<SPIRVInstruction> Instructions;
};

std::string getOpcodeName(spv::Op Opcode);

/// The literal string that starts \p Words.
llvm::StringRef decodeString(llvm::ArrayRef<uint32_t> Words);

} // namespace zep::compiler

#endif
