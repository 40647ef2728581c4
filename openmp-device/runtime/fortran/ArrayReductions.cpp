//===- ArrayReductions.cpp - Intrinsics that reduce arrays ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang expands most reductions by itself. These remain: those whose DIM or
// BACK is not a constant, those of characters, and a few rare ones.
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"

using namespace omprt;
using namespace omprt::fortran;

namespace {

[[noreturn]] INLINE void failForKind(Site Where) {
  Where.fail("the device has this intrinsic only for INTEGER up to kind 8, and "
             "for REAL and COMPLEX of kinds 4 and 8");
}

/// Allocates the result of a reduction along `Dim`, and calls `Reduce(Number,
/// Line)` for each of its elements.
template <typename Function>
INLINE void reduceLines(Descriptor &Result, const Descriptor &Array, int Dim,
                        Site Where, Function Reduce) {
  Dim = Array.checkDim(Dim, Where);
  allocateReduced(Result, Array, Dim);
  for (int64_t Number = 0, Count = Result.count(); Number < Count; ++Number)
    Reduce(Number, Line(Array, Dim, Number));
}

//===-- Integers and logicals ---------------------------------------------===//

enum class Fold { Sum, Product, And, Or, Xor, All, Any, Count, Parity };

[[gnu::noinline]] int64_t foldIntegers(Fold How, const Descriptor &Array,
                                       Line Along, const Descriptor *Mask,
                                       Site Where) {
  if (Array.ElementSize > sizeof(uint64_t))
    failForKind(Where);
  uint64_t Sum = 0, Product = 1, And = ~0UL, Or = 0, Xor = 0;
  for (int64_t I = 0; I < Along.Count; ++I) {
    if (!isSelected(Mask, Along[I]))
      continue;
    uint64_t Value = Array.integerAt(Along[I]);
    if (How >= Fold::All)
      Value = Value != 0;
    Sum += Value;
    Product *= Value;
    And &= Value;
    Or |= Value;
    Xor ^= Value;
  }
  return How == Fold::Sum || How == Fold::Count     ? Sum
         : How == Fold::Product || How == Fold::All ? Product
         : How == Fold::And                         ? And
         : How == Fold::Or || How == Fold::Any      ? Or
                                                    : Xor;
}

[[gnu::noinline]] void foldIntegerLines(Fold How, Descriptor &Result,
                                        const Descriptor &Array, int Dim,
                                        const Descriptor *Mask, Site Where) {
  reduceLines(Result, Array, Dim, Where, [&](int64_t Number, Line Along) {
    Result.setInteger(Number, foldIntegers(How, Array, Along, Mask, Where));
  });
}

//===-- Sums, products and norms ------------------------------------------===//

/// `Parts` is 2 for a complex type.
template <typename T, int Parts>
[[gnu::noinline]] void foldRealLines(Fold How, Descriptor &Result,
                                     const Descriptor &Array, int Dim,
                                     const Descriptor *Mask, Site Where) {
  reduceLines(Result, Array, Dim, Where, [&](int64_t Number, Line Along) {
    T Re = How == Fold::Product, Im = 0;
    for (int64_t I = 0; I < Along.Count; ++I) {
      if (!isSelected(Mask, Along[I]))
        continue;
      const T *Value = reinterpret_cast<T *>(Array.at(Along[I]));
      T A = Value[0], B = Parts == 2 ? Value[Parts - 1] : 0, Old = Re;
      Re = How == Fold::Sum ? Re + A : Parts == 2 ? Re * A - Im * B : Re * A;
      Im = How == Fold::Sum ? Im + B : Old * B + Im * A;
    }
    T *To = reinterpret_cast<T *>(Result.at(Number));
    To[Parts - 1] = Im;
    To[0] = Re;
  });
}

/// The caller has just written the type of `Result`, so one case remains of the
/// switch. A kernel thus needs `double` only if it uses it.
INLINE void foldLines(Fold How, Descriptor &Result, const Descriptor &Array,
                      int Dim, const Descriptor *Mask, Site Where) {
  switch (Result.Type) {
  case Real4:
    return foldRealLines<float, 1>(How, Result, Array, Dim, Mask, Where);
  case Real8:
    return foldRealLines<double, 1>(How, Result, Array, Dim, Mask, Where);
  case Complex4:
    return foldRealLines<float, 2>(How, Result, Array, Dim, Mask, Where);
  case Complex8:
    return foldRealLines<double, 2>(How, Result, Array, Dim, Mask, Where);
  default:
    if (Real2 <= Result.Type && Result.Type < Logical1)
      failForKind(Where);
    return foldIntegerLines(How, Result, Array, Dim, Mask, Where);
  }
}

/// Divides by the largest element so far, so that no square overflows.
template <typename T>
[[gnu::noinline]] T norm(const Descriptor &Array, Line Along) {
  T Largest = 0, Sum = 1;
  for (int64_t I = 0; I < Along.Count; ++I) {
    T Value =
        __builtin_elementwise_abs(*reinterpret_cast<T *>(Array.at(Along[I])));
    if (Value > Largest) {
      Sum = 1 + Sum * (Largest / Value) * (Largest / Value);
      Largest = Value;
    } else if (Value != 0) {
      Sum += Value == Largest ? 1 : (Value / Largest) * (Value / Largest);
    }
  }
  return Largest * __builtin_elementwise_sqrt(Sum);
}

template <typename T>
INLINE void normLines(Descriptor &Result, const Descriptor &Array, int Dim,
                      Site Where) {
  reduceLines(Result, Array, Dim, Where, [&](int64_t Number, Line Along) {
    *reinterpret_cast<T *>(Result.at(Number)) = norm<T>(Array, Along);
  });
}

//===-- Searches ----------------------------------------------------------===//

// Searches compare reals by their bits, so that they need no `double`.

INLINE bool isInteger(TypeCode Type) {
  return Integer1 <= Type && Type <= Integer8;
}
INLINE bool isReal(TypeCode Type) { return Type == Real4 || Type == Real8; }
INLINE bool isLogical(TypeCode Type) {
  return Type == Logical1 || (Logical2 <= Type && Type <= Logical8);
}

/// The bits of the real of `Size` bytes that is positive infinity.
INLINE int64_t infinityBits(uint64_t Size) {
  return Size == 4 ? 0x7f800000 : 0x7ffLL << 52;
}

/// An integer that orders the values of an INTEGER or REAL array.
struct Key {
  int64_t Order;
  bool IsNaN = false;

