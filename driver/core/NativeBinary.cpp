//===- NativeBinary.cpp - The driver's native module format ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NativeBinary.h"

#include "CompilerClient.h"
#include "Protocol.h"
#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace zep;
namespace spirv = offload::spirv;

namespace {

constexpr StringLiteral SPIRVSection = ".spv";
constexpr StringLiteral OptionsSection = ".ze_portable.options";
constexpr StringLiteral CodeSection = ".ze_portable.code";
constexpr StringLiteral CheckSection = ".ze_portable.check";

/// The contents of the check section, whose layout is the same in every version
/// of the format.
struct Check {
  uint64_t Version = 1;
  uint64_t Hash = 0;

  void add(ArrayRef<uint8_t> Section) {
    uint64_t Both[] = {Hash, xxh3_64bits(Section)};
    Hash = xxh3_64bits({reinterpret_cast<uint8_t *>(Both), sizeof(Both)});
  }
};

template <typename T> ArrayRef<uint8_t> bytesOf(ArrayRef<T> Items) {
  return {reinterpret_cast<const uint8_t *>(Items.data()),
          Items.size() * sizeof(T)};
}

/// Verifies the hash, and appends the inputs to \p Inputs. Returns the code
/// section, or nothing if the file has another version of the format.
Expected<StringRef> readSections(StringRef Bytes,
                                 std::vector<ModuleInput> &Inputs) {
  if (!Bytes.starts_with(ELF::ElfMagic))
    return createStringError("it is not an ELF file");
  Expected<object::ELF64LEFile> File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  Check Found;
  std::optional<Check> Stated;
  ArrayRef<uint8_t> SPIRV, Code;
  // In a damaged file, many section headers can name the same bytes. Counting
  // what is read keeps the time linear.
  size_t Read = 0;
  for (const auto &Section : *Sections) {
    if (Read > Bytes.size())
      return createStringError("its sections overlap");
    StringRef Name;
    if (Error Err = File->getSectionName(Section).moveInto(Name))
      return Err;
    Read += Name.size();
    if (!is_contained({SPIRVSection, OptionsSection, CodeSection, CheckSection},
                      Name))
      continue;
    ArrayRef<uint8_t> Contents;
    if (Error Err = File->getSectionContents(Section).moveInto(Contents))
      return Err;
    Read += Contents.size();
    if (Name == CheckSection) {
      if (!ArchiveReader(toStringRef(Contents))(Stated.emplace()))
        Stated.reset();
      continue;
    }
    Found.add(Contents);
    if (Name == OptionsSection)
      Inputs.push_back({std::exchange(SPIRV, {}), toStringRef(Contents).str()});
    else
      (Name == SPIRVSection ? SPIRV : Code) = Contents;
  }
  if (Inputs.empty())
    return createStringError("another driver or compiler made it");
  if (!Stated || Stated->Hash != Found.Hash)
    return createStringError("it is damaged");
  return Stated->Version == Found.Version ? toStringRef(Code) : "";
}

} // namespace

Error ModuleInput::specialize(ArrayRef<spirv::SpecConstant> Constants) {
  if (Constants.empty())
    return Error::success();
  Expected<spirv::Module> Words = spirv::Module::read(toStringRef(SPIRV));
  if (!Words)
    return createStringError("invalid SPIR-V: " + toString(Words.takeError()));
  if (Error Err = spirv::specialize(*Words, Constants).takeError())
    return Err;
  SPIRV = arrayRefFromStringRef(Words->bytes());
  return Error::success();
}

CodeKey zep::getCodeKey(const backend::Device &Hardware) {
  MD5 Hash;
  Hash.update(compiler::getBuildIds());
  Hash.update(Hardware.codeTarget());
  return Hash.final();
}

std::vector<uint8_t>
NativeBinary::write(const backend::Device &Hardware) const {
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
  Check Sum;
  auto AddSection = [&](uint32_t Name, uint32_t Type, ArrayRef<uint8_t> Bytes) {
    Sum.add(Bytes);
    Sections.push_back({.sh_name = Name,
                        .sh_type = Type,
                        .sh_offset = Append(Bytes),
                        .sh_size = Bytes.size(),
                        .sh_addralign = 8});
  };
  for (const ModuleInput &Input : Inputs) {
    AddSection(AddName(SPIRVSection), spirv::ELFSectionType, Input.SPIRV);
    AddSection(AddName(OptionsSection), ELF::SHT_PROGBITS,
               arrayRefFromStringRef(Input.Options));
  }
  ArchiveWriter Write;
  Write(getCodeKey(Hardware), *Source, Code);
  AddSection(AddName(CodeSection), ELF::SHT_PROGBITS,
             arrayRefFromStringRef(Write.Bytes));
  AddSection(AddName(CheckSection), ELF::SHT_PROGBITS,
             bytesOf<Check>(Check(Sum)));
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

Expected<NativeBinary> NativeBinary::read(ArrayRef<uint8_t> File,
                                          const backend::Device &Hardware) {
  // LLVM's ELF reader needs the headers to be aligned.
  std::vector<uint8_t> Aligned = File;
  NativeBinary Result;
  Expected<StringRef> Code = readSections(toStringRef(Aligned), Result.Inputs);
  if (!Code)
    return makeError(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
                     "this is not a native binary of ze_portable: " +
                         toString(Code.takeError()) + "; pass SPIR-V instead");
  ArchiveReader Read(*Code);
  CodeKey Key{};
  compiler::Program Source;
  std::string Generated;
  // A user who asks for the IR of a cached module needs it built again.
  if (!offload::setting::DumpIR.isSet() && !compiler::getBuildIds().empty() &&
      Read(Key) && Key == getCodeKey(Hardware) && Read(Source, Generated)) {
    Result.Source = std::make_unique<compiler::Program>(std::move(Source));
    Result.Code = std::move(Generated);
  }
  return Result;
}
