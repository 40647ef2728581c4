//===- Transformations.cpp - Intrinsics that rearrange arrays -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang expands MATMUL, and the simple cases of the others, by itself.
//
//===----------------------------------------------------------------------===//

#include "DerivedTypes.h"

using namespace omprt;
using namespace omprt::fortran;

namespace {

INLINE void copyElement(const Descriptor &To, int64_t Position,
                        const char *From) {
  copyBytes(To.at(Position), From, To.ElementSize);
}

/// Runs CSHIFT, or EOSHIFT unless `Circular`. `Shifts` may be null, and then
/// each line moves by `Shift`.
[[gnu::noinline]] void shift(Descriptor &Result, const Descriptor &Array,
                             int Dim, const Descriptor *Shifts, int64_t Shift,
                             bool Circular, const Descriptor *Boundary) {
  Result.takeType(Array);
  allocateLike(Result, Array);
  int64_t Count = Array.count(), Extent = Array.extent(Dim);
  for (int64_t Number = 0; Number * Extent < Count; ++Number) {
    Line Along(Array, Dim, Number);
    int64_t By = Shifts ? Shifts->integerAt(Number) : Shift;
    By = Circular ? (By % Extent + Extent) % Extent
                  : max(min(By, Extent), -Extent);
    for (int64_t I = 0; I < Extent; ++I) {
      int64_t From = Circular && I + By >= Extent ? I + By - Extent : I + By;
      if (0 <= From && From < Extent)
        copyElement(Result, Along[I], Array.at(Along[From]));
      else if (Boundary)
        copyElement(Result, Along[I], Boundary->at(Number));
      else
        fillBlanks(Result.at(Along[I]), Array.ElementSize,
                   Array.characterSize());
    }
  }
  cloneComponents(Result);
}

/// Fills `Result`, which is allocated, with the bytes of `Source`.
[[gnu::noinline]] void transfer(const Descriptor &Result,
                                const Descriptor &Source) {
  char *To = Result.Base;
  uint64_t Left = Result.count() * Result.ElementSize;
  for (int64_t I = 0, Count = Source.count(); Left && I < Count; ++I) {
    uint64_t Size = min(Left, Source.ElementSize);
    copyBytes(To, Source.at(I), Size);
    To += Size;
    Left -= Size;
  }
}

} // namespace

