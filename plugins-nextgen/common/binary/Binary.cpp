//===- Binary.cpp - Code, out of its wrappers -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Binary.h"

#include "ElfImage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/Alignment.h"

#include <map>

using namespace llvm;

namespace offload {
namespace {

// The manual states these limits.
constexpr uint64_t MaxBinaryBytes = uint64_t(2) << 30;
constexpr unsigned MaxNesting = 4;
constexpr size_t MaxImages = 1024;

// The ELF types that Intel's compiler writes.
constexpr uint16_t ElfTypeOpenCLExecutable = 0xff04;
constexpr uint16_t ElfTypeZebinExecutable = 0xff12;
constexpr uint32_t SectionTypeSPIRV = 0xff000009;

// The ELF wrapper that clang's OpenMP link step writes. LLVM has no header for
// these names.
constexpr StringLiteral WrapperNoteOwner = "INTELONEOMPOFFLOAD";
constexpr StringLiteral WrapperSectionPrefix = "__openmp_offload_spirv_";
enum WrapperNote { VersionNote = 1, ImageCountNote = 2, ImageNote = 3 };

constexpr StringLiteral TrailerMark = "OLXSPIRV";

Error malformed(const Twine &Text) {
  return makeError(OL_ERRC_INVALID_BINARY, Text);
}

template <typename T> std::optional<T> readAt(StringRef Bytes, uint64_t At) {
  if (At > Bytes.size() || Bytes.size() - At < sizeof(T))
    return std::nullopt;
  T Value;
  std::memcpy(&Value, Bytes.data() + At, sizeof(T));
  return Value;
}

using Sources = decltype(Binary::Part::SPIRV);

Sources findSPIRVSections(const ElfImage &Elf) {
  Sources Found;
  // Section headers can name the same bytes over and over.
  const char *End = nullptr;
  for (const ElfImage::Section &Section : Elf.Sections)
    if (Section.Type == SectionTypeSPIRV && !Section.Data.empty() &&
        (!End || Section.Data.begin() >= End))
      End = Found.emplace_back(Section.Data).end();
  return Found;
}

Sources findSourceTrailers(StringRef Bytes) {
  Sources Found;
  while (Bytes.consume_back(TrailerMark)) {
    size_t End = Bytes.size() - sizeof(uint64_t);
    std::optional<uint64_t> Size = readAt<uint64_t>(Bytes, End);
    if (!Size || !*Size || *Size > End)
      return {};
    Found.push_back(Bytes.slice(End - *Size, End));
    Bytes = Bytes.take_front(End - *Size);
  }
  std::reverse(Found.begin(), Found.end());
  return Found;
}

/// Takes nested wrappers apart, and adds the binaries inside to a bundle.
class Unwrapper {
public:
  explicit Unwrapper(BinaryBundle &Bundle) : Bundle(Bundle) {}

  Error unwrapAll(StringRef Bytes);

private:
  /// \p Outer has the options of the wrappers around \p Bytes.
  Error unwrap(StringRef Bytes, Binary Outer, unsigned Depth);
  StringRef ensureAligned(StringRef Bytes);
  Error add(Binary Image, Binary::FormatTy Format, ArrayRef<StringRef> Parts);
  Sources findSource(StringRef Native, unsigned Depth);
  Error unwrapElf(StringRef Bytes, const Binary &Outer, unsigned Depth);
  Error unwrapNotes(const ElfImage &Elf, unsigned Depth);
  Error unwrapOffloadBinaries(StringRef Bytes, const Binary &Outer,
                              unsigned Depth);

