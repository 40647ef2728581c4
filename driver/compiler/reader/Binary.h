//===- Binary.h - A SPIR-V module, split into instructions ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_COMPILER_BINARY_H
#define OFFLOAD_DRIVER_COMPILER_BINARY_H

#include "SPIRVParse.h"

#include <span>
#include <vector>

namespace zep::compiler {

struct SPIRVInstruction {
  spv::Op Opcode = spv::Op::OpNop;
  uint32_t Type = 0, Result = 0; ///< Zero where the instruction has none.
  llvm::ArrayRef<uint32_t> Operands;
};

/// The instructions of a module, and the words that they refer to. Continued
/// instructions are joined. Nothing is checked beyond what
/// spirv::parseTolerantly promises.
class SPIRVBinary {
public:
  static llvm::Expected<SPIRVBinary> parse(std::span<const uint8_t> Bytes);

  SPIRVBinary(SPIRVBinary &&) = default;

  llvm::ArrayRef<SPIRVInstruction> instructions() const { return Instructions; }

private:
  explicit SPIRVBinary(offload::spirv::Module Words)
      : Words(std::move(Words)) {}

  offload::spirv::Module Words;
  std::vector<SPIRVInstruction> Instructions;
};

using offload::spirv::getOpcodeName;
using offload::spirv::readString;

} // namespace zep::compiler

#endif
