//===- Format.cpp - snprintf and its relatives ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion.h"
#include "Decimal.h"
#include "Errors.h"
#include "Library.h"

using namespace omprt;
using ompabi::Conversion;

namespace {

/// Fills a buffer, and counts the characters that do not fit too.
class Buffer {
public:
  Buffer(char *Text, size_t Size) : Text(Text), Size(Size) {}

  void put(int C) {
    if (Length + 1 < Size)
      Text[Length] = char(C);
    ++Length;
  }
  void repeat(char C, int64_t Times) {
    for (; Times > 0 && Length + 1 < Size; --Times)
      Text[Length++] = C;
    Length += max<int64_t>(Times, 0);
  }
  size_t length() const { return Length; }

  /// Adds the null, and returns snprintf's result.
  int finish() {
    if (Size)
      Text[min(Length, Size - 1)] = 0;
    return Length > INT32_MAX ? -1 : int(Length);
  }

private:
  char *Text;
  size_t Size, Length = 0;
};

int countDigits(uint64_t Number, uint32_t Base) {
  int Count = 0;
  for (; Number; Number /= Base)
    ++Count;
  return Count;
}

/// Writes one conversion, padded to its width.
class Field {
public:
  /// Takes the conversion's flags from `Flags`, and any `*` from `Words`.
  Field(Buffer &Out, const Conversion &Parsed, const char *Flags,
        const uint64_t *&Words)
      : Out(Out), Width(max(Parsed.Width, 0)), Precision(Parsed.Precision),
        Bits(Parsed.Bits), Kind(toLower(Parsed.Specifier)),
        IsUpper(Kind != Parsed.Specifier) {
    for (uint32_t I = 0; I < Parsed.NumFlags; ++I) {
      IsLeft |= Flags[I] == '-';
      IsAlternative |= Flags[I] == '#';
      PadsWithZeros |= Flags[I] == '0';
      if (Flags[I] == '+' || (Flags[I] == ' ' && !Sign))
        Sign = Flags[I];
    }
    if (Parsed.Width == Conversion::InArgument)
      Width = int32_t(*Words++);
    if (Parsed.Precision == Conversion::InArgument)
      Precision = int32_t(*Words++);
    IsLeft |= Width < 0;
    Width = max(Width, -Width);
  }

  void write(uint64_t Word) {
    if (Kind == 'c') {
      beginText(1);
      Out.put(int(Word));
    } else if (Kind == 's' || (Kind == 'p' && !Word)) {
      writeText(reinterpret_cast<const char *>(Word));
    } else if (Kind == 'a' || isBetween(Kind, 'e', 'g')) {
      writeReal(Word);
    } else {
      writeInteger(Word);
    }
    Out.repeat(' ', Padding);
  }

private:
  void putLetter(int C) { Out.put(IsUpper ? toUpper(C) : C); }

  /// Writes the last `Count` digits of `Number`, which has no more than those.
  void putDigits(uint64_t Number, uint32_t Base, int64_t Count) {
    int Needed = countDigits(Number, Base);
    Out.repeat('0', Count - Needed);
    uint64_t Unit = 1;
    for (int I = 1; I < Needed; ++I)
      Unit *= Base;
    for (; Needed; --Needed, Unit /= Base) {
      auto Digit = int(Number / Unit % Base);
      putLetter(Digit < 10 ? '0' + Digit : 'a' + Digit - 10);
    }
  }

  /// Writes all that precedes a body of `Length` characters. `Prefix` is the
  /// letter of a prefix such as 0x, or 0.
  void begin(int64_t Length, char Prefix = 0) {
    Padding = Width - Length - (Sign != 0) - (Prefix ? 2 : 0);
    int64_t Before = IsLeft ? 0 : Padding;
    Padding -= Before;
    Out.repeat(' ', PadsWithZeros ? 0 : Before);
    if (Sign)
      Out.put(Sign);
    if (Prefix) {
      Out.put('0');
      putLetter(Prefix);
    }
    Out.repeat('0', PadsWithZeros ? Before : 0);
  }

  void beginText(int64_t Length) {
    Sign = 0;
    PadsWithZeros = false;
    begin(Length);
  }

  void writeText(const char *Text) {
    size_t Limit = Precision < 0 || Kind == 'p' ? SIZE_MAX : Precision;
    if (!Text)
      Text = Kind == 'p' ? "(nil)" : Limit < 6 ? "" : "(null)";
    size_t Length = boundedLength(Text, Limit);
    beginText(int64_t(Length));
    for (size_t I = 0; I < Length; ++I)
      Out.put(Text[I]);
  }

  void writeInteger(uint64_t Word) {
    bool IsSigned = Kind == 'd' || Kind == 'i', IsPointer = Kind == 'p';
    uint64_t Mask = UINT64_MAX >> (IsPointer ? 0 : 64 - Bits);
    uint64_t Number = Word & Mask;
    if (IsSigned && Number > Mask / 2) {
      Sign = '-';
      Number = -Number & Mask;
    } else if (!IsSigned && !IsPointer) {
      Sign = 0;
    }
    uint32_t Base = Kind == 'x' || IsPointer ? 16
                    : Kind == 'o'            ? 8
                    : Kind == 'b'            ? 2
                                             : 10;
    int64_t Length =
        max<int64_t>(countDigits(Number, Base) + (IsAlternative && Base == 8),
                     Precision < 0 ? 1 : Precision);
    PadsWithZeros &= Precision < 0;
    bool HasPrefix = (IsAlternative || IsPointer) && Number;
    begin(Length, HasPrefix && Base == 16  ? 'x'
                  : HasPrefix && Base == 2 ? 'b'
                                           : 0);
    putDigits(Number, Base, Length);
  }

