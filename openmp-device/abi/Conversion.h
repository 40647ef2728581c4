//===- Conversion.h - One conversion of printf's format ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device runtime and libomptarget both parse formats with this header, so
// they agree on the values in a record of printf.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_CONVERSION_H
#define OFFLOAD_OPENMP_DEVICE_ABI_CONVERSION_H

#include <stdint.h>

namespace ompabi {

struct Conversion {
  /// Special values of Width and Precision. InArgument stands for `*`.
  static constexpr int32_t Absent = -1, InArgument = -2;

  /// Parses the conversion at \p At, which follows a '%', and moves \p At past
  /// it.
  explicit Conversion(const char *&At) {
    for (; *At == '-' || *At == '+' || *At == ' ' || *At == '#' || *At == '0' ||
           *At == '\'';
         ++At)
      ++NumFlags;
    Width = readNumber(At, Absent);
    if (*At == '.')
      Precision = readNumber(++At, 0);
    for (; *At == 'h'; ++At)
      Bits = Bits > 16 ? 16 : 8;
    HasCapitalL = *At == 'L';
    for (; *At == 'l' || *At == 'j' || *At == 'z' || *At == 't' || *At == 'q' ||
           *At == 'L';
         ++At)
      Bits = 64;
    Specifier = *At;
    At += Specifier != 0;
  }

  bool takesValue() const { return Specifier && Specifier != '%'; }
  bool takesText() const { return Specifier == 's' && Bits != 64; }
  bool takesLongDouble() const {
    char Lower = char(Specifier | ' ');
    return HasCapitalL && (Lower == 'a' || (Lower >= 'e' && Lower <= 'g'));
  }

  uint32_t NumFlags = 0;
  int32_t Width = Absent, Precision = Absent;
  /// The size of an integer argument, from the length modifier.
  uint32_t Bits = 32;
  /// The conversion's letter, or 0 if the format ends before one.
  char Specifier = 0;
  bool HasCapitalL = false;

private:
  static int32_t readNumber(const char *&At, int32_t Otherwise) {
    if (*At == '*')
      return ++At, InArgument;
    if (*At < '0' || *At > '9')
      return Otherwise;
    int32_t Number = 0;
    for (; *At >= '0' && *At <= '9'; ++At)
      Number = Number < INT32_MAX / 10 ? Number * 10 + (*At - '0') : INT32_MAX;
    return Number;
  }
};

} // namespace ompabi

#endif