extern "C" {

void _FortranACshift(Descriptor &Result, const Descriptor &Array,
                     const Descriptor &Shifts, int Dim, const char *File,
                     int Line) {
  shift(Result, Array, Array.checkDim(Dim, {File, Line}), &Shifts, 0, true,
        nullptr);
}

void _FortranACshiftVector(Descriptor &Result, const Descriptor &Array,
                           int64_t Shift, const char *, int) {
  shift(Result, Array, 0, nullptr, Shift, true, nullptr);
}

void _FortranAEoshift(Descriptor &Result, const Descriptor &Array,
                      const Descriptor &Shifts, const Descriptor *Boundary,
                      int Dim, const char *File, int Line) {
  shift(Result, Array, Array.checkDim(Dim, {File, Line}), &Shifts, 0, false,
        Boundary);
}

void _FortranAEoshiftVector(Descriptor &Result, const Descriptor &Array,
                            int64_t Shift, const Descriptor *Boundary,
                            const char *, int) {
  shift(Result, Array, 0, nullptr, Shift, false, Boundary);
}

[[gnu::noinline]] void _FortranAPack(Descriptor &Result,
                                     const Descriptor &Array,
                                     const Descriptor &Mask,
                                     const Descriptor *Vector, const char *File,
                                     int Line) {
  int64_t Count = Array.count(), Selected = 0;
  for (int64_t I = 0; I < Count; ++I)
    Selected += isSelected(&Mask, I);
  if (Vector && Vector->extent(0) < Selected)
    Site{File, Line}.fail("PACK selects more elements than VECTOR has");
  Result.takeType(Array);
  allocateVector(Result, Vector ? Vector->extent(0) : Selected);
  int64_t Next = 0;
  for (int64_t I = 0; I < Count; ++I)
    if (isSelected(&Mask, I))
      copyElement(Result, Next++, Array.at(I));
  for (; Vector && Next < Result.extent(0); ++Next)
    copyElement(Result, Next, Vector->at(Next));
  cloneComponents(Result);
}

[[gnu::noinline]] void _FortranAUnpack(Descriptor &Result,
                                       const Descriptor &Vector,
                                       const Descriptor &Mask,
                                       const Descriptor &Field,
                                       const char *File, int Line) {
  Result.takeType(Vector);
  allocateLike(Result, Mask);
  for (int64_t I = 0, Next = 0, Count = Mask.count(); I < Count; ++I) {
    bool Selected = isSelected(&Mask, I);
    if (Selected && Next == Vector.extent(0))
      Site{File, Line}.fail("UNPACK selects more elements than VECTOR has");
    copyElement(Result, I, Selected ? Vector.at(Next++) : Field.at(I));
  }
  cloneComponents(Result);
}

[[gnu::noinline]] void _FortranASpread(Descriptor &Result,
                                       const Descriptor &Source, int Dim,
                                       int64_t Copies, const char *File,
                                       int SourceLine) {
  Dim = Result.checkDim(Dim, {File, SourceLine});
  for (int Own = 0; Own < Result.Rank; ++Own)
    Result.setBounds(Own, 1,
                     Own == Dim ? Copies : Source.extent(Own - (Own > Dim)));
  Result.takeType(Source);
  Result.allocate();
  for (int64_t Number = 0, Count = Source.count(); Number < Count; ++Number) {
    Line Along(Result, Dim, Number);
    for (int64_t I = 0; I < Along.Count; ++I)
      copyElement(Result, Along[I], Source.at(Number));
  }
  cloneComponents(Result);
}

[[gnu::noinline]] void
_FortranAReshape(Descriptor &Result, const Descriptor &Source,
                 const Descriptor &Shape, const Descriptor *Pad,
                 const Descriptor *Order, const char *File, int Line) {
  Site Where{File, Line};
  uint32_t Seen = 0;
  for (int Dim = 0; Dim < Result.Rank; ++Dim) {
    Result.setBounds(Dim, 1, Shape.integerAt(Dim));
    int64_t Named = Order ? Order->integerAt(Dim) - 1 : Dim;
    Seen |= 0 <= Named && Named < Result.Rank ? 1 << Named : 0;
  }
  if (Seen + 1 != 1U << Result.Rank)
    Where.fail("the ORDER of RESHAPE is not a permutation of the dimensions");
  int64_t Count = Result.count(), Given = Source.count();
  int64_t Padding = Pad ? Pad->count() : 0;
  if (Count > Given && !Padding)
    Where.fail("RESHAPE has too few elements, and no PAD");
  Result.takeType(Source);
  Result.allocate();
  for (int64_t I = 0; I < Count; ++I) {
    char *To = Result.Base;
    for (int64_t Dim = 0, Rest = I; Dim < Result.Rank; ++Dim) {
      const Dimension &Next =
          Result.dim(int(Order ? Order->integerAt(Dim) - 1 : Dim));
      To += Rest % Next.Extent * Next.Stride;
      Rest /= Next.Extent;
    }
    copyBytes(To,
              I < Given || !Pad ? Source.at(I) : Pad->at((I - Given) % Padding),
              Result.ElementSize);
  }
  cloneComponents(Result);
}

[[gnu::noinline]] void _FortranATranspose(Descriptor &Result,
                                          const Descriptor &Matrix,
                                          const char *, int) {
  int64_t Rows = Matrix.extent(0), Columns = Matrix.extent(1);
  Result.setBounds(0, 1, Columns);
  Result.setBounds(1, 1, Rows);
  Result.takeType(Matrix);
  Result.allocate();
  for (int64_t Row = 0; Row < Rows; ++Row)
    for (int64_t Column = 0; Column < Columns; ++Column)
      copyElement(Result, Row * Columns + Column,
                  Matrix.at(Column * Rows + Row));
  cloneComponents(Result);
}

void _FortranATransferSize(Descriptor &Result, const Descriptor &Source,
                           const Descriptor &Mold, const char *, int,
                           int64_t Size) {
  Result.takeType(Mold);
  if (Result.Rank)
    Result.setBounds(0, 1, Size);
  Result.allocate();
  transfer(Result, Source);
}

void _FortranATransfer(Descriptor &Result, const Descriptor &Source,
                       const Descriptor &Mold, const char *File, int Line) {
  uint64_t Bytes = Source.count() * Source.ElementSize;
  _FortranATransferSize(
      Result, Source, Mold, File, Line,
      Bytes && Mold.ElementSize ? divideUp(Bytes, Mold.ElementSize) : 0);
}

} // extern "C"
