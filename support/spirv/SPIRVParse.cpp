//===- SPIRVParse.cpp - Checks a module against the grammar ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVParse.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <spirv-tools/libspirv.h>

using namespace llvm;

namespace offload::spirv {
namespace {

/// Decorations and execution modes from this number on belong to vendors.
constexpr uint32_t FirstVendorValue = 5000;

/// Whether \p Inst is of a kind to which extensions add enumerators, or one
/// whose opcode SPIRV-Tools may not know, and that defines no id.
bool mayBeUnknown(Instruction Inst) {
  using enum spv::Op;
  if (is_contained({OpDecorate, OpDecorateId, OpDecorateString, OpExecutionMode,
                    OpExecutionModeId},
                   Inst.opcode()))
    return Inst.size() > 2 && Inst[2] >= FirstVendorValue;
  return Inst.getContinuedOpcode() ||
         is_contained({OpCapability, OpLoopMerge, OpLoopControlINTEL},
                      Inst.opcode());
}

/// Appends \p Inst to \p Into or, if SPIRV-Tools might refuse it, an older
/// instruction with the same ids.
void appendStandIn(std::vector<uint32_t> &Into, Instruction Inst) {
  using enum spv::Op;
  if (is_contained({OpConvertFToBF16, OpConvertBF16ToF, OpArithmeticFence},
                   Inst.opcode()))
    appendInstruction(Into, OpCopyObject, Inst.drop_front());
  else if (Inst.opcode() ==
           OpConstantNull) // clang writes a null event with one word too many.
    appendInstruction(Into, OpConstantNull, Inst.drop_front().take_front(2));
  else
    append_range(Into, Inst);
}

/// Has SPIRV-Tools parse \p Checked, which has one instruction for each of
/// \p Subject, and visits the instructions of \p Subject.
Error parseWords(const Module &Subject, ArrayRef<uint32_t> Checked,
                 Visitor Visit) {
  struct Cursor {
    Module::Iterator Next;
    Visitor Visit;
  } At{Subject.begin(), Visit};
  auto OnInstruction = [](void *Data, const spv_parsed_instruction_t *Parsed) {
    auto &[Next, Visit] = *static_cast<Cursor *>(Data);
    bool IsChecked = spv::Op(Parsed->opcode) != spv::Op::OpNop;
    SmallVector<uint16_t, 16> Ids;
    for (const spv_parsed_operand_t &Operand :
         ArrayRef(Parsed->operands, Parsed->num_operands))
      if (is_contained({SPV_OPERAND_TYPE_ID, SPV_OPERAND_TYPE_TYPE_ID,
                        SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID,
                        SPV_OPERAND_TYPE_SCOPE_ID},
                       Operand.type))
        Ids.push_back(Operand.offset);
    Visit({*Next, Parsed->type_id, Parsed->result_id, IsChecked, Ids});
    ++Next;
    return SPV_SUCCESS;
  };

  std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> Context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic Raw = nullptr;
  spv_result_t Status =
      spvBinaryParse(Context.get(), &At, Checked.data(), Checked.size(),
                     nullptr, OnInstruction, &Raw);
  std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> Diagnostic(
      Raw, spvDiagnosticDestroy);
  if (Status != SPV_SUCCESS)
    return createStringError(
        Twine(Diagnostic ? Diagnostic->error : "it cannot be parsed"));
  assert(At.Next == Subject.end() && "each instruction was visited");
  return Error::success();
}

} // namespace

Error parse(const Module &Subject, Visitor Visit) {
  return parseWords(Subject, Subject.words(), Visit);
}

Error parseTolerantly(const Module &Subject, Visitor Visit,
                      function_ref<bool(Instruction)> NeedsCheck) {
  std::vector<uint32_t> Checked = Subject.words().take_front(HeaderWords);
  Checked.reserve(Subject.words().size());
  for (Instruction Inst : Subject)
    if (mayBeUnknown(Inst) || (NeedsCheck && !NeedsCheck(Inst)))
      appendInstruction(Checked, spv::Op::OpNop, {});
    else
      appendStandIn(Checked, Inst);
  return parseWords(Subject, Checked, Visit);
}

std::string getOpcodeName(spv::Op Opcode) {
  static constexpr std::pair<spv::Op, const char *> Newer[] = {
      {OpConvertFToBF16, "OpConvertFToBF16INTEL"},
      {OpConvertBF16ToF, "OpConvertBF16ToFINTEL"},
      {OpArithmeticFence, "OpArithmeticFenceEXT"},
      {OpCompositeConstructContinued, "OpCompositeConstructContinuedINTEL"}};
  for (auto [Known, Name] : Newer)
    if (Opcode == Known)
      return Name;
  return std::string("Op") + spvOpcodeString(uint32_t(Opcode));
}

} // namespace offload::spirv
