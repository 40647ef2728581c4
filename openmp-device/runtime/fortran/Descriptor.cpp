//===- Descriptor.cpp - Addresses and copies elements ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Descriptor.h"

#include "Heap.h"

using namespace omprt;
using namespace omprt::fortran;

void Descriptor::takeType(const Descriptor &Other) {
  ElementSize = Other.ElementSize;
  Type = Other.Type;
  if (hasAddendum())
    addendum() = Other.hasAddendum() ? Other.addendum() : nullptr;
}

void Descriptor::take(const Descriptor &Other) {
  Base = Other.Base;
  Version = Other.Version;
  Rank = Other.Rank;
  for (int Dim = 0; Dim < Rank; ++Dim)
    dim(Dim) = Other.dim(Dim);
  takeType(Other);
}

int64_t Descriptor::countBelow(int End) const {
  int64_t Count = 1;
  for (int Dim = 0; Dim < End; ++Dim)
    Count *= extent(Dim);
  return Count;
}

[[gnu::noinline]] bool Descriptor::isContiguousBelow(int End) const {
  int64_t Size = ElementSize;
  bool HasGaps = false;
  for (int Dim = 0; Dim < End; Size *= extent(Dim++))
    HasGaps |= extent(Dim) != 1 && dim(Dim).Stride != Size;
  return !HasGaps || !Size;
}

[[gnu::noinline]] char *Descriptor::at(int64_t Position) const {
  if (!Rank)
    return Base;
  char *Element = Base;
  uint64_t Rest = Position;
  int Dim = 0;
  for (; Dim + 1 < Rank; Rest /= extent(Dim++))
    Element += int64_t(Rest % extent(Dim)) * dim(Dim).Stride;
  return Element + int64_t(Rest) * dim(Dim).Stride;
}

[[gnu::noinline]] int64_t Descriptor::integerAt(int64_t Position) const {
  return loadInteger(at(Position), ElementSize);
}

[[gnu::noinline]] void Descriptor::setInteger(int64_t Position,
                                              int64_t Value) const {
  storeInteger(at(Position), ElementSize, Value);
}

uint64_t Descriptor::makeContiguous() {
  uint64_t Size = ElementSize;
  for (int Dim = 0; Dim < Rank; Size *= extent(Dim++))
    dim(Dim).Stride = Size;
  return Size;
}

[[gnu::noinline]] void Descriptor::allocate() {
  Base = static_cast<char *>(
      heap::allocate("a Fortran array", max(makeContiguous(), 1)));
}

int64_t fortran::loadInteger(const char *From, uint64_t Size) {
  if (Size == 1)
    return *reinterpret_cast<const int8_t *>(From);
  if (Size == 2)
    return *reinterpret_cast<const int16_t *>(From);
  if (Size == 4)
    return *reinterpret_cast<const int32_t *>(From);
  return *reinterpret_cast<const int64_t *>(From);
}

void fortran::storeInteger(char *To, uint64_t Size, int64_t Value) {
  if (Size == 1)
    *To = char(Value);
  else if (Size == 2)
    *reinterpret_cast<int16_t *>(To) = int16_t(Value);
  else if (Size == 4)
    *reinterpret_cast<int32_t *>(To) = int32_t(Value);
  else
    *reinterpret_cast<int64_t *>(To) = Value;
  if (Size == 16)
    reinterpret_cast<int64_t *>(To)[1] = Value >> 63;
}

template <typename Word>
static INLINE void copyWords(char *To, const char *From, uint64_t Size) {
  for (uint64_t I = 0; I < Size / sizeof(Word); ++I)
    reinterpret_cast<Word *>(To)[I] = reinterpret_cast<const Word *>(From)[I];
}

[[gnu::noinline]] void fortran::copyBytes(char *To, const char *From,
                                          uint64_t Size) {
  if ((uint64_t(To) | uint64_t(From) | Size) % sizeof(uint32_t))
    copyWords<char>(To, From, Size);
  else
    copyWords<uint32_t>(To, From, Size);
}

[[gnu::noinline]] void fortran::fillBlanks(char *To, uint64_t Size,
                                           uint32_t CharacterSize) {
  for (uint64_t I = 0; I < Size; ++I)
    To[I] = CharacterSize && !(I & (CharacterSize - 1)) ? ' ' : 0;
}

[[gnu::noinline]] void fortran::copyElements(const Descriptor &To,
                                             const Descriptor &From) {
  int64_t Count = To.count();
  uint64_t Size = min(To.ElementSize, From.ElementSize);
  if (To.ElementSize == From.ElementSize && From.Rank && To.isContiguous() &&
      From.isContiguous())
    return copyBytes(To.Base, From.Base, Count * Size);
  for (int64_t I = 0; I < Count; ++I) {
    char *Element = To.at(I);
    copyBytes(Element, From.at(I), Size);
    if (Size < To.ElementSize)
      fillBlanks(Element + Size, To.ElementSize - Size, To.characterSize());
  }
}

[[gnu::noinline]] void
fortran::allocateReduced(Descriptor &Result, const Descriptor &Array, int Dim) {
  for (int Own = 0; Own < Result.Rank; ++Own)
    Result.setBounds(Own, 1, Array.extent(Own + (Own >= Dim)));
  Result.allocate();
}

void fortran::allocateLike(Descriptor &Result, const Descriptor &Array) {
  allocateReduced(Result, Array, Array.Rank);
}

void fortran::allocateVector(Descriptor &Result, int64_t Count) {
  Result.setBounds(0, 1, Count);
  Result.allocate();
}

extern "C" {

/// Stands for the malloc that flang calls, whose result it does not check.
void *__omp_fortran_allocate(size_t Size) {
  return heap::allocate("a Fortran array", max(Size, 1));
}

//===-- Inquiries ---------------------------------------------------------===//

bool _FortranAIsContiguous(const Descriptor &Array) {
  return Array.isContiguous();
}

bool _FortranAIsContiguousUpTo(const Descriptor &Array, int Dim) {
  return Array.isContiguousBelow(min<int>(Dim, Array.Rank));
}

bool _FortranAIsAssumedSize(const Descriptor &Array) {
  return Array.Rank && Array.extent(Array.Rank - 1) == -1;
}

int64_t _FortranASize(const Descriptor &Array, const char *, int) {
  return Array.count();
}

int64_t _FortranASizeDim(const Descriptor &Array, int Dim, const char *File,
                         int Line) {
  return Array.extent(Array.checkDim(Dim, {File, Line}));
}

int64_t _FortranALboundDim(const Descriptor &Array, int Dim, const char *File,
                           int Line) {
  return Array.lowerBound(Array.checkDim(Dim, {File, Line}));
}

void _FortranALbound(char *Result, const Descriptor &Array, int Kind,
                     const char *, int) {
  for (int Dim = 0; Dim < Array.Rank; ++Dim, Result += Kind)
    storeInteger(Result, Kind, Array.lowerBound(Dim));
}

void _FortranAUbound(char *Result, const Descriptor &Array, int Kind,
                     const char *, int) {
  for (int Dim = 0; Dim < Array.Rank; ++Dim, Result += Kind)
    storeInteger(Result, Kind, Array.lowerBound(Dim) + Array.extent(Dim) - 1);
}

void _FortranAShape(char *Result, const Descriptor &Array, int Kind,
                    const char *, int) {
  for (int Dim = 0; Dim < Array.Rank; ++Dim, Result += Kind)
    storeInteger(Result, Kind, Array.extent(Dim));
}

} // extern "C"
