//===- Allocation.cpp - ALLOCATE, DEALLOCATE and pointers -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DerivedTypes.h"

using namespace omprt;
using namespace omprt::fortran;

namespace {

/// The STAT= and ERRMSG= of a statement.
struct Status {
  bool HasStat;
  const Descriptor *Message;
  Site Where;

  /// Returns `Code`, or ends the kernel if the statement has no STAT=. Codes
  /// and texts are those of the host.
  [[gnu::noinline]] int report(int Code, const char *Text) const {
    if (!HasStat)
      Where.fail(Text);
    for (uint64_t I = 0; Message && I < Message->ElementSize; ++I)
      Message->Base[I] = *Text ? *Text++ : ' ';
    return Code;
  }
};

/// The heap's tag of a block that an ALLOCATE of a pointer has made.
INLINE uint64_t getPointerTag(const Descriptor &Pointer) {
  return ~uint64_t(Pointer.Base) ^ Pointer.count() * Pointer.ElementSize;
}

/// Runs an ALLOCATE statement, whose SOURCE= may be null.
[[gnu::noinline]] int allocateObject(Descriptor &Object,
                                     const Descriptor *Source, Status Result) {
  bool IsPointer = Object.Attribute == Descriptor::Pointer;
  if (Object.Base && !IsPointer)
    return Result.report(12, "Base address is not null");
  for (int Dim = 0; Source && Dim < Source->Rank; ++Dim)
    if (Source->extent(Dim) != Object.extent(Dim))
      return Result.report(17, "Invalid extent");
  if (int64_t(Object.ElementSize) < 0)
    Object.ElementSize = 0;
  if (Result.HasStat)
    Object.Base =
        static_cast<char *>(heap::tryAllocate(max(Object.makeContiguous(), 1)));
  else
    Object.allocate();
  if (!Object.Base)
    return Result.report(19, "Memory allocation failed");
  if (IsPointer)
    heap::tag(Object.Base) = getPointerTag(Object);
  if (Source) {
    copyElements(Object, *Source);
    cloneComponents(Object);
  } else {
    initialize(Object);
  }
  return 0;
}

[[gnu::noinline]] int deallocateObject(Descriptor &Object, Status Result) {
  if (!Object.Base)
    return Result.report(11, "Base address is null");
  if (Object.Attribute == Descriptor::Pointer) {
    if (!heap::mayHold(Object.Base) ||
        heap::tag(Object.Base) != getPointerTag(Object))
      return Result.report(110, "DEALLOCATE of a pointer that is not the whole "
                                "content of a pointer ALLOCATE");
    heap::tag(Object.Base) = 0;
  }
  deallocate(Object);
  return 0;
}

/// Gives a polymorphic object its declared type, which is null for CLASS(*).
void resetType(Descriptor &Object, const DerivedType *Declared) {
  Object.Type = Declared ? Derived : UnlimitedPolymorphic;
  if (Object.hasAddendum())
    Object.addendum() = Declared;
}

/// Whether an ALLOCATE statement may change the type and bounds of `Object`. If
/// not, the statement will fail.
INLINE bool isFree(const Descriptor &Object) {
  return !Object.Base || Object.Attribute == Descriptor::Pointer;
}

void setType(Descriptor &Object, TypeCode Type, uint64_t ElementSize,
             const DerivedType *Description = nullptr) {
  if (!isFree(Object))
    return;
  resetType(Object, Description);
  Object.Base = nullptr;
  Object.Type = Type;
  Object.ElementSize = ElementSize;
}

void setIntrinsicType(Descriptor &Object, int Category, int Kind,
                      int64_t Length) {
  Component Like;
  Like.Category = Category;
  Like.Kind = Kind;
  Like.Length.Number = max<int64_t>(Length, 0);
  Like.TypeOfDerived.Base = nullptr;
  setType(Object, Like.typeCode(), Like.elementSize());
}

void applyMold(Descriptor &Object, const Descriptor &Mold, int Rank) {
  if (!isFree(Object))
    return;
  for (int Dim = 0; Dim < min<int>(Rank, Mold.Rank); ++Dim)
    Object.dim(Dim) = Mold.dim(Dim);
  Object.takeType(Mold);
}

} // namespace