  void writeReal(uint64_t Word) {
    if (Word & DoubleFormat.sign())
      Sign = '-';
    Word &= ~DoubleFormat.sign();
    if (Word >= DoubleFormat.infinity()) {
      PadsWithZeros = false;
      begin(3);
      for (const char *At = Word == DoubleFormat.infinity() ? "inf" : "nan";
           *At; ++At)
        putLetter(*At);
    } else if (Kind == 'a') {
      writeHexadecimal(DoubleFormat.decode(Word));
    } else {
      writeDecimal(DoubleFormat.decode(Word));
    }
  }

  static int countExponentDigits(int Exponent, int AtLeast) {
    return max(countDigits(max(Exponent, -Exponent), 10), AtLeast);
  }

  void putExponent(char Letter, int Exponent, int Digits) {
    putLetter(Letter);
    Out.put(Exponent < 0 ? '-' : '+');
    putDigits(max(Exponent, -Exponent), 10, Digits);
  }

  void writeHexadecimal(Binary Number) {
    constexpr int AllDigits = DoubleFormat.FractionBits / 4;
    uint64_t Mantissa = Number.Mantissa;
    int Exponent = Mantissa ? Number.Exponent + DoubleFormat.FractionBits : 0;
    if (Precision < 0)
      Precision = max(AllDigits - __builtin_ctzg(Mantissa, 64) / 4, 0);
    int Kept = int(min<int64_t>(Precision, AllDigits));
    if (int Dropped = 4 * (AllDigits - Kept)) {
      Mantissa += (1ULL << (Dropped - 1)) - 1 + (Mantissa >> Dropped & 1);
      Mantissa >>= Dropped;
    }
    bool HasPoint = Precision || IsAlternative;
    int ExponentDigits = countExponentDigits(Exponent, 1);
    begin(1 + HasPoint + Precision + 2 + ExponentDigits, 'x');
    Out.put('0' + int(Mantissa >> 4 * Kept));
    if (HasPoint)
      Out.put('.');
    putDigits(Mantissa & ((1ULL << 4 * Kept) - 1), 16, Kept);
    Out.repeat('0', Precision - Kept);
    putExponent('p', Exponent, ExponentDigits);
  }

  void writeDecimal(Binary Number) {
    Decimal Digits(Number);
    if (Precision < 0)
      Precision = 6;
    // The precision of %g also counts the first digit.
    if (Kind == 'g' && Precision)
      --Precision;
    Digits.round((Kind == 'f' ? 0 : Digits.firstPlace()) - Precision);

    int First = Digits.firstPlace();
    bool HasExponent =
        Kind == 'e' || (Kind == 'g' && (First < -4 || First > Precision));
    // The places of the digit before the point, and of the last one.
    int Units = HasExponent ? First : 0;
    int64_t Last = (Kind == 'f' ? 0 : First) - Precision;
    if (Kind == 'g' && !IsAlternative)
      Last = min(Digits.lastPlace(), Units);
    First = max(First, Units);

    bool HasPoint = Last < Units || IsAlternative;
    int ExponentDigits = countExponentDigits(Units, 2);
    begin(First - Last + 1 + HasPoint + (HasExponent ? 2 + ExponentDigits : 0));
    for (int64_t Place = First; Place >= Last; --Place) {
      Out.put('0' + Digits.digit(Place));
      if (Place == Units && HasPoint)
        Out.put('.');
    }
    if (HasExponent)
      putExponent('e', Units, ExponentDigits);
  }

  Buffer &Out;
  /// A negative precision is absent.
  int64_t Width, Precision;
  /// The spaces that are still to follow the body.
  int64_t Padding = 0;
  uint32_t Bits;
  /// The conversion's letter in lower case.
  int Kind;
  bool IsUpper, IsLeft = false, IsAlternative = false, PadsWithZeros = false;
  char Sign = 0;
};

bool isSupported(const Conversion &Next) {
  for (const char *Known = "diouxXbBaAeEfFgGpncs"; *Known; ++Known)
    if (Next.Specifier == *Known)
      return !Next.takesLongDouble() &&
             (Next.Bits != 64 || (*Known != 'c' && *Known != 's'));
  return false;
}

/// Carries out `%n`.
void storeCount(uint64_t Address, uint32_t Bits, size_t Count) {
  for (uint32_t Shift = 0; Shift < Bits; Shift += 8)
    *reinterpret_cast<uint8_t *>(Address++) = Count >> Shift;
}

} // namespace

extern "C" {

[[gnu::noinline]] int vsnprintf(char *Text, size_t Size, const char *Format,
                                va_list List) {
  Buffer Out(Text, Size);
  const uint64_t *Words = getWords(List);
  for (const char *At = Format; *At;) {
    if (*At != '%') {
      Out.put(*At++);
      continue;
    }
    const char *Flags = ++At;
    Conversion Next(At);
    if (Next.Specifier == '%')
      Out.put('%');
    else if (!isSupported(Next))
      fail("the device formats only C's conversions, without long double, wide "
           "characters or numbered arguments, but a format is '%s'",
           Format);
    else if (Field Place(Out, Next, Flags, Words); Next.Specifier != 'n')
      Place.write(*Words++);
    else
      storeCount(*Words++, Next.Bits, Out.length());
  }
  return Out.finish();
}

int vsprintf(char *Text, const char *Format, va_list List) {
  return vsnprintf(Text, SIZE_MAX, Format, List);
}

int snprintf(char *Text, size_t Size, const char *Format, ...) {
  RETURN_WITH_LIST(Format, vsnprintf(Text, Size, Format, List));
}

int sprintf(char *Text, const char *Format, ...) {
  RETURN_WITH_LIST(Format, vsprintf(Text, Format, List));
}

} // extern "C"
