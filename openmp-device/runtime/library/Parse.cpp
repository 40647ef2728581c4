//===- Parse.cpp - strtol, strtod and their relatives ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Decimal.h"
#include "Library.h"

using namespace omprt;

namespace {

/// A number that was read from a text.
struct Reading {
  /// The magnitude of an integer, or the bits of a real number.
  uint64_t Value = 0;
  /// The first character after the number, or null if there is no number.
  const char *End = nullptr;
  bool IsOutOfRange = false;
};

/// Moves `At` past a sign, and returns whether that was a minus.
bool takeSign(const char *&At) {
  bool IsNegative = *At == '-';
  At += IsNegative || *At == '+';
  return IsNegative;
}

const char *skipSpace(const char *At) {
  while (isSpace(*At))
    ++At;
  return At;
}

/// Moves `At` past the lower-case `Word`, if it is there in any case.
bool takeWord(const char *&At, const char *Word) {
  const char *Next = At;
  for (; *Word; ++Word, ++Next)
    if (toLower(*Next) != *Word)
      return false;
  At = Next;
  return true;
}

/// Tells the caller of a strto* function where the number in `Text` has ended,
/// and whether it was in range.
INLINE void report(const Reading &Number, const char *Text, const char **End) {
  if (End)
    *End = Number.End ? Number.End : Text;
  if (Number.IsOutOfRange)
    setErrno(OutOfRange);
}

//===-- Integers ----------------------------------------------------------===//

Reading readDigits(const char *At, int Base) {
  Reading Number;
  for (int Digit; (Digit = digitValue(*At)) < Base; Number.End = ++At)
    Number.IsOutOfRange |=
        __builtin_mul_overflow(Number.Value, uint64_t(Base), &Number.Value) ||
        __builtin_add_overflow(Number.Value, uint64_t(Digit), &Number.Value);
  return Number;
}

/// Reads digits after an optional prefix. Only C23 has the prefix 0b.
Reading readMagnitude(const char *At, int Base, bool IsC23) {
  int Letter = At[0] == '0' ? toLower(At[1]) : 0;
  int Named = Letter == 'x' ? 16 : Letter == 'b' && IsC23 ? 2 : 0;
  if (Named && (!Base || Base == Named) && digitValue(At[2]) < Named) {
    At += 2;
    Base = Named;
  }
  return readDigits(At, Base ? Base : *At == '0' ? 8 : 10);
}

uint64_t readInteger(const char *Text, const char **End, int Base,
                     bool IsSigned, bool IsC23 = false) {
  if (Base && !isBetween(Base, 2, 36)) {
    setErrno(InvalidArgument);
    return 0;
  }
  const char *At = skipSpace(Text);
  bool IsNegative = takeSign(At);
  Reading Number = readMagnitude(At, Base, IsC23);
  uint64_t Limit = IsSigned ? uint64_t(INT64_MAX) + IsNegative : UINT64_MAX;
  Number.IsOutOfRange |= Number.Value > Limit;
  report(Number, Text, End);
  if (Number.IsOutOfRange)
    return Limit;
  return IsNegative ? -Number.Value : Number.Value;
}

//===-- Real numbers ------------------------------------------------------===//

/// The digits of a real number in base 10 or 16, and its exponent.
struct Numeral {
  Numeral(const char *At, int Base) {
    bool SawPoint = false;
    for (;; ++At) {
      if (*At == '.' && !SawPoint) {
        SawPoint = true;
        End = End ? At + 1 : nullptr;
        continue;
      }
      int Digit = digitValue(*At);
      if (Digit >= Base)
        break;
      End = At + 1;
      First = First || !Digit ? First : At;
      Last = Digit ? At : Last;
      Place += (First != nullptr) - SawPoint;
      if (Head >> 60) {
        HasTail |= Digit != 0;
      } else if (First) {
        Head = Head * Base + Digit;
        ++HeadDigits;
      }
    }
    if (!End || toLower(*At++) != (Base == 10 ? 'e' : 'p'))
      return;
    bool IsNegative = takeSign(At);
    if (Reading Power = readDigits(At, 10); Power.End) {
      constexpr uint64_t Plenty = 1ULL << 56;
      Exponent =
          int64_t(Power.IsOutOfRange ? Plenty : min(Power.Value, Plenty));
      Exponent = IsNegative ? -Exponent : Exponent;
      End = Power.End;
    }
  }