  INLINE Key(const Descriptor &Array, int64_t Position)
      : Order(Array.integerAt(Position)) {
    if (!isReal(Array.Type))
      return;
    int64_t Magnitude = Order & (Array.Type == Real4 ? INT32_MAX : INT64_MAX);
    IsNaN = Magnitude > infinityBits(Array.ElementSize);
    Order = Order < 0 ? -Magnitude : Magnitude;
  }
};

/// A number of any type, as Mantissa * 2^Exponent with the top bit set.
struct Exact {
  uint64_t Mantissa = 0;
  int Exponent = 0;
  bool Negative = false, IsNaN = false;

  Exact() = default;
  /// Reads a real of `Size` bytes.
  INLINE Exact(const char *From, uint64_t Size) {
    int Digits = Size == 4 ? 23 : 52, Bias = Size == 4 ? 127 : 1023;
    int64_t Bits = loadInteger(From, Size);
    int Biased = int(Bits >> Digits) & (2 * Bias + 1);
    Negative = Bits < 0;
    Mantissa = Bits & ((1LL << Digits) - 1);
    IsNaN = Biased > 2 * Bias && Mantissa;
    Mantissa |= uint64_t(Biased != 0) << Digits;
    Exponent = Biased > 2 * Bias ? 1 << 20 : max(Biased, 1) - Bias - Digits;
    normalize();
  }
  /// Converts an integer to a real of `Digits` bits, rounding to even.
  INLINE Exact(int64_t Value, int Digits)
      : Mantissa(Value < 0 ? -uint64_t(Value) : Value), Negative(Value < 0) {
    Exponent = max(64 - __builtin_clzll(Mantissa | 1) - Digits, 0);
    if (Exponent)
      Mantissa = (Mantissa + (1ULL << (Exponent - 1)) - 1 +
                  (Mantissa >> Exponent & 1)) >>
                 Exponent;
    normalize();
  }

