//===- PrintfFormat.h - Formats and records of printf -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device library writes records, and the driver reads them. The device
// library has no standard library, so this header uses none.
//
// A record consists of a PrintfRecord, some 64-bit words, the format, and the
// text of each %s. Each string ends in a zero. For each argument the words hold
// its number of lanes, and then each lane as a zero-extended integer, a pointer
// or a double.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_INTERFACE_PRINTFFORMAT_H
#define ZEP_COMPILER_INTERFACE_PRINTFFORMAT_H

#include <stdint.h>

namespace zep::compiler {

/// A format that starts with these bytes prints to stderr. They occur in no
/// valid UTF-8.
constexpr char PrintfErrorMark[] = "\xff\xfe";

/// The start of a printf buffer, aligned to 8 bytes. Capacity bytes for records
/// follow it. Kernels update it with device-scope atomics. To empty the buffer,
/// set Used and Dropped to zero.
struct PrintfHeader {
  uint32_t Capacity = 0;
  uint32_t Used = 0;    ///< Never above Capacity.
  uint32_t Dropped = 0; ///< Calls that found no room, and returned -1.
  uint32_t Reserved = 0;
};

struct PrintfRecord {
  /// The size of the whole record, padded to 8 bytes. It is zero at the place
  /// where the buffer filled up.
  uint32_t Size;
  uint32_t Words;
};

/// One conversion specification of OpenCL C or of C.
struct PrintfConversion {
  static constexpr int None = -1, FromArgument = -2;

  const char *Flags = nullptr;
  unsigned NumFlags = 0;
  int Width = None, Precision = None;
  /// The width of an integer argument, which the length modifier gives.
  unsigned Bits = 32;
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

/// Iterates over the arguments in the words of a record.
class PrintfArguments {
public:
  PrintfArguments(const uint64_t *Words, uint32_t Count)
      : At(Words), End(Words + Count) {}

  /// Points \p Lanes at the next argument, and returns its number of lanes.
  /// Returns zero if no argument is left.
  unsigned next(const uint64_t *&Lanes) {
    if (At == End || *At >= uint64_t(End - At))
      return 0;
    unsigned Count = *At;
    Lanes = At + 1;
    At = Lanes + Count;
    return Count;
  }

  /// Fills in a width or precision of `*` from the next arguments.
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