  BinaryBundle &Bundle;
  /// How many binaries the wrappers have held so far, usable or not.
  size_t Seen = 0;
};

/// Returns \p Bytes or an aligned copy. The first call, which gets the whole
/// input, always copies, so that the bundle owns its bytes.
StringRef Unwrapper::ensureAligned(StringRef Bytes) {
  if (!Bundle.Storage.empty() &&
      isAddrAligned(Align::Of<uint64_t>(), Bytes.data()))
    return Bytes;
  std::vector<uint64_t> &Copy =
      Bundle.Storage.emplace_back(Bytes.size() / sizeof(uint64_t) + 1);
  auto *Data = reinterpret_cast<char *>(Copy.data());
  copy(Bytes, Data);
  return {Data, Bytes.size()};
}

/// Returns the SPIR-V inside native code, or inside an archive of native code.
/// Everything else in there is left for the driver to check.
Sources Unwrapper::findSource(StringRef Native, unsigned Depth) {
  file_magic Magic = identify_magic(Native);
  if (Magic == file_magic::spirv_object)
    return {Native};
  if (Native.starts_with(ELF::ElfMagic)) {
    if (Sources Trailing = findSourceTrailers(Native); !Trailing.empty())
      return Trailing;
    std::optional<ElfImage> Elf =
        expectedToOptional(ElfImage::parse(ensureAligned(Native)));
    return Elf ? findSPIRVSections(*Elf) : Sources();
  }
  if (!Native.starts_with(object::ArchiveMagic) || Depth > 0)
    return {};
  auto Archive = expectedToOptional(object::Archive::create({Native, ""}));
  if (!Archive)
    return {};
  Sources Source;
  Error Err = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Err)) {
    // LLVM takes a member's size on trust.
    std::optional<StringRef> Data = expectedToOptional(Member.getBuffer());
    if (!Data || Data->begin() > Native.end() ||
        Data->size() > size_t(Native.end() - Data->begin()))
      break;
    if (Source = findSource(*Data, Depth + 1); !Source.empty())
      break;
  }
  consumeError(std::move(Err));
  return Source;
}

Error Unwrapper::add(Binary Image, Binary::FormatTy Format,
                     ArrayRef<StringRef> Parts) {
  Image.Format = Format;
  for (StringRef Code : Parts)
    Image.Parts.push_back({Code, Format == Binary::SPIRV ? Sources{Code}
                                 : Format == Binary::Native
                                     ? findSource(Code, 0)
                                     : Sources()});
  Bundle.Binaries.push_back(std::move(Image));
  return Error::success();
}

Error Unwrapper::unwrapAll(StringRef Bytes) {
  if (Bytes.size() > MaxBinaryBytes)
    return malformed("the image has " + Twine(Bytes.size()) +
                     " bytes; the limit is " + Twine(MaxBinaryBytes >> 30) +
                     " GiB");
  Error Err = unwrap(Bytes, {}, 0);
  if (Seen <= MaxImages)
    return Err;
  consumeError(std::move(Err));
  return malformed("the binary holds more than " + Twine(MaxImages) +
                   " images");
}

Error Unwrapper::unwrap(StringRef Bytes, Binary Outer, unsigned Depth) {
  if (Depth > MaxNesting)
    return malformed("the image is wrapped more than " + Twine(MaxNesting) +
                     " times");
  if (Bytes.empty())
    return malformed("the image is empty");
  Bytes = ensureAligned(Bytes);
  if (Bytes.starts_with(ELF::ElfMagic))
    return unwrapElf(Bytes, Outer, Depth);
  switch (identify_magic(Bytes)) {
  case file_magic::spirv_object:
    return add(std::move(Outer), Binary::SPIRV, Bytes);
  case file_magic::archive:
    return add(std::move(Outer), Binary::Native, Bytes);
  case file_magic::cuda_fatbinary:
    return add(std::move(Outer), Binary::CUDA, Bytes);
  case file_magic::offload_binary:
    return unwrapOffloadBinaries(Bytes, Outer, Depth);
  case file_magic::bitcode:
    return malformed("the image is LLVM bitcode; compile it to SPIR-V");
  default:
    if (Bytes.contains("\n.target sm_"))
      return add(std::move(Outer), Binary::CUDA, Bytes);
    return malformed("the image is not SPIR-V, ELF or an offload binary: it "
                     "begins with the bytes " +
                     toHex(Bytes.take_front(4)));
  }
}

