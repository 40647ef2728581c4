//===- NativeBinary.cpp - The driver's native module format ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "api/NativeBinary.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using namespace zep;

namespace {

constexpr uint32_t SPIRVSectionType = 0xff000009;
constexpr StringLiteral SPIRVSection = ".spv";
constexpr StringLiteral OptionsSection = ".ze_portable.options";

template <typename T> ArrayRef<uint8_t> bytesOf(ArrayRef<T> Items) {
  return {reinterpret_cast<const uint8_t *>(Items.data()),
          Items.size() * sizeof(T)};
}

Expected<std::vector<ModuleInput>> readSections(StringRef Bytes) {
  if (!Bytes.starts_with(ELF::ElfMagic))
    return createStringError("it is not an ELF file");
  Expected<object::ELF64LEFile> File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  std::vector<ModuleInput> Inputs;
  for (size_t I = 1; I < Sections->size(); ++I) {
    Expected<StringRef> Name = File->getSectionName((*Sections)[I]);
    if (!Name)
      return Name.takeError();
    const auto &Before = (*Sections)[I - 1];
    if (*Name != OptionsSection || Before.sh_type != SPIRVSectionType)
      continue;
    ArrayRef<uint8_t> SPIRV, Options;
    if (Error Err = File->getSectionContents(Before).moveInto(SPIRV))
      return Err;
    if (Error Err = File->getSectionContents((*Sections)[I]).moveInto(Options))
      return Err;
    Inputs.push_back({SPIRV, toStringRef(Options).str()});
  }
  if (Inputs.empty())
    return createStringError("another driver or compiler made it");
  return Inputs;
}

} // namespace

void ModuleInput::specialize(ArrayRef<compiler::SpecConstant> Constants) {
  if (Constants.empty())
    return;
  std::vector<uint32_t> Words(SPIRV.size() / 4);
  std::memcpy(Words.data(), SPIRV.data(), Words.size() * 4);
  if (Words.front() != spv::MagicNumber)
    for (uint32_t &Word : Words)
      Word = byteswap(Word);

  DenseMap<uint64_t, const void *> BySpecId, ByResult;
  DenseMap<uint64_t, size_t> TypeSizes;
  for (const compiler::SpecConstant &Constant : Constants)
    BySpecId[Constant.Id] = Constant.Value;
  constexpr size_t HeaderWords = 5;
  for (auto Rest = MutableArrayRef(Words).drop_front(HeaderWords);
       !Rest.empty();) {
    MutableArrayRef<uint32_t> Inst =
        Rest.take_front(std::max(Rest[0] >> spv::WordCountShift, 1U));
    Rest = Rest.drop_front(Inst.size());
    if (Inst.size() < 3)
      continue;
    const void *Value = ByResult.lookup(Inst[2]);
    switch (spv::Op(Inst[0] & spv::OpCodeMask)) {
    case spv::Op::OpDecorate:
      if (Inst.size() == 4 && Inst[2] == uint32_t(spv::Decoration::SpecId))
        ByResult[Inst[1]] = BySpecId.lookup(Inst[3]);
      break;
    case spv::Op::OpTypeInt:
    case spv::Op::OpTypeFloat:
      TypeSizes[Inst[1]] = Inst[2] / 8;
      break;
    case spv::Op::OpSpecConstantTrue:
    case spv::Op::OpSpecConstantFalse:
      if (Value)
        Inst[0] = (Inst[0] & ~spv::OpCodeMask) |
                  uint32_t(*static_cast<const uint8_t *>(Value)
                               ? spv::Op::OpSpecConstantTrue
                               : spv::Op::OpSpecConstantFalse);
      break;
    case spv::Op::OpSpecConstant:
      if (MutableArrayRef<uint32_t> Literal = Inst.drop_front(3); Value) {
        llvm::fill(Literal, 0);
        std::memcpy(Literal.data(), Value,
                    std::min(TypeSizes.lookup(Inst[1]), Literal.size() * 4));
      }
      break;
    default:
      break;
    }
  }
  SPIRV = bytesOf<uint32_t>(Words);
}

std::vector<uint8_t> zep::writeNativeBinary(ArrayRef<ModuleInput> Inputs) {
  std::vector<uint8_t> File(sizeof(ELF::Elf64_Ehdr));
  auto Append = [&](ArrayRef<uint8_t> Bytes) {
    size_t Offset = alignTo(File.size(), 8);
    File.resize(Offset);
    append_range(File, Bytes);
    return Offset;
  };
  std::string Names(1, '\0');
  auto AddName = [&](StringRef Name) {
    uint32_t Offset = Names.size();
    Names += Name;
    Names += '\0';
    return Offset;
  };
  std::vector<ELF::Elf64_Shdr> Sections(1);
  auto AddSection = [&](uint32_t Name, uint32_t Type, ArrayRef<uint8_t> Bytes) {
    Sections.push_back({.sh_name = Name,
                        .sh_type = Type,
                        .sh_offset = Append(Bytes),
                        .sh_size = Bytes.size(),
                        .sh_addralign = 8});
  };
  for (const ModuleInput &Input : Inputs) {
    AddSection(AddName(SPIRVSection), SPIRVSectionType, Input.SPIRV);
    AddSection(AddName(OptionsSection), ELF::SHT_PROGBITS,
               arrayRefFromStringRef(Input.Options));
  }
  uint32_t TableName = AddName(".shstrtab");
  AddSection(TableName, ELF::SHT_STRTAB, arrayRefFromStringRef(Names));

  ELF::Elf64_Ehdr Header{.e_ident = {0x7f, 'E', 'L', 'F', ELF::ELFCLASS64,
                                     ELF::ELFDATA2LSB, ELF::EV_CURRENT},
                         .e_type = ELF::ET_REL,
                         .e_machine = ELF::EM_NONE,
                         .e_version = ELF::EV_CURRENT,
                         .e_shoff = Append(bytesOf<ELF::Elf64_Shdr>(Sections)),
                         .e_ehsize = sizeof(ELF::Elf64_Ehdr),
                         .e_shentsize = sizeof(ELF::Elf64_Shdr),
                         .e_shnum = uint16_t(Sections.size()),
                         .e_shstrndx = uint16_t(Sections.size() - 1)};
  std::memcpy(File.data(), &Header, sizeof(Header));
  return File;
}

Expected<std::vector<ModuleInput>>
zep::readNativeBinary(ArrayRef<uint8_t> File) {
  // The reader needs its headers aligned.
  std::vector<uint8_t> Aligned = File;
  Expected<std::vector<ModuleInput>> Inputs =
      readSections(toStringRef(Aligned));
  if (!Inputs)
    return makeError(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
                     "this is not a native binary of ze_portable: " +
                         toString(Inputs.takeError()) +
                         "; pass SPIR-V instead");
  return Inputs;
}
