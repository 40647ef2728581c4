//===- Binary.cpp - A SPIR-V module, split into instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Binary.h"

#include "Extensions.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"

#include <cstring>
#include <spirv-tools/libspirv.h>

using namespace llvm;

namespace zep::compiler {

constexpr size_t HeaderWords = 5;

static uint32_t makeHead(spv::Op Opcode, uint32_t Count) {
  return Count << spv::WordCountShift | uint32_t(Opcode);
}

static spv::Op getOpcode(ArrayRef<uint32_t> Instruction) {
  return spv::Op(Instruction[0] & spv::OpCodeMask);
}

/// The instruction that \p Opcode continues, or else OpNop.
static spv::Op getContinued(spv::Op Opcode) {
  using enum spv::Op;
  return Opcode == OpTypeStructContinuedINTEL          ? OpTypeStruct
         : Opcode == OpConstantCompositeContinuedINTEL ? OpConstantComposite
         : Opcode == OpSpecConstantCompositeContinuedINTEL
             ? OpSpecConstantComposite
         : Opcode == OpCompositeConstructContinued ? OpCompositeConstruct
                                                   : OpNop;
}

/// Appends \p Instruction or, if SPIRV-Tools might refuse what the reader
/// takes, another with the same ids.
static void appendForCheck(ArrayRef<uint32_t> Instruction,
                           std::vector<uint32_t> &Checked) {
  using enum spv::Op;
  spv::Op Opcode = getOpcode(Instruction);
  bool IsVendors = is_contained({OpDecorate, OpDecorateId, OpDecorateString,
                                 OpExecutionMode, OpExecutionModeId},
                                Opcode) &&
                   Instruction.size() > 2 && Instruction[2] >= FirstVendorValue;
  if (IsVendors || getContinued(Opcode) != OpNop ||
      is_contained({OpCapability, OpLoopMerge, OpLoopControlINTEL}, Opcode)) {
    Opcode = OpNop;
    Instruction = Instruction.take_front();
  } else if (is_contained(
                 {OpConvertFToBF16, OpConvertBF16ToF, OpArithmeticFence},
                 Opcode)) {
    Opcode = OpCopyObject;
  } else if (Opcode == OpConstantNull) {
    // clang writes a null event with one word too many.
    Instruction = Instruction.take_front(3);
  }
  Checked.push_back(makeHead(Opcode, Instruction.size()));
  append_range(Checked, Instruction.drop_front());
}

static Error refuse(ArrayRef<MutableArrayRef<uint32_t>> Instructions,
                    StringRef Cause) {
  SmallVector<StringRef> Unsupported;
  for (ArrayRef<uint32_t> Words : Instructions)
    if (getOpcode(Words) == spv::Op::OpExtension &&
        !is_contained(SupportedExtensions, decodeString(Words.drop_front())))
      Unsupported.push_back(decodeString(Words.drop_front()));
  if (Unsupported.empty())
    return createStringError("invalid SPIR-V: " + Cause);
  return createStringError("the module uses " + join(Unsupported, " and ") +
                           ", which this driver does not support (" + Cause +
                           ")");
}

Expected<SPIRVBinary> SPIRVBinary::parse(std::span<const uint8_t> Bytes) {
  if (Bytes.size() < HeaderWords * 4 || Bytes.size() % 4)
    return createStringError("invalid SPIR-V: " + Twine(Bytes.size()) +
                             " bytes are not a header and whole words");
  SPIRVBinary Binary;
  std::vector<uint32_t> &Words = Binary.Words;
  Words.resize(Bytes.size() / 4);
  std::memcpy(Words.data(), Bytes.data(), Bytes.size());
  if (Words[0] == byteswap(spv::MagicNumber))
    transform(Words, Words.begin(), byteswap<uint32_t>);

  std::vector<MutableArrayRef<uint32_t>> Split;
  std::vector<uint32_t> Checked = ArrayRef(Words).take_front(HeaderWords);
  auto Rest = MutableArrayRef(Words).drop_front(HeaderWords);
  while (!Rest.empty()) {
    size_t Count = Rest[0] >> spv::WordCountShift;
    if (!Count || Count > Rest.size())
      return createStringError("invalid SPIR-V: the instruction at word " +
                               Twine(Rest.data() - Words.data()) +
                               (Count ? " is cut short" : " has no length"));
    appendForCheck(Split.emplace_back(Rest.take_front(Count)), Checked);
    Rest = Rest.drop_front(Count);
  }

  struct Cursor {
    MutableArrayRef<uint32_t> *Next;
    std::vector<SPIRVInstruction> &Instructions;
  } At{Split.data(), Binary.Instructions};
  auto Append = [](void *Data, const spv_parsed_instruction_t *Parsed) {
    auto &[Next, Instructions] = *static_cast<Cursor *>(Data);
    MutableArrayRef<uint32_t> Own = *Next++;
    spv::Op Opcode = getOpcode(Own), Continued = getContinued(Opcode);
    if (Continued != spv::Op::OpNop && !Instructions.empty() &&
        Instructions.back().Opcode == Continued) {
      ArrayRef<uint32_t> &Operands = Instructions.back().Operands;
      uint32_t *End = Own.data() - (Own.data() - Operands.end());
      Operands = {Operands.begin(), std::copy(Own.begin() + 1, Own.end(), End)};
      return SPV_SUCCESS;
    }
    unsigned Skipped = 1 + (Parsed->type_id != 0) + (Parsed->result_id != 0);
    Instructions.push_back(
        {Opcode, Parsed->type_id, Parsed->result_id, Own.drop_front(Skipped)});
    return SPV_SUCCESS;
  };

  spv_context Context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_diagnostic Diagnostic = nullptr;
  scope_exit Release([&] {
    spvDiagnosticDestroy(Diagnostic);
    spvContextDestroy(Context);
  });
  if (spvBinaryParse(Context, &At, Checked.data(), Checked.size(), nullptr,
                     Append, &Diagnostic) != SPV_SUCCESS)
    return refuse(Split, Diagnostic ? Diagnostic->error : "cannot parse");
  return Binary;
}

std::string getOpcodeName(spv::Op Opcode) {
  return Opcode == OpConvertFToBF16    ? "OpConvertFToBF16INTEL"
         : Opcode == OpConvertBF16ToF  ? "OpConvertBF16ToFINTEL"
         : Opcode == OpArithmeticFence ? "OpArithmeticFenceEXT"
         : Opcode == OpCompositeConstructContinued
             ? "OpCompositeConstructContinuedINTEL"
             : std::string("Op") + spvOpcodeString(uint32_t(Opcode));
}

StringRef decodeString(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size() * 4);
  return Bytes.take_until([](char C) { return C == 0; });
}

} // namespace zep::compiler
