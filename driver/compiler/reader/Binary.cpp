//===- Binary.cpp - A SPIR-V module, split into instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Binary.h"

#include "Extensions.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace spirv = offload::spirv;

namespace zep::compiler {

/// Returns the error for a module that does not parse. An extension that the
/// reader lacks is the likely cause, if the module declares one.
static Error refuseModule(const spirv::Module &Words, StringRef Cause) {
  SmallVector<StringRef> Unsupported;
  for (spirv::Instruction Inst : Words)
    if (Inst.opcode() == spv::Op::OpExtension &&
        !is_contained(SupportedExtensions, readString(Inst.drop_front())))
      Unsupported.push_back(readString(Inst.drop_front()));
  if (Unsupported.empty())
    return createStringError("invalid SPIR-V: " + Cause);
  return createStringError("the module uses " + join(Unsupported, " and ") +
                           ", which this driver does not support (" + Cause +
                           ")");
}

/// Moves the operands of each continuation down to those of the instruction
/// that it continues. The module cannot be iterated over afterwards.
static void joinContinuations(spirv::Module &Words,
                              ArrayRef<spirv::ParsedInstruction> Parsed,
                              std::vector<SPIRVInstruction> &Joined) {
  for (const auto &[Inst, Type, Result, IsChecked, IdOperands] : Parsed) {
    if (Joined.empty() || Inst.getContinuedOpcode() != Joined.back().Opcode) {
      unsigned Skipped = 1 + (Type != 0) + (Result != 0);
      Joined.push_back({Inst.opcode(), Type, Result, Inst.drop_front(Skipped)});
      continue;
    }
    ArrayRef<uint32_t> &Operands = Joined.back().Operands;
    uint32_t *End = Words.edit(Inst).data() - (Inst.data() - Operands.end());
    Operands = {Operands.begin(), std::copy(Inst.begin() + 1, Inst.end(), End)};
  }
}

Expected<SPIRVBinary> SPIRVBinary::parse(std::span<const uint8_t> Bytes) {
  Expected<spirv::Module> Words =
      spirv::Module::read(toStringRef(ArrayRef(Bytes.data(), Bytes.size())));
  if (!Words)
    return createStringError("invalid SPIR-V: " + toString(Words.takeError()));
  SPIRVBinary Binary(std::move(*Words));
  std::vector<spirv::ParsedInstruction> Parsed;
  if (Error Err = spirv::parseTolerantly(
          Binary.Words, [&](const spirv::ParsedInstruction &Next) {
            Parsed.push_back(Next);
          }))
    return refuseModule(Binary.Words, toString(std::move(Err)));
  joinContinuations(Binary.Words, Parsed, Binary.Instructions);
  return Binary;
}

} // namespace zep::compiler