  INLINE bool equals(const Exact &Other) const {
    return !IsNaN && Mantissa == Other.Mantissa &&
           (!Mantissa ||
            (Exponent == Other.Exponent && Negative == Other.Negative));
  }

private:
  INLINE void normalize() {
    int Shift = __builtin_clzll(Mantissa | 1);
    Mantissa <<= Shift;
    Exponent -= Shift;
  }
};

/// The real part of an element, or its imaginary part if `Part` is 1. The
/// element will be compared with one of the type `Other`.
[[gnu::noinline]] Exact getPart(const Descriptor &Array, int64_t Position,
                                int Part, TypeCode Other, Site Where) {
  bool IsComplex = Array.Type == Complex4 || Array.Type == Complex8;
  if (!IsComplex && !isReal(Array.Type) && !isInteger(Array.Type))
    failForKind(Where);
  if (Part && !IsComplex)
    return {};
  if (isInteger(Array.Type))
    return {Array.integerAt(Position), isInteger(Other) ? 64
                                       : Other == Real4 || Other == Complex4
                                           ? 24
                                           : 53};
  uint64_t Size = Array.ElementSize >> IsComplex;
  return {Array.at(Position) + Part * Size, Size};
}

INLINE bool isEqual(const Descriptor &Array, int64_t Position,
                    const Descriptor &Value, Site Where) {
  if (uint32_t Size = Array.characterSize())
    return !compareText(Array.at(Position), Array.ElementSize, Value.Base,
                        Value.ElementSize, Size);
  if (isLogical(Array.Type))
    return !Array.integerAt(Position) == !Value.integerAt(0);
  for (int Part = 0; Part < 2; ++Part)
    if (!getPart(Array, Position, Part, Value.Type, Where)
             .equals(getPart(Value, 0, Part, Array.Type, Where)))
      return false;
  return true;
}

/// One call of FINDLOC, MAXLOC, MINLOC, MAXVAL or MINVAL.
struct Search {
  enum Goals { Minimum = -1, Equal, Maximum } Goal;
  const Descriptor &Array;
  const Descriptor *Mask;
  bool Back;
  Site Where;
  const Descriptor *Value = nullptr;

  /// Returns the index in `Along` of the element that is sought, or -1.
  [[gnu::noinline]] int64_t find(Line Along) const {
    int64_t Best = -1;
    for (int64_t Step = 0; Step < Along.Count; ++Step) {
      int64_t I = Back ? Along.Count - 1 - Step : Step;
      if (!isSelected(Mask, Along[I]))
        continue;
      if (Goal == Equal && isEqual(Array, Along[I], *Value, Where))
        return I;
      if (Goal != Equal && (Best < 0 || isBetter(Along[I], Along[Best])))
        Best = I;
    }
    return Best;
  }

  INLINE void locate(Descriptor &Result) const {
    allocateVector(Result, Array.Rank);
    int64_t Rest = find(Line(Array));
    for (int Dim = 0; Dim < Array.Rank; ++Dim) {
      Result.setInteger(Dim, Rest < 0 ? 0 : Rest % Array.extent(Dim) + 1);
      Rest = Rest < 0 ? Rest : Rest / Array.extent(Dim);
    }
  }

  INLINE void locate(Descriptor &Result, int Dim) const {
    reduceLines(Result, Array, Dim, Where, [&](int64_t Number, Line Along) {
      Result.setInteger(Number, find(Along) + 1);
    });
  }