  /// Whether this decimal number, which is not zero, is below (-1), equal to
  /// (0) or above (1) `Number`.
  int compare(Binary Number) const {
    if (!Number.Mantissa)
      return 1;
    Decimal Other(Number);
    int64_t Next = Place + Exponent;
    if (int OtherFirst = Other.firstPlace(); Next != OtherFirst)
      return Next < OtherFirst ? -1 : 1;
    for (const char *At = First; At <= Last; ++At)
      if (*At != '.')
        if (int Difference = *At - '0' - Other.digit(Next--))
          return Difference < 0 ? -1 : 1;
    return Other.lastPlace() <= Next ? -1 : 0;
  }

  /// The first and the last digit that is not 0.
  const char *First = nullptr, *Last = nullptr;
  /// The first character after the numeral, or null if it has no digit.
  const char *End = nullptr;
  /// The power of the base that `First` stands for, without the exponent.
  int64_t Place = -1;
  int64_t Exponent = 0;
  /// The value of the `HeadDigits` digits from `First` on.
  uint64_t Head = 0;
  int HeadDigits = 0;
  /// Whether a digit after those is not 0.
  bool HasTail = false;
};

/// Beyond two or ten to this power, every format overflows or underflows.
constexpr int64_t MaxBinaryExponent = 2000, MaxDecimalExponent = 400;

int clampExponent(int64_t Exponent, int64_t Limit) {
  return int(max(min(Exponent, Limit), -Limit));
}

/// Shifts the mantissa, which is not 0, until its highest bit is set.
Binary normalize(Binary Number) {
  int Shift = __builtin_clzll(Number.Mantissa);
  return {Number.Mantissa << Shift, Number.Exponent - Shift};
}

/// A number that was rounded towards zero.
struct Truncated {
  uint64_t Bits;
  /// What was cut off, as a fraction of the last bit, times 2^64. Its lowest
  /// bit is set if further bits were lost.
  uint64_t Rest;
};

Truncated truncate(Binary Number, FloatFormat Format) {
  Number = normalize(Number);
  int Last =
      max(Number.Exponent + 63 - Format.FractionBits, Format.minExponent());
  int Shift = Last - Number.Exponent;
  if (Shift >= 64)
    return {0, Shift == 64 ? Number.Mantissa : 1};
  uint64_t Steps = min(Last - Format.minExponent(), 1 << Format.ExponentBits);
  return {min((Steps << Format.FractionBits) + (Number.Mantissa >> Shift),
              Format.infinity()),
          Number.Mantissa << (64 - Shift)};
}

Reading readHexadecimal(const Numeral &Text, FloatFormat Format) {
  int64_t Exponent = 4 * (Text.Place + 1 - Text.HeadDigits) + Text.Exponent;
  auto [Bits, Rest] =
      truncate({Text.Head, clampExponent(Exponent, MaxBinaryExponent)}, Format);
  Rest |= Text.HasTail;
  constexpr uint64_t Half = 1ULL << 63;
  if (Bits < Format.infinity())
    Bits += Rest > Half || (Rest == Half && Bits % 2);
  return {Bits, Text.End,
          Bits == Format.infinity() ||
              (Bits < Format.smallestNormal() && Rest)};
}

/// Starts from an estimate that is a few steps too low at most. It then steps
/// up while the text is beyond the exact midpoint to the next number.
Reading readDecimal(const Numeral &Text, FloatFormat Format) {
  Binary Estimate{Text.Head, 0};
  for (int Power =
           clampExponent(Text.Place + 1 - Text.HeadDigits + Text.Exponent,
                         MaxDecimalExponent);
       Power; Power += Power < 0 ? 1 : -1) {
    auto [Mantissa, Exponent] = normalize(Estimate);
    Estimate = Power < 0 ? Binary{Mantissa / 5, Exponent - 1}
                         : Binary{(Mantissa >> 3) * 5, Exponent + 4};
  }
  uint64_t Bits = truncate(Estimate, Format).Bits;
  for (; Bits < Format.infinity(); ++Bits) {
    auto [Mantissa, Exponent] = Format.decode(Bits);
    int Order = Text.compare({2 * Mantissa + 1, Exponent - 1});
    if (Order < 0 || (Order == 0 && Bits % 2 == 0))
      break;
  }
  return {Bits, Text.End,
          Bits == Format.infinity() || (Bits < Format.smallestNormal() &&
                                        Text.compare(Format.decode(Bits)))};
}

/// A quiet NaN. It has a payload if all from `Tag` to `End` is a number.
uint64_t makeNaN(const char *Tag, const char *End, FloatFormat Format) {
  uint64_t Quiet = Format.smallestNormal() / 2;
  Reading Payload = readMagnitude(Tag, 0, /*IsC23=*/false);
  if (Payload.IsOutOfRange)
    Payload.Value = UINT64_MAX;
  return Format.infinity() | Quiet |
         (Payload.End == End ? Payload.Value % Quiet : 0);
}

/// Reads what follows "nan".
Reading readNaN(const char *At, FloatFormat Format) {
  const char *Tag = At + (*At == '('), *Close = Tag;
  while (digitValue(*Close) < 36 || *Close == '_')
    ++Close;
  bool HasTag = *At == '(' && *Close == ')';
  return {makeNaN(Tag, HasTag ? Close : Tag, Format), HasTag ? Close + 1 : At};
}

Reading readUnsignedReal(const char *At, FloatFormat Format) {
  if (takeWord(At, "inf")) {
    takeWord(At, "inity");
    return {Format.infinity(), At};
  }
  if (takeWord(At, "nan"))
    return readNaN(At, Format);
  bool IsHexadecimal = At[0] == '0' && toLower(At[1]) == 'x' &&
                       digitValue(At[At[2] == '.' ? 3 : 2]) < 16;
  Numeral Text(IsHexadecimal ? At + 2 : At, IsHexadecimal ? 16 : 10);
  if (!Text.First)
    return {0, Text.End};
  return IsHexadecimal ? readHexadecimal(Text, Format)
                       : readDecimal(Text, Format);
}

/// Returns the bits of the nearest number.
[[gnu::noinline]] uint64_t readReal(const char *Text, const char **End,
                                    bool IsDouble) {
  FloatFormat Format = IsDouble ? DoubleFormat : SingleFormat;
  const char *At = skipSpace(Text);
  bool IsNegative = takeSign(At);
  Reading Number = readUnsignedReal(At, Format);
  report(Number, Text, End);
  return Number.Value | (IsNegative && Number.End ? Format.sign() : 0);
}

} // namespace

