//===- Ctype.cpp - Classes and cases of characters ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Library.h"

using namespace omprt;

namespace {

/// The bits that glibc's macros test.
enum CharacterClass : uint16_t {
  Blank = 0x1,
  Control = 0x2,
  Punctuation = 0x4,
  Alphanumeric = 0x8,
  Upper = 0x100,
  Lower = 0x200,
  Letter = 0x400,
  Digit = 0x800,
  HexDigit = 0x1000,
  Space = 0x2000,
  Printable = 0x4000,
  Visible = 0x8000,
};

constexpr int classify(int C) {
  bool IsVisible = isBetween(C, '!', '~');
  int Value = digitValue(C);
  return (C == ' ' || C == '\t' ? Blank : 0) |
         (isBetween(C, 0, 31) || C == 127 ? Control : 0) |
         (IsVisible && Value == 36 ? Punctuation : 0) |
         (Value < 36 ? Alphanumeric : 0) |
         (toLower(C) != C ? Upper | Letter : 0) |
         (toUpper(C) != C ? Lower | Letter : 0) | (Value < 10 ? Digit : 0) |
         (Value < 16 ? HexDigit : 0) | (isSpace(C) ? Space : 0) |
         (IsVisible || C == ' ' ? Printable : 0) | (IsVisible ? Visible : 0);
}

/// glibc takes a negative `char`, apart from EOF, for the unsigned one.
constexpr int toUnsigned(int C) { return isBetween(C, -128, -2) ? C + 256 : C; }
constexpr int lowerCase(int C) { return toLower(toUnsigned(C)); }
constexpr int upperCase(int C) { return toUpper(toUnsigned(C)); }

/// The values of `Function` from -128 to 255, as glibc's macros index them.
template <typename T, int (*Function)(int)> struct Table {
  constexpr Table() {
    for (int C = -128; C < 256; ++C)
      Values[C + 128] = Function(C);
  }

  static const T *const *locate() {
    static constexpr Table All;
    static const T *const Origin = All.Values + 128;
    return &Origin;
  }

  T Values[384];
};

} // namespace

extern "C" {

const uint16_t *const *__ctype_b_loc() {
  return Table<uint16_t, classify>::locate();
}
const int32_t *const *__ctype_tolower_loc() {
  return Table<int32_t, lowerCase>::locate();
}
const int32_t *const *__ctype_toupper_loc() {
  return Table<int32_t, upperCase>::locate();
}

int isalnum(int C) { return classify(C) & Alphanumeric; }
int isalpha(int C) { return classify(C) & Letter; }
int isblank(int C) { return classify(C) & Blank; }
int iscntrl(int C) { return classify(C) & Control; }
int isdigit(int C) { return classify(C) & Digit; }
int isgraph(int C) { return classify(C) & Visible; }
int islower(int C) { return classify(C) & Lower; }
int isprint(int C) { return classify(C) & Printable; }
int ispunct(int C) { return classify(C) & Punctuation; }
int isspace(int C) { return classify(C) & Space; }
int isupper(int C) { return classify(C) & Upper; }
int isxdigit(int C) { return classify(C) & HexDigit; }
int isascii(int C) { return isBetween(C, 0, 127); }

int tolower(int C) { return lowerCase(C); }
int toupper(int C) { return upperCase(C); }
int toascii(int C) { return C & 127; }

} // extern "C"