// Pointers and allocatables have the same functions, mostly under one name.
#define OBJECT_FUNCTIONS(Kind, SetIntrinsic, SetCharacter, SetDerived)         \
  void SetIntrinsic(Descriptor &Object, int Category, int TypeKind, int,       \
                    int) {                                                     \
    setIntrinsicType(Object, Category, TypeKind, 0);                           \
  }                                                                            \
  void SetCharacter(Descriptor &Object, int64_t Length, int TypeKind, int,     \
                    int) {                                                     \
    setIntrinsicType(Object, Component::CharacterCategory, TypeKind, Length);  \
  }                                                                            \
  void SetDerived(Descriptor &Object, const DerivedType &Type, int, int) {     \
    setType(Object, Derived, Type.Size, &Type);                                \
  }                                                                            \
  void _FortranA##Kind##SetBounds(Descriptor &Object, int Dim, int64_t Lower,  \
                                  int64_t Upper) {                             \
    if (isFree(Object))                                                        \
      Object.setBounds(Dim, Lower, Upper);                                     \
  }                                                                            \
  void _FortranA##Kind##ApplyMold(Descriptor &Object, const Descriptor &Mold,  \
                                  int Rank) {                                  \
    applyMold(Object, Mold, Rank);                                             \
  }                                                                            \
  int _FortranA##Kind##AllocateSource(                                         \
      Descriptor &Object, const Descriptor &Source, bool HasStat,              \
      const Descriptor *Message, const char *File, int Line) {                 \
    return allocateObject(Object, &Source, {HasStat, Message, {File, Line}});  \
  }                                                                            \
  int _FortranA##Kind##Deallocate(Descriptor &Object, bool HasStat,            \
                                  const Descriptor *Message, const char *File, \
                                  int Line) {                                  \
    return deallocateObject(Object, {HasStat, Message, {File, Line}});         \
  }                                                                            \
  int _FortranA##Kind##DeallocatePolymorphic(                                  \
      Descriptor &Object, const DerivedType *Declared, bool HasStat,           \
      const Descriptor *Message, const char *File, int Line) {                 \
    int Code = deallocateObject(Object, {HasStat, Message, {File, Line}});     \
    if (!Code)                                                                 \
      resetType(Object, Declared);                                             \
    return Code;                                                               \
  }

extern "C" {

OBJECT_FUNCTIONS(Allocatable, _FortranAAllocatableInitIntrinsicForAllocate,
                 _FortranAAllocatableInitCharacterForAllocate,
                 _FortranAAllocatableInitDerivedForAllocate)
OBJECT_FUNCTIONS(Pointer, _FortranAPointerNullifyIntrinsic,
                 _FortranAPointerNullifyCharacter,
                 _FortranAPointerNullifyDerived)

int _FortranAAllocatableAllocate(Descriptor &Object, void *, bool HasStat,
                                 const Descriptor *Message, const char *File,
                                 int Line, void *) {
  return allocateObject(Object, nullptr, {HasStat, Message, {File, Line}});
}

int _FortranAPointerAllocate(Descriptor &Object, bool HasStat,
                             const Descriptor *Message, const char *File,
                             int Line, void *) {
  return allocateObject(Object, nullptr, {HasStat, Message, {File, Line}});
}

int _FortranAMoveAlloc(Descriptor &To, Descriptor &From,
                       const DerivedType *Declared, bool HasStat,
                       const Descriptor *Message, const char *File, int Line) {
  if (From.Base && From.Base == To.Base)
    return Status{HasStat, Message, {File, Line}}.report(
        109, "MOVE_ALLOC passed the same address as to and from");
  if (To.Base)
    deallocate(To);
  if (From.Base)
    To.take(From);
  From.Base = nullptr;
  if (Declared)
    resetType(From, Declared);
  return 0;
}

//===-- Pointer assignment ------------------------------------------------===//

void _FortranAPointerAssociate(Descriptor &Pointer, const Descriptor &Target) {
  Pointer.take(Target);
}

void _FortranAPointerAssociateScalar(Descriptor &Pointer, char *Target) {
  Pointer.Base = Target;
}

void _FortranAPointerAssociateLowerBounds(Descriptor &Pointer,
                                          const Descriptor &Target,
                                          const Descriptor &Bounds) {
  Pointer.take(Target);
  for (int Dim = 0; Dim < Pointer.Rank; ++Dim)
    Pointer.dim(Dim).Lower = Pointer.extent(Dim) ? Bounds.integerAt(Dim) : 1;
}

void _FortranAPointerAssociateRemappingMonomorphic(Descriptor &Pointer,
                                                   const Descriptor &Target,
                                                   const Descriptor &Bounds,
                                                   const char *File, int Line) {
  int64_t Stride = Target.dim(0).Stride, Available = Target.count();
  Pointer.Base = Target.Base;
  for (int Dim = 0; Dim < Pointer.Rank; Stride *= Pointer.extent(Dim++)) {
    Pointer.setBounds(Dim, Bounds.integerAt(2L * Dim),
                      Bounds.integerAt(2L * Dim + 1));
    Pointer.dim(Dim).Stride = Stride;
  }
  if (Pointer.count() > Available)
    Site{File, Line}.fail("a pointer has more elements than its target");
}

void _FortranAPointerAssociateRemapping(Descriptor &Pointer,
                                        const Descriptor &Target,
                                        const Descriptor &Bounds,
                                        const char *File, int Line) {
  Pointer.takeType(Target);
  _FortranAPointerAssociateRemappingMonomorphic(Pointer, Target, Bounds, File,
                                                Line);
}

bool _FortranAPointerIsAssociatedWith(const Descriptor &Pointer,
                                      const Descriptor *Target) {
  if (!Target || !Pointer.Base)
    return Pointer.Base;
  bool Same = Pointer.Base == Target->Base && Pointer.Rank == Target->Rank &&
              Pointer.ElementSize == Target->ElementSize && Pointer.ElementSize;
  for (int Dim = 0; Same && Dim < Pointer.Rank; ++Dim) {
    const Dimension &A = Pointer.dim(Dim), &B = Target->dim(Dim);
    Same = A.Extent && A.Extent == B.Extent &&
           (A.Extent == 1 || A.Stride == B.Stride);
  }
  return Same;
}

} // extern "C"
