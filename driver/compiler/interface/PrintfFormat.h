//===- PrintfFormat.h - Formats and records of printf -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shared by the device library, which writes records, and the host, which reads
// them. So it uses no library.
//
// A record is a PrintfRecord, its Words, the format, and then the text of each
// %s, each ended by a zero. The Words are, for each argument, its number of
// lanes and then each lane: a zero-extended integer, a pointer or a double.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_PRINTFFORMAT_H
#define OFFLOAD_DRIVER_COMPILER_PRINTFFORMAT_H

#include <stdint.h>

namespace zep::compiler {

/// Starts a format whose text is for stderr. No UTF-8 has these bytes.
constexpr char PrintfErrorMark[] = "\xff\xfe";

struct PrintfRecord {
  uint32_t Size; ///< With padding to 8 bytes. Zero where the buffer filled up.
  uint32_t Words;
};

/// One conversion specification of OpenCL C or of C.
struct PrintfConversion {
  static constexpr int None = -1, FromArgument = -2;

  const char *Flags = nullptr;
  unsigned NumFlags = 0;
  int Width = None, Precision = None;
  unsigned Bits = 32; ///< Of an integer, as the length modifier has it.
  char Specifier = 0; ///< Zero if the format ends first.

  /// Parses from just after the %, and leaves \p At after the specifier.
  explicit PrintfConversion(const char *&At) : Flags(At) {
    while (*At == '-' || *At == '+' || *At == ' ' || *At == '#' || *At == '0')
      ++At;
    NumFlags = At - Flags;
    Width = parseNumber(At, None);
    if (*At == '.')
      Precision = parseNumber(++At, 0);
    if (*At == 'v')
      parseNumber(++At, None);
    if (*At == 'h') {
      Bits = At[1] == 'h' ? 8 : At[1] == 'l' ? 32 : 16;
      At += Bits == 16 ? 1 : 2;
    }
    for (; *At == 'l' || *At == 'L' || *At == 'z' || *At == 'j' || *At == 't';
         ++At)
      Bits = 64;
    Specifier = *At;
    if (Specifier)
      ++At;
  }

private:
  static int parseNumber(const char *&At, int Default) {
    if (*At == '*') {
      ++At;
      return FromArgument;
    }
    if (*At < '0' || *At > '9')
      return Default;
    int Number = 0;
    for (; *At >= '0' && *At <= '9'; ++At)
      if (Number < 100000)
        Number = Number * 10 + (*At - '0');
    return Number;
  }
};

/// Hands out the arguments that a record's Words hold.
class PrintfArguments {
public:
  PrintfArguments(const uint64_t *Words, uint32_t Count)
      : At(Words), End(Words + Count) {}

  /// The number of lanes of the next argument; zero if there is none.
  unsigned next(const uint64_t *&Lanes) {
    if (At == End || *At >= uint64_t(End - At))
      return 0;
    unsigned Count = *At;
    Lanes = At + 1;
    At = Lanes + Count;
    return Count;
  }

  /// Takes the arguments that a * stands for.
  void fill(PrintfConversion &C) {
    const uint64_t *Lanes = nullptr;
    if (C.Width == PrintfConversion::FromArgument)
      C.Width = next(Lanes) ? int(*Lanes) : 0;
    else if (C.Width == PrintfConversion::None)
      C.Width = 0;
    if (C.Precision == PrintfConversion::FromArgument)
      C.Precision = next(Lanes) ? int(*Lanes) : PrintfConversion::None;
  }

private:
  const uint64_t *At, *End;
};

} // namespace zep::compiler

#endif
