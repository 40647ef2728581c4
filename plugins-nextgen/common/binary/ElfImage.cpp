//===- ElfImage.cpp - The parts of an ELF file we read --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ElfImage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::object;

namespace offload {

namespace {

/// Headers can point at the same bytes over and over. This keeps the cost of a
/// file, here and in whatever walks the result, in proportion to its size.
class ReadBudget {
public:
  ReadBudget(uint64_t Bytes, const char *Complaint)
      : Left(Bytes), Complaint(Complaint) {}

  Error spend(uint64_t Bytes) {
    if (Bytes > Left)
      return createStringError(Complaint);
    Left -= Bytes;
    return Error::success();
  }

private:
  uint64_t Left;
  const char *Complaint;
};

} // namespace

template <typename ELFT>
static Error readSection(const ELFFile<ELFT> &File,
                         const typename ELFT::Shdr &Header, ElfImage &Image,
                         ReadBudget &Contents, ReadBudget &Names) {
  if (Header.sh_type == ELF::SHT_NULL || Header.sh_type == ELF::SHT_NOBITS)
    return Error::success();
  Expected<StringRef> Name = File.getSectionName(Header);
  if (!Name)
    return Name.takeError();
  Expected<ArrayRef<uint8_t>> Data = File.getSectionContents(Header);
  if (!Data)
    return Data.takeError();
  if (Error Err = Contents.spend(Data->size()))
    return Err;
  if (Error Err = Names.spend(Name->size()))
    return Err;
  Image.Sections.push_back({*Name, Header.sh_type, toStringRef(*Data)});

  if (Header.sh_type == ELF::SHT_NOTE) {
    Error Err = Error::success();
    size_t Alignment = std::max<size_t>(Header.sh_addralign, 4);
    for (const typename ELFT::Note &Note : File.notes(Header, Err))
      Image.Notes.push_back(
          {Note.getName(), Note.getType(), Note.getDescAsStringRef(Alignment)});
    // Intel's compiler gives this type to sections that hold no notes.
    consumeError(std::move(Err));
  }
  if (Header.sh_type != ELF::SHT_DYNSYM)
    return Error::success();

  Expected<StringRef> Strings = File.getStringTableForSymtab(Header);
  if (!Strings)
    return Strings.takeError();
  auto Symbols = File.symbols(&Header);
  if (!Symbols)
    return Symbols.takeError();
  for (const typename ELFT::Sym &Symbol : *Symbols) {
    Expected<StringRef> SymbolName = Symbol.getName(*Strings);
    if (!SymbolName)
      return SymbolName.takeError();
    if (Error Err = Names.spend(SymbolName->size()))
      return Err;
    if (Symbol.isDefined())
      Image.Symbols.push_back(
          {*SymbolName, Symbol.getType() == ELF::STT_FUNC, Symbol.st_size});
  }
  return Error::success();
}

template <typename ELFT> static Expected<ElfImage> parseAs(StringRef Bytes) {
  Expected<ELFFile<ELFT>> File = ELFFile<ELFT>::create(Bytes);
  if (!File)
    return File.takeError();
  ElfImage Image{File->getHeader().e_type, File->getHeader().e_machine};

  // The dynamic linker maps segments unchecked, and faults on a short file.
  if (File->getHeader().e_phnum) {
    auto Segments = File->program_headers();
    if (!Segments)
      return Segments.takeError();
    for (const typename ELFT::Phdr &Segment : *Segments)
      if (Error Err = File->getSegmentContents(Segment).takeError())
        return Err;
  }
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  ReadBudget Contents(Bytes.size(), "its sections overlap");
  // Linkers store a name as the tail of another, so names may exceed the file.
  ReadBudget Names(Bytes.size() * 16, "its names are longer than the file");
  for (const typename ELFT::Shdr &Section : *Sections)
    if (Error Err = readSection(*File, Section, Image, Contents, Names))
      return Err;
  return Image;
}

Expected<ElfImage> ElfImage::parse(StringRef Bytes) {
  auto [Class, Order] = getElfArchType(Bytes);
  if (Order != ELF::ELFDATA2LSB ||
      (Class != ELF::ELFCLASS32 && Class != ELF::ELFCLASS64))
    return makeError(OL_ERRC_INVALID_BINARY,
                     "the ELF image is not 32-bit or 64-bit little-endian");
  Expected<ElfImage> Image = Class == ELF::ELFCLASS64 ? parseAs<ELF64LE>(Bytes)
                                                      : parseAs<ELF32LE>(Bytes);
  if (!Image)
    return addContext("the ELF image is malformed", Image.takeError(),
                      OL_ERRC_INVALID_BINARY);
  return Image;
}

} // namespace offload