  INLINE void pick(Descriptor &Result) const {
    Result.takeType(Array);
    Result.allocate();
    pick(Result.Base, Line(Array));
  }

  INLINE void pick(Descriptor &Result, int Dim) const {
    Result.takeType(Array);
    reduceLines(Result, Array, Dim, Where, [&](int64_t Number, Line Along) {
      pick(Result.at(Number), Along);
    });
  }

private:
  INLINE bool isBetter(int64_t Position, int64_t Than) const {
    if (uint32_t Size = Array.characterSize())
      return compareText(Array.at(Position), Array.ElementSize, Array.at(Than),
                         Array.ElementSize, Size) == Goal;
    if (!isInteger(Array.Type) && !isReal(Array.Type))
      failForKind(Where);
    Key A(Array, Position), B(Array, Than);
    return !A.IsNaN && (B.IsNaN || (Goal == Maximum ? A.Order > B.Order
                                                    : A.Order < B.Order));
  }

  /// Stores the extreme value. If no element is selected, that is the opposite
  /// extreme of the type.
  [[gnu::noinline]] void pick(char *To, Line Along) const {
    uint64_t Size = Array.ElementSize;
    if (int64_t Best = find(Along); Best >= 0)
      return copyBytes(To, Array.at(Along[Best]), Size);
    if (uint32_t Each = Array.characterSize()) {
      for (uint64_t At = 0; At < Size; At += Each)
        storeInteger(To + At, Each, Goal == Maximum ? 0 : Each == 1 ? 127 : -1);
      return;
    }
    uint64_t Sign = 1ULL << (8 * Size - 1);
    if (isReal(Array.Type))
      storeInteger(To, Size,
                   (infinityBits(Size) - 1) | (Goal == Maximum ? Sign : 0));
    else if (isInteger(Array.Type))
      storeInteger(To, Size, Goal == Maximum ? Sign : Sign - 1);
    else
      failForKind(Where);
  }
};

} // namespace

#define REDUCTION_ALONG(Name, Function, How)                                   \
  ENTRY void _FortranA##Name##Dim(Descriptor &Result, const Descriptor &Array, \
                                  int Dim, const char *File, int SourceLine,   \
                                  const Descriptor *Mask) {                    \
    Function(Fold::How, Result, Array, Dim, Mask, {File, SourceLine});         \
  }
REDUCTION_ALONG(Sum, foldLines, Sum)
REDUCTION_ALONG(Product, foldLines, Product)
REDUCTION_ALONG(IAll, foldIntegerLines, And)
REDUCTION_ALONG(IAny, foldIntegerLines, Or)
REDUCTION_ALONG(IParity, foldIntegerLines, Xor)

#define BIT_REDUCTION(Name, How, T)                                            \
  extern "C" T _FortranA##Name(const Descriptor &Array, const char *File,      \
                               int SourceLine, int, const Descriptor *Mask) {  \
    return T(foldIntegers(Fold::How, Array, Line(Array), Mask,                 \
                          {File, SourceLine}));                                \
  }
#define BIT_REDUCTIONS(Kind, T)                                                \
  BIT_REDUCTION(IAll##Kind, And, T)                                            \
  BIT_REDUCTION(IAny##Kind, Or, T)                                             \
  BIT_REDUCTION(IParity##Kind, Xor, T)
BIT_REDUCTIONS(1, int8_t)
BIT_REDUCTIONS(2, int16_t)
BIT_REDUCTIONS(4, int32_t)
BIT_REDUCTIONS(8, int64_t)

#define LOGICAL_REDUCTION(Name)                                                \
  extern "C" bool _FortranA##Name(const Descriptor &Array, const char *File,   \
                                  int SourceLine, int) {                       \
    return foldIntegers(Fold::Name, Array, Line(Array), nullptr,               \
                        {File, SourceLine});                                   \
  }                                                                            \
  extern "C" void _FortranA##Name##Dim(Descriptor &Result,                     \
                                       const Descriptor &Array, int Dim,       \
                                       const char *File, int SourceLine) {     \
    foldIntegerLines(Fold::Name, Result, Array, Dim, nullptr,                  \
                     {File, SourceLine});                                      \
  }
LOGICAL_REDUCTION(All)
LOGICAL_REDUCTION(Any)
LOGICAL_REDUCTION(Parity)

#define LOCATION(Name, Goal)                                                   \
  extern "C" void _FortranA##Name(Descriptor &Result, const Descriptor &Array, \
                                  int, const char *File, int SourceLine,       \
                                  const Descriptor *Mask, bool Back) {         \
    Search{Search::Goal, Array, Mask, Back, {File, SourceLine}}.locate(        \
        Result);                                                               \
  }