// From version 2.38 on, glibc's headers may select the functions of C23.
#define INTEGER_READER(Name, IsSigned)                                         \
  uint64_t Name(const char *Text, const char **End, int Base) {                \
    return readInteger(Text, End, Base, IsSigned);                             \
  }                                                                            \
  uint64_t __isoc23_##Name(const char *Text, const char **End, int Base) {     \
    return readInteger(Text, End, Base, IsSigned, /*IsC23=*/true);             \
  }

extern "C" {

INTEGER_READER(strtol, true)
INTEGER_READER(strtoll, true)
INTEGER_READER(strtoimax, true)
INTEGER_READER(strtoul, false)
INTEGER_READER(strtoull, false)
INTEGER_READER(strtoumax, false)

int atoi(const char *Text) { return int(strtol(Text, nullptr, 10)); }
uint64_t atol(const char *Text) { return strtol(Text, nullptr, 10); }
uint64_t atoll(const char *Text) { return strtol(Text, nullptr, 10); }

float strtof(const char *Text, const char **End) {
  return __builtin_bit_cast(float, uint32_t(readReal(Text, End, false)));
}
double strtod(const char *Text, const char **End) {
  return __builtin_bit_cast(double, readReal(Text, End, true));
}
double atof(const char *Text) { return strtod(Text, nullptr); }

float nanf(const char *Tag) {
  return __builtin_bit_cast(
      float, uint32_t(makeNaN(Tag, Tag + strlen(Tag), SingleFormat)));
}
double nan(const char *Tag) {
  return __builtin_bit_cast(double,
                            makeNaN(Tag, Tag + strlen(Tag), DoubleFormat));
}

} // extern "C"
