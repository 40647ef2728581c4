//===- Characters.cpp - Intrinsics of characters of any kind --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Descriptor.h"

using namespace omprt;
using namespace omprt::fortran;

namespace {

struct Text {
  const char *First;
  int64_t Length;
  uint32_t Kind;

  INLINE Text(const char *First, int64_t Length, uint32_t Kind)
      : First(First), Length(Length), Kind(Kind) {}
  INLINE Text(const Descriptor &Array, int64_t Position)
      : First(Array.at(Position)), Kind(Array.characterSize()) {
    Length = Array.ElementSize >> (Kind / 2);
  }

  INLINE uint32_t operator[](int64_t Index) const {
    return Kind == 1   ? reinterpret_cast<const uint8_t *>(First)[Index]
           : Kind == 2 ? reinterpret_cast<const uint16_t *>(First)[Index]
                       : reinterpret_cast<const uint32_t *>(First)[Index];
  }
  INLINE int64_t trimmedLength() const {
    int64_t End = Length;
    while (End && (*this)[End - 1] == ' ')
      --End;
    return End;
  }
};

enum class Sought { Index, Scan, Verify };

/// Returns the position from 1 of what is sought, or 0.
[[gnu::noinline]] uint64_t find(Sought What, Text In, Text Other, bool Back) {
  int64_t Places = In.Length - (What == Sought::Index ? Other.Length - 1 : 0);
  for (int64_t Step = 0; Step < Places; ++Step) {
    int64_t At = Back ? Places - 1 - Step : Step, I = 0;
    if (What == Sought::Index)
      while (I < Other.Length && In[At + I] == Other[I])
        ++I;
    else
      while (I < Other.Length && In[At] != Other[I])
        ++I;
    if ((I == Other.Length) != (What == Sought::Scan))
      return At + 1;
  }
  return 0;
}

void findInEach(Sought What, Descriptor &Result, const Descriptor &In,
                const Descriptor &Other, const Descriptor *Back) {
  allocateLike(Result, In.Rank ? In : Other.Rank || !Back ? Other : *Back);
  for (int64_t I = 0, Count = Result.count(); I < Count; ++I)
    Result.setInteger(
        I, find(What, {In, I}, {Other, I}, Back && Back->integerAt(I)));
}

[[gnu::noinline]] void adjust(Descriptor &Result, const Descriptor &Array,
                              bool Right) {
  Result.takeType(Array);
  allocateLike(Result, Array);
  for (int64_t I = 0, Count = Result.count(); I < Count; ++I) {
    Text Old(Array, I);
    int64_t Begin = 0, End = Old.trimmedLength();
    while (Begin < End && Old[Begin] == ' ')
      ++Begin;
    char *To = Result.at(I);
    fillBlanks(To, Result.ElementSize, Old.Kind);
    copyBytes(To + (Right ? Old.Length - (End - Begin) : 0) * Old.Kind,
              Old.First + Begin * Old.Kind, (End - Begin) * Old.Kind);
  }
}

} // namespace

[[gnu::noinline]] int fortran::compareText(const char *A, uint64_t SizeOfA,
                                           const char *B, uint64_t SizeOfB,
                                           uint32_t CharacterSize) {
  Text Left(A, SizeOfA >> (CharacterSize / 2), CharacterSize);
  Text Right(B, SizeOfB >> (CharacterSize / 2), CharacterSize);
  for (int64_t I = 0; I < max(Left.Length, Right.Length); ++I) {
    uint32_t L = I < Left.Length ? Left[I] : ' ';
    uint32_t R = I < Right.Length ? Right[I] : ' ';
    if (L != R)
      return L < R ? -1 : 1;
  }
  return 0;
}

#define SEARCH_OF_KIND(What, Kind)                                             \
  uint64_t _FortranA##What##Kind(const char *In, int64_t Length,               \
                                 const char *Other, int64_t OtherLength,       \
                                 bool Back) {                                  \
    return find(Sought::What, {In, Length, Kind}, {Other, OtherLength, Kind},  \
                Back);                                                         \
  }
#define SEARCH(What)                                                           \
  SEARCH_OF_KIND(What, 1)                                                      \
  SEARCH_OF_KIND(What, 2)                                                      \
  SEARCH_OF_KIND(What, 4)                                                      \
  void _FortranA##What(Descriptor &Result, const Descriptor &In,               \
                       const Descriptor &Other, const Descriptor *Back, int,   \
                       const char *, int) {                                    \
    findInEach(Sought::What, Result, In, Other, Back);                         \
  }
#define COMPARISON(Kind)                                                       \
  int _FortranACharacterCompareScalar##Kind(                                   \
      const char *A, const char *B, uint64_t LengthOfA, uint64_t LengthOfB) {  \
    return compareText(A, (Kind) * LengthOfA, B, (Kind) * LengthOfB, Kind);    \
  }

extern "C" {

SEARCH(Index)
SEARCH(Scan)
SEARCH(Verify)
COMPARISON(1)
COMPARISON(2)
COMPARISON(4)

void _FortranAAdjustl(Descriptor &Result, const Descriptor &Array, const char *,
                      int) {
  adjust(Result, Array, /*Right=*/false);
}

void _FortranAAdjustr(Descriptor &Result, const Descriptor &Array, const char *,
                      int) {
  adjust(Result, Array, /*Right=*/true);
}

[[gnu::noinline]] void
_FortranATrim(Descriptor &Result, const Descriptor &String, const char *, int) {
  Text Old(String, 0);
  Result.ElementSize = Old.trimmedLength() * Old.Kind;
  Result.allocate();
  copyBytes(Result.Base, Old.First, Result.ElementSize);
}

[[gnu::noinline]] void _FortranARepeat(Descriptor &Result,
                                       const Descriptor &String, int64_t Copies,
                                       const char *File, int Line) {
  if (Copies < 0)
    Site{File, Line}.fail("REPEAT has a negative NCOPIES");
  uint64_t Size = String.ElementSize;
  Result.ElementSize = Size * Copies;
  Result.allocate();
  for (int64_t I = 0; I < Copies; ++I)
    copyBytes(Result.Base + I * Size, String.Base, Size);
}

} // extern "C"