Error Unwrapper::unwrapElf(StringRef Bytes, const Binary &Outer,
                           unsigned Depth) {
  Expected<ElfImage> Elf = ElfImage::parse(Bytes);
  if (!Elf)
    return Elf.takeError();
  if (any_of(Elf->Notes, [](const ElfImage::Note &Note) {
        return Note.Owner == WrapperNoteOwner;
      }))
    return unwrapNotes(*Elf, Depth);
  if (Elf->Machine == ELF::EM_CUDA)
    return add(Outer, Binary::CUDA, Bytes);
  if (Elf->Machine == ELF::EM_AMDGPU)
    return add(Outer, Binary::AMDGPU, Bytes);
  if (Elf->Machine == ELF::EM_INTELGT || Elf->Type == ElfTypeOpenCLExecutable ||
      Elf->Type == ElfTypeZebinExecutable || !findSPIRVSections(*Elf).empty())
    return add(Outer, Binary::Native, Bytes);
  if (Elf->Type == ELF::ET_DYN)
    return add(Outer, Binary::SharedObject, Bytes);
  return malformed("the ELF image is neither a shared object nor device code");
}

Error Unwrapper::unwrapNotes(const ElfImage &Elf, unsigned Depth) {
  // By image index, then by part number.
  std::map<unsigned, std::map<unsigned, StringRef>> Code;
  for (ElfImage::Section Section : Elf.Sections) {
    unsigned Index = 0, Part = 0;
    if (Section.Name.consume_front(WrapperSectionPrefix) &&
        !Section.Name.consumeInteger(10, Index) &&
        (Section.Name.empty() || (Section.Name.consume_front("_") &&
                                  !Section.Name.getAsInteger(10, Part))))
      Code[Index][Part] = Section.Data;
  }
  Seen += Code.size();

  std::map<unsigned, SmallVector<StringRef, 4>> Described;
  for (const ElfImage::Note &Note : Elf.Notes) {
    if (Note.Owner != WrapperNoteOwner)
      continue;
    StringRef Text = Note.Data.rtrim('\0');
    unsigned Number = 0;
    if (Note.Type == VersionNote && Text != "1.0")
      return malformed("the ELF wrapper has version '" + Text + "', not 1.0");
    if (Note.Type == ImageCountNote &&
        (Text.getAsInteger(10, Number) || Number != Code.size()))
      return malformed("the ELF wrapper announces '" + Text +
                       "' images, but holds " + Twine(Code.size()));
    if (Note.Type != ImageNote)
      continue;
    SmallVector<StringRef, 4> Fields;
    Note.Data.split(Fields, '\0', /*MaxSplit=*/4);
    if (Fields.size() < 4 || Fields[0].getAsInteger(10, Number))
      return malformed("an image note of the ELF wrapper is not an index, a "
                       "format and two lists of options");
    Described[Number] = Fields;
  }
  if (Described.empty())
    return malformed("the ELF wrapper describes no image");

  for (const auto &[Index, Fields] : Described) {
    SmallVector<StringRef> Parts(make_second_range(Code[Index]));
    bool IsNative = Fields[1] == "0";
    if (!IsNative && Fields[1] != "1")
      return malformed("image " + Twine(Index) +
                       " of the ELF wrapper has the unknown format '" +
                       Fields[1] + "'");
    if (Parts.empty() || (!IsNative && Parts.size() > 1))
      return malformed("image " + Twine(Index) + " of the ELF wrapper has " +
                       Twine(Parts.size()) + " sections of code");
    Binary Image{.CompileOptions = Fields[2],
                 .LinkOptions = Fields[3],
                 .NeedsAllKernels = true};
    // clang labels any output of its link step as SPIR-V, even an offload
    // binary.
    if (Error Err =
            identify_magic(Parts[0]) == file_magic::offload_binary
                ? unwrap(Parts[0], Image, Depth + 1)
                : add(Image, IsNative ? Binary::Native : Binary::SPIRV, Parts))
      return Err;
  }
  return Error::success();
}

