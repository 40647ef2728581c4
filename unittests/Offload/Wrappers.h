//===- Wrappers.h - Writes the wrappers that images come in -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_WRAPPERS_H
#define OFFLOAD_WRAPPERS_H

#include <cstdint>
#include <elf.h>
#include <map>
#include <string>
#include <vector>

namespace offload::test {

template <typename T> std::string bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof(T)};
}

inline std::string pad(std::string Bytes, size_t Multiple) {
  Bytes.resize((Bytes.size() + Multiple - 1) / Multiple * Multiple);
  return Bytes;
}

struct Section {
  std::string Name, Data;
  uint32_t Type = SHT_PROGBITS;
};

template <typename Header = Elf64_Ehdr, typename SectionHeader = Elf64_Shdr>
std::string makeElf(std::vector<Section> Sections,
                    uint16_t Machine = EM_INTELGT) {
  Sections.push_back({".shstrtab", {'\0'}, SHT_STRTAB});
  std::string Body, Table = bytesOf(SectionHeader{});
  for (Section &Next : Sections) {
    SectionHeader Entry{.sh_name = uint32_t(Sections.back().Data.size()),
                        .sh_type = Next.Type,
                        .sh_addralign = 4};
    Sections.back().Data += Next.Name + '\0';
    Entry.sh_offset = pad(bytesOf(Header{}), 8).size() + Body.size();
    Entry.sh_size = Next.Data.size();
    Table += bytesOf(Entry);
    Body += pad(Next.Data, 8);
  }
  Header File{{ELFMAG0, 'E', 'L', 'F',
               sizeof(Header) == 64 ? ELFCLASS64 : ELFCLASS32, ELFDATA2LSB,
               EV_CURRENT},
              ET_DYN,
              Machine,
              EV_CURRENT};
  File.e_shoff = pad(bytesOf(File), 8).size() + Body.size();
  File.e_shentsize = sizeof(SectionHeader);
  File.e_shnum = Sections.size() + 1;
  File.e_shstrndx = Sections.size();
  return pad(bytesOf(File), 8) + Body + Table;
}

/// Each image is its format, its options and its parts.
struct Wrapped {
  std::string Format;
  std::vector<std::string> Parts;
  std::string Compile, Link;
};

inline std::vector<Section> wrap(const std::vector<Wrapped> &Images,
                                 const std::string &Version = "1.0") {
  auto Note = [](uint32_t Type, const std::string &Text) {
    return bytesOf(Elf64_Nhdr{19, uint32_t(Text.size()), Type}) +
           pad("INTELONEOMPOFFLOAD", 4) + pad(Text, 4);
  };
  std::vector<Section> Sections = {
      {".note.inteloneompoffload",
       Note(1, Version) + Note(2, std::to_string(Images.size())), SHT_NOTE}};
  for (size_t I = 0; I < Images.size(); ++I) {
    const Wrapped &Image = Images[I];
    Sections[0].Data += Note(3, std::to_string(I) + '\0' + Image.Format + '\0' +
                                    Image.Compile + '\0' + Image.Link);
    for (size_t Part = 0; Part < Image.Parts.size(); ++Part)
      Sections.push_back(
          {"__openmp_offload_spirv_" + std::to_string(I) +
               (Image.Parts.size() > 1 ? "_" + std::to_string(Part) : ""),
           Image.Parts[Part]});
  }
  return Sections;
}

inline std::string
makeOffloadBinary(const std::string &Image,
                  const std::map<std::string, std::string> &Strings = {}) {
  const uint64_t MapAt = 32 + 40, TextAt = MapAt + 16 * Strings.size();
  std::string Map, Text;
  for (const auto &[Key, Value] : Strings)
    for (const std::string &Word : {Key, Value}) {
      Map += bytesOf<uint64_t>(TextAt + Text.size());
      Text += Word + '\0';
    }
  const uint64_t ImageAt = TextAt + pad(Text, 8).size();
  const uint64_t Header[] = {0x1AD10FF10, ImageAt + pad(Image, 8).size(), 32,
                             40};
  const uint64_t Entry[] = {/*SPIR-V, for OpenMP*/ 0x10006, MapAt,
                            Strings.size(), ImageAt, Image.size()};
  return bytesOf(Header) + bytesOf(Entry) + Map + pad(Text, 8) + pad(Image, 8);
}

/// An archive of one member, whose header claims \p Size bytes.
inline std::string makeArchive(const std::string &Member, size_t Size) {
  std::string Header = "member/";
  Header.resize(48, ' ');
  Header += std::to_string(Size);
  Header.resize(58, ' ');
  return "!<arch>\n" + Header + "`\n" + Member;
}

} // namespace offload::test

#endif