#define EXTREMES(Name, Goal)                                                   \
  LOCATION(Name##locInteger1, Goal)                                            \
  LOCATION(Name##locInteger2, Goal)                                            \
  LOCATION(Name##locInteger4, Goal)                                            \
  LOCATION(Name##locInteger8, Goal)                                            \
  LOCATION(Name##locReal4, Goal)                                               \
  LOCATION(Name##locReal8, Goal)                                               \
  LOCATION(Name##locCharacter, Goal)                                           \
  extern "C" void _FortranA##Name##locDim(                                     \
      Descriptor &Result, const Descriptor &Array, int, int Dim,               \
      const char *File, int SourceLine, const Descriptor *Mask, bool Back) {   \
    Search{Search::Goal, Array, Mask, Back, {File, SourceLine}}.locate(Result, \
                                                                       Dim);   \
  }                                                                            \
  extern "C" void _FortranA##Name##valDim(                                     \
      Descriptor &Result, const Descriptor &Array, int Dim, const char *File,  \
      int SourceLine, const Descriptor *Mask) {                                \
    Search{Search::Goal, Array, Mask, false, {File, SourceLine}}.pick(Result,  \
                                                                      Dim);    \
  }                                                                            \
  extern "C" void _FortranA##Name##valCharacter(                               \
      Descriptor &Result, const Descriptor &Array, const char *File,           \
      int SourceLine, const Descriptor *Mask) {                                \
    Search{Search::Goal, Array, Mask, false, {File, SourceLine}}.pick(Result); \
  }
EXTREMES(Max, Maximum)
EXTREMES(Min, Minimum)

ENTRY void _FortranANorm2Dim(Descriptor &Result, const Descriptor &Array,
                             int Dim, const char *File, int SourceLine) {
  if (Result.Type == Real4)
    normLines<float>(Result, Array, Dim, {File, SourceLine});
  else if (Result.Type == Real8)
    normLines<double>(Result, Array, Dim, {File, SourceLine});
  else
    failForKind({File, SourceLine});
}

extern "C" {

float _FortranANorm2_4(const Descriptor &Array, const char *, int, int) {
  return norm<float>(Array, Line(Array));
}

double _FortranANorm2_8(const Descriptor &Array, const char *, int, int) {
  return norm<double>(Array, Line(Array));
}

void _FortranACountDim(Descriptor &Result, const Descriptor &Array, int Dim,
                       int, const char *File, int SourceLine) {
  foldIntegerLines(Fold::Count, Result, Array, Dim, nullptr,
                   {File, SourceLine});
}

void _FortranAFindloc(Descriptor &Result, const Descriptor &Array,
                      const Descriptor &Value, int, const char *File,
                      int SourceLine, const Descriptor *Mask, bool Back) {
  Search{Search::Equal, Array, Mask, Back, {File, SourceLine}, &Value}.locate(
      Result);
}

void _FortranAFindlocDim(Descriptor &Result, const Descriptor &Array,
                         const Descriptor &Value, int, int Dim,
                         const char *File, int SourceLine,
                         const Descriptor *Mask, bool Back) {
  Search{Search::Equal, Array, Mask, Back, {File, SourceLine}, &Value}.locate(
      Result, Dim);
}

} // extern "C"