// LLVM's own reader follows the offsets in a damaged binary unchecked.
Error Unwrapper::unwrapOffloadBinaries(StringRef Bytes, const Binary &Outer,
                                       unsigned Depth) {
  using object::OffloadBinary;
  auto Damaged = [] {
    return malformed("the offload binary is truncated or damaged");
  };
  // Several offload binaries may follow each other. One whose content is
  // unusable does not spoil the others.
  size_t ImagesBefore = Bundle.Binaries.size();
  std::optional<Failure> Refusal;
  do {
    ++Seen;
    auto Header = readAt<OffloadBinary::Header>(Bytes, 0);
    if (Header && Header->Version != OffloadBinary::Version)
      return malformed("the offload binary has version " +
                       Twine(Header->Version) + ", not LLVM 22's version 1");
    if (!Header || Header->Size > Bytes.size())
      return Damaged();
    StringRef One = Bytes.take_front(Header->Size);
    auto Entry = readAt<OffloadBinary::Entry>(One, Header->EntryOffset);
    if (!Entry || Entry->ImageOffset > One.size() ||
        Entry->ImageSize > One.size() - Entry->ImageOffset)
      return Damaged();

    // Strings may overlap, so reading all to their ends could take quadratic
    // time.
    // Only the two that we use are read in full.
    StringRef Compile = Outer.CompileOptions, Link = Outer.LinkOptions;
    for (uint64_t I = 0; I < Entry->NumStrings; ++I) {
      auto Pair = readAt<OffloadBinary::StringEntry>(
          One, Entry->StringOffset + I * sizeof(OffloadBinary::StringEntry));
      if (!Pair || std::max(Pair->KeyOffset, Pair->ValueOffset) >= One.size())
        return Damaged();
      StringRef Key = One.substr(Pair->KeyOffset, 16).split('\0').first;
      if (Key == "compile-opts")
        Compile = One.substr(Pair->ValueOffset);
      else if (Key == "link-opts")
        Link = One.substr(Pair->ValueOffset);
    }
    Binary Image{.CompileOptions = Compile.split('\0').first,
                 .LinkOptions = Link.split('\0').first,
                 .NeedsAllKernels = Outer.NeedsAllKernels};
    if (Error Err = unwrap(One.substr(Entry->ImageOffset, Entry->ImageSize),
                           std::move(Image), Depth + 1))
      Refusal = Failure::take(std::move(Err));
    Bytes = Bytes.substr(alignTo(One.size(), OffloadBinary::getAlignment()));
  } while (Seen <= MaxImages &&
           identify_magic(Bytes) == file_magic::offload_binary);

  if (Refusal && Bundle.Binaries.size() == ImagesBefore)
    return Refusal->toError();
  return Error::success();
}

} // namespace

std::string makeSourceTrailer(StringRef SPIRV) {
  uint64_t Size = SPIRV.size();
  return (SPIRV + StringRef(reinterpret_cast<char *>(&Size), sizeof(Size)) +
          TrailerMark)
      .str();
}

Error Binary::refuse(StringRef Device, StringRef Taken) const {
  static constexpr StringLiteral Names[] = {"SPIR-V", "native Level Zero code",
                                            "a host shared object", "CUDA code",
                                            "AMDGPU code"};
  return malformed("the image is " + Names[Format] + ", but '" + Device +
                   "' takes " + Taken);
}

Expected<BinaryBundle> BinaryBundle::parse(StringRef Bytes) {
  BinaryBundle Bundle;
  if (Error Err = Unwrapper(Bundle).unwrapAll(Bytes))
    return Err;
  return Bundle;
}

} // namespace offload
