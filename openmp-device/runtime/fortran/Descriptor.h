//===- Descriptor.h - flang's descriptors of objects ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime addresses an array's elements by their position in array element
// order, counted from 0. So one loop serves every rank, and no thread needs an
// array of subscripts in its private memory.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_FORTRAN_DESCRIPTOR_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_FORTRAN_DESCRIPTOR_H

#include "Errors.h"
#include "FortranABI.h"

namespace omprt::fortran {

using namespace ompabi::fortran;

struct DerivedType;

/// The place in the source of a call of the runtime.
struct Site {
  const char *File;
  int Line;

  [[noreturn]] INLINE void fail(const char *Message) const {
    if (File)
      omprt::fail("%s:%u: %s", File, Line, Message);
    omprt::fail("%s", Message);
  }
};

struct Descriptor : DescriptorHead {
  INLINE Dimension &dim(int Which) const {
    return reinterpret_cast<Dimension *>(const_cast<Descriptor *>(this) +
                                         1)[Which];
  }
  INLINE int64_t extent(int Which) const { return dim(Which).Extent; }
  /// LBOUND, which is 1 for an empty dimension.
  INLINE int64_t lowerBound(int Which) const {
    return extent(Which) ? dim(Which).Lower : 1;
  }
  INLINE void setBounds(int Which, int64_t Lower, int64_t Upper) {
    dim(Which).Lower = Upper < Lower ? 1 : Lower;
    dim(Which).Extent = max<int64_t>(Upper - Lower + 1, 0);
  }

  INLINE bool hasAddendum() const { return Extra & 1; }
  /// The addendum's first member, which may be an address of the host.
  INLINE const DerivedType *&addendum() const {
    return *reinterpret_cast<const DerivedType **>(&dim(Rank));
  }
  /// The dynamic type, or null if that is an intrinsic type.
  const DerivedType *derivedType() const;
  /// Takes the dynamic type and the length of `Other`.
  void takeType(const Descriptor &Other);
  /// Becomes a copy of `Other`, but keeps its attribute.
  void take(const Descriptor &Other);

  /// The bytes of one character, or 0 for any other type.
  INLINE uint32_t characterSize() const {
    return Type == Character1   ? 1
           : Type == Character2 ? 2
           : Type == Character4 ? 4
                                : 0;
  }

  /// The number of elements in the dimensions below `End`.
  int64_t countBelow(int End) const;
  INLINE int64_t count() const { return countBelow(Rank); }
  bool isContiguousBelow(int End) const;
  INLINE bool isContiguous() const { return isContiguousBelow(Rank); }

  /// The element at `Position`. A scalar is at every position.
  char *at(int64_t Position) const;
  /// The same for an object of type INTEGER or LOGICAL.
  int64_t integerAt(int64_t Position) const;
  void setInteger(int64_t Position, int64_t Value) const;

  /// Gives the dimensions the strides of a contiguous array, and returns its
  /// size in bytes.
  uint64_t makeContiguous();
  /// Allocates storage for the bounds. Ends the kernel if there is no room.
  void allocate();

  /// Returns `Dim` - 1, after checking that it is a dimension.
  INLINE int checkDim(int Dim, Site Where) const {
    if (Dim < 1 || Dim > Rank)
      Where.fail("DIM is not a dimension of the array");
    return Dim - 1;
  }
};

/// A descriptor with storage for its dimensions, and for an addendum, which has
/// two words.
template <int NumDims, int AddendumWords = 0> struct DescriptorOf : Descriptor {
  int64_t Storage[NumDims * 3 + AddendumWords];
};

/// The positions of one line of an array along a dimension, or of all of it.
struct Line {
  int64_t First, Step, Count;

  INLINE explicit Line(const Descriptor &Array)
      : First(0), Step(1), Count(Array.count()) {}
  /// Lines are numbered as the elements of a reduction along `Dim` are.
  INLINE Line(const Descriptor &Array, int Dim, int64_t Number)
      : Step(Array.countBelow(Dim)), Count(Array.extent(Dim)) {
    First = Number % Step + Number / Step * Step * Count;
  }
  INLINE int64_t operator[](int64_t Index) const {
    return First + Index * Step;
  }
};

/// Whether `Mask` is absent, or true at `Position`.
INLINE bool isSelected(const Descriptor *Mask, int64_t Position) {
  return !Mask || Mask->integerAt(Position);
}

int64_t loadInteger(const char *From, uint64_t Size);
void storeInteger(char *To, uint64_t Size, int64_t Value);
/// The two ranges may be the same, but must not overlap otherwise.
void copyBytes(char *To, const char *From, uint64_t Size);
/// Fills `Size` bytes with blanks of `CharacterSize` bytes, or with zeros if
/// that is 0.
void fillBlanks(char *To, uint64_t Size, uint32_t CharacterSize);
/// Copies each element, or a scalar to all, and cuts or pads characters.
void copyElements(const Descriptor &To, const Descriptor &From);

/// Allocates `Result` with the shape of `Array` without the dimension `Dim`.
void allocateReduced(Descriptor &Result, const Descriptor &Array, int Dim);
/// Allocates `Result` with the shape of `Array`, and lower bounds of 1.
void allocateLike(Descriptor &Result, const Descriptor &Array);
void allocateVector(Descriptor &Result, int64_t Count);

/// Returns -1, 0 or 1. The shorter text counts as padded with blanks. The sizes
/// are in bytes.
int compareText(const char *A, uint64_t SizeOfA, const char *B,
                uint64_t SizeOfB, uint32_t CharacterSize);

} // namespace omprt::fortran

#endif
