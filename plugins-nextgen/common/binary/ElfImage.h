//===- ElfImage.h - The parts of an ELF file we read ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ELFIMAGE_H
#define OFFLOAD_ELFIMAGE_H

#include "OffloadError.h"

#include <vector>

namespace offload {

/// A little-endian ELF file whose segments and sections are within its bytes.
/// It refers to those bytes, which must be aligned to 8.
struct ElfImage {
  struct Section {
    StringRef Name;
    uint32_t Type;
    StringRef Data;
  };
  struct Note {
    StringRef Owner;
    uint32_t Type;
    StringRef Data;
  };
  /// A dynamic symbol that the file defines.
  struct Symbol {
    StringRef Name;
    bool IsFunction;
    uint64_t Size;
  };

  static Expected<ElfImage> parse(StringRef Bytes);

  uint16_t Type;
  uint16_t Machine;
  std::vector<Section> Sections;
  /// Malformed notes are left out.
  std::vector<Note> Notes;
  std::vector<Symbol> Symbols;
};

} // namespace offload

#endif
