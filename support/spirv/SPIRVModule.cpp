//===- SPIRVModule.cpp - The words of a SPIR-V module ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVModule.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <cstring>

using namespace llvm;

namespace offload::spirv {

StringRef readString(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size() * sizeof(uint32_t));
  return Bytes.take_until([](char C) { return C == 0; });
}

void appendInstruction(std::vector<uint32_t> &Into, spv::Op Opcode,
                       ArrayRef<uint32_t> Operands, StringRef Text) {
  size_t TextWords = Text.empty() ? 0 : Text.size() / sizeof(uint32_t) + 1;
  size_t Length = 1 + Operands.size() + TextWords;
  assert(Length <= UINT16_MAX && "the length fits in half a word");
  Into.push_back(Length << spv::WordCountShift | uint32_t(Opcode));
  append_range(Into, Operands);
  Into.resize(Into.size() + TextWords);
  copy(Text, reinterpret_cast<char *>(Into.data() + Into.size() - TextWords));
}

bool derivesAddress(spv::Op Opcode) {
  using enum spv::Op;
  return is_contained({OpAccessChain, OpInBoundsAccessChain, OpPtrAccessChain,
                       OpInBoundsPtrAccessChain, OpBitcast, OpPtrCastToGeneric,
                       OpGenericCastToPtr, OpCopyObject},
                      Opcode);
}

std::optional<StringRef> Instruction::getHostName() const {
  for (spv::Decoration Kind : HostAccessDecorations)
    if (isDecoration(Kind) && size() > 4)
      return readString(drop_front(4));
  return std::nullopt;
}

std::optional<spv::Op> Instruction::getContinuedOpcode() const {
  using enum spv::Op;
  static constexpr std::pair<spv::Op, spv::Op> Continuations[] = {
      {OpTypeStructContinuedINTEL, OpTypeStruct},
      {OpConstantCompositeContinuedINTEL, OpConstantComposite},
      {OpSpecConstantCompositeContinuedINTEL, OpSpecConstantComposite},
      {OpCompositeConstructContinued, OpCompositeConstruct}};
  for (auto [Continuation, Continued] : Continuations)
    if (opcode() == Continuation)
      return Continued;
  return std::nullopt;
}

Expected<Module> Module::read(StringRef Bytes) {
  if (Bytes.size() % sizeof(uint32_t) ||
      Bytes.size() < HeaderWords * sizeof(uint32_t))
    return createStringError("it has " + Twine(Bytes.size()) +
                             " bytes, which is not a header and whole words");
  Module Result;
  std::vector<uint32_t> &Words = Result.Words;
  Words.resize(Bytes.size() / sizeof(uint32_t));
  std::memcpy(Words.data(), Bytes.data(), Bytes.size());
  Result.ByteSwapped = Words[0] == byteswap(spv::MagicNumber);
  if (Result.ByteSwapped)
    transform(Words, Words.begin(), byteswap<uint32_t>);
  if (Words[0] != spv::MagicNumber)
    return createStringError("it lacks the magic number");

  for (size_t At = HeaderWords; At < Words.size();) {
    size_t Length = Words[At] >> spv::WordCountShift;
    if (!Length || Length > Words.size() - At)
      return createStringError("the instruction at word " + Twine(At) +
                               (Length ? " is cut short" : " has no length"));
    At += Length;
  }
  return Result;
}

} // namespace offload::spirv
