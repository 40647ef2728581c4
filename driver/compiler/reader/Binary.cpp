//===- Binary.cpp - A SPIR-V module, split into instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "reader/Binary.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/bit.h"

#include <cstring>
#include <spirv-tools/libspirv.h>

using namespace llvm;

namespace zep::compiler {

constexpr size_t HeaderWords = 5;

/// clang writes a null event with one word too many. That word becomes a no-op.
static void mendNullConstants(MutableArrayRef<uint32_t> Words) {
  auto Head = [](spv::Op Opcode, uint32_t Count) {
    return Count << spv::WordCountShift | uint32_t(Opcode);
  };
  for (size_t At = HeaderWords; At + 3 < Words.size();
       At += std::max(Words[At] >> spv::WordCountShift, 1U))
    if (Words[At] == Head(spv::Op::OpConstantNull, 4)) {
      Words[At] = Head(spv::Op::OpConstantNull, 3);
      Words[At + 3] = Head(spv::Op::OpNop, 1);
    }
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
  mendNullConstants(Words);

  struct Cursor {
    ArrayRef<uint32_t> Rest;
    std::vector<SPIRVInstruction> &Instructions;
  } At{ArrayRef(Words).drop_front(HeaderWords), Binary.Instructions};
  auto Append = [](void *Data, const spv_parsed_instruction_t *Parsed) {
    auto &At = *static_cast<Cursor *>(Data);
    unsigned Skipped = 1 + (Parsed->type_id != 0) + (Parsed->result_id != 0);
    At.Instructions.push_back(
        {spv::Op(Parsed->opcode), Parsed->type_id, Parsed->result_id,
         At.Rest.take_front(Parsed->num_words).drop_front(Skipped)});
    At.Rest = At.Rest.drop_front(Parsed->num_words);
    return SPV_SUCCESS;
  };

  spv_context Context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_diagnostic Diagnostic = nullptr;
  scope_exit Release([&] {
    spvDiagnosticDestroy(Diagnostic);
    spvContextDestroy(Context);
  });
  if (spvBinaryParse(Context, &At, Words.data(), Words.size(), nullptr, Append,
                     &Diagnostic) != SPV_SUCCESS)
    return createStringError(Twine("invalid SPIR-V: ") +
                             (Diagnostic ? Diagnostic->error : "cannot parse"));
  return Binary;
}

std::string getOpcodeName(spv::Op Opcode) {
  return std::string("Op") + spvOpcodeString(uint32_t(Opcode));
}

StringRef decodeString(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size() * 4);
  return Bytes.take_until([](char C) { return C == 0; });
}

} // namespace zep::compiler
