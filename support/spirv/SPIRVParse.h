//===- SPIRVParse.h - Checks a module against the grammar -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// SPIRV-Tools knows the grammar of SPIR-V, but a distribution's copy may be
// years older than the compiler that made a module. It refuses any opcode or
// enumerator that it does not know.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_SPIRVPARSE_H
#define OFFLOAD_SUPPORT_SPIRVPARSE_H

#include "SPIRVModule.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace offload::spirv {

struct ParsedInstruction {
  /// The words as the module has them.
  Instruction Words;
  /// These are zero if the instruction has none, or was not checked.
  uint32_t Type = 0, Result = 0;
  /// Whether the operands are known to follow the grammar.
  bool IsChecked = true;
  /// The indices of the words that use an id, with that of the type. It is
  /// empty if the instruction was not checked, and valid only during the visit.
  llvm::ArrayRef<uint16_t> IdOperands;
};

using Visitor = llvm::function_ref<void(const ParsedInstruction &)>;

/// Calls \p Visit for each instruction in order, and stops with an error at the
/// first one that breaks the grammar or defines an id again. This is far less
/// than validation.
llvm::Error parse(const Module &Subject, Visitor Visit);

/// As parse, for a module that may be newer than SPIRV-Tools. These
/// instructions are visited without a check: capabilities, loop controls,
/// continued instructions, decorations and execution modes of vendors, and any
/// for which \p NeedsCheck returns false. The newer opcodes of SPIRVModule.h
/// are accepted.
llvm::Error
parseTolerantly(const Module &Subject, Visitor Visit,
                llvm::function_ref<bool(Instruction)> NeedsCheck = {});

/// Returns the name of \p Opcode, such as "OpLoad".
std::string getOpcodeName(spv::Op Opcode);

} // namespace offload::spirv

#endif
