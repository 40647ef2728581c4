//===- DerivedTypes.cpp - Initializes, copies and destroys objects --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DerivedTypes.h"

#include "DeviceABI.h"

using namespace omprt;
using namespace omprt::fortran;

extern "C" {
extern ompabi::HostObject __omp_rtl_host_object;
void *__llvm_omp_indirect_call_lookup(const void *Host);

/// Returns the device's description of a type, given either side's.
[[gnu::noinline]] const DerivedType *
__omp_fortran_translate_type(const DerivedType *Type) {
  void *Own = __llvm_omp_indirect_call_lookup(Type);
  if (__omp_rtl_host_object.Begin <= uint64_t(Own) &&
      uint64_t(Own) < __omp_rtl_host_object.End)
    fail("the dynamic type of a mapped object is unknown on the device; use "
         "the type's module in a source file that has device code");
  return static_cast<const DerivedType *>(Own);
}
}

[[gnu::noinline]] const DerivedType *Descriptor::derivedType() const {
  return Type == Derived && hasAddendum()
             ? __omp_fortran_translate_type(addendum())
             : nullptr;
}

namespace {

/// The bits of DerivedType::SpecialKinds that stand for final subroutines.
constexpr uint32_t FinalKinds = ~0U << 7;

struct ProcedurePointer {
  Descriptor Name;
  uint64_t Offset, Initializer;
};

INLINE Descriptor &descriptorAt(char *Address) {
  return *reinterpret_cast<Descriptor *>(Address);
}

/// Makes the descriptor of a pointer or allocatable that has no storage.
INLINE void establish(Descriptor &New, const Component &Part) {
  bool IsDerived = Part.Category == Component::DerivedCategory;
  New = {{nullptr, Part.elementSize(), Descriptor::CurrentVersion, Part.Rank,
          Part.typeCode(),
          Part.Genre == Component::Pointer ? Descriptor::Pointer
                                           : Descriptor::Allocatable,
          IsDerived}};
  for (int Dim = 0; Dim < Part.Rank; ++Dim)
    New.dim(Dim) = {1, 0, 0};
  if (IsDerived)
    New.addendum() = Part.derivedType();
}

/// The objects in a component of the genre Data, if they own any storage.
INLINE Objects findOwners(char *Address, const Component &Part) {
  const DerivedType *Type = Part.derivedType();
  if (Part.Genre != Component::Data || !Type || Type->NoDestruction)
    return {};
  return {Address, Part.count(), Type};
}

/// The elements of an allocatable, if they own any storage.
INLINE Objects findOwners(const Descriptor &Array) {
  const DerivedType *Type = Array.derivedType();
  return {Array.Base, Array.count(),
          Type && !Type->NoDestruction ? Type : nullptr};
}

INLINE void enterNothing(char *, const DerivedType &) {}

const DerivedType *getParent(const DerivedType &Type) {
  return Type.HasParent ? Type.component(0).derivedType() : nullptr;
}

bool extends(const DerivedType *Type, const DerivedType *Ancestor) {
  while (Type && Type != Ancestor)
    Type = getParent(*Type);
  return Type;
}

} // namespace

[[gnu::noinline]] TypeCode Component::typeCode() const {
  int Log = __builtin_ctz(Kind | 16);
  int Real = Kind < 8 ? Kind - 2 : Kind == 8 ? 3 : 4;
  switch (Category) {
  case IntegerCategory:
    return TypeCode(Integer1 + Log);
  case UnsignedCategory:
    return TypeCode(Unsigned1 + Log);
  case RealCategory:
    return TypeCode(Real2 + Real);
  case ComplexCategory:
    return TypeCode(Complex2 + Real);
  case CharacterCategory:
    return Log ? TypeCode(Character2 + Log - 1) : Character1;
  case LogicalCategory:
    return Log ? TypeCode(Logical2 + Log - 1) : Logical1;
  default:
    return derivedType() ? Derived : UnlimitedPolymorphic;
  }
}

[[gnu::noinline]] uint64_t Component::elementSize() const {
  if (Category == DerivedCategory)
    return derivedType() ? derivedType()->Size : 0;
  if (Category == CharacterCategory)
    return Kind * Length.Number;
  uint64_t Size = Kind == 3 ? 2 : Kind == 10 ? 16 : Kind;
  return Category == ComplexCategory ? 2 * Size : Size;
}

[[gnu::noinline]] int64_t Component::count() const {
  const auto *Bound = reinterpret_cast<const Value *>(Bounds.Base);
  int64_t Count = 1;
  for (int Dim = 0; Dim < Rank; ++Dim, Bound += 2)
    Count *= max<int64_t>(Bound[1].Number - Bound[0].Number + 1, 0);
  return Count;
}

[[gnu::noinline]] void fortran::initialize(const Descriptor &Object) {
  const DerivedType *Type = Object.derivedType();
  if (!Type || Type->NoInitialization)
    return;
  auto Enter = [](char *Element, const DerivedType &Own) {
    const Descriptor &All = Own.ProcedurePointers;
    for (int64_t I = 0; I < All.extent(0); ++I) {
      const auto &Each = reinterpret_cast<ProcedurePointer *>(All.Base)[I];
      storeInteger(Element + Each.Offset, sizeof(uint64_t), Each.Initializer);
    }
  };
  auto Visit = [](char *Address, const Component &Part) -> Objects {
    const DerivedType *Inner = Part.derivedType();
    if (Part.Genre != Component::Data) {
      establish(descriptorAt(Address), Part);
      if (Part.Initializer)
        descriptorAt(Address).take(
            *reinterpret_cast<const Descriptor *>(Part.Initializer));
    } else if (Part.Initializer) {
      copyBytes(Address, Part.Initializer, Part.count() * Part.elementSize());
    } else if (Inner && !Inner->NoInitialization) {
      return {Address, Part.count(), Inner};
    }
    return {};
  };
  for (int64_t I = 0, Count = Object.count(); I < Count; ++I)
    walk({Object.at(I), 1, Type}, Enter, Visit);
}

[[gnu::noinline]] void fortran::cloneComponents(const Descriptor &Object) {
  Objects All = findOwners(Object);
  auto Visit = [](char *Address, const Component &Part) {
    Descriptor &Array = descriptorAt(Address);
    if (Part.Genre != Component::Allocatable || !Array.Base)
      return findOwners(Address, Part);
    const char *Shared = Array.Base;
    Array.allocate();
    copyBytes(Array.Base, Shared, Array.count() * Array.ElementSize);
    return findOwners(Array);
  };
  for (int64_t I = 0; All.Type && I < All.Count; ++I)
    walk({Object.at(I), 1, All.Type}, enterNothing, Visit);
}

[[gnu::noinline]] void fortran::destroyComponents(const Descriptor &Object,
                                                  bool Finalize) {
  Objects All = findOwners(Object);
  auto Enter = [&](char *, const DerivedType &Type) {
    if (Finalize && Type.SpecialKinds & FinalKinds)
      fail("an object must be finalized, but the device cannot call a FINAL "
           "subroutine");
  };
  auto Visit = [](char *Address, const Component &Part) {
    Descriptor &Array = descriptorAt(Address);
    if (Part.Genre != Component::Allocatable || !Array.Base)
      return findOwners(Address, Part);
    Objects Inner = findOwners(Array);
    Inner.Owned = Array.Base;
    Array.Base = nullptr;
    return Inner;
  };
  for (int64_t I = 0; All.Type && I < All.Count; ++I)
    walk({Object.at(I), 1, All.Type}, Enter, Visit);
}

void fortran::deallocate(Descriptor &Object) {
  destroyComponents(Object, /*Finalize=*/true);
  heap::release(Object.Base);
  Object.Base = nullptr;
}

extern "C" {

void _FortranAInitialize(const Descriptor &Object, const char *, int) {
  initialize(Object);
}

/// Gives a private copy allocatable components of the original's shapes. Their
/// values may be any, so they are the original's.
void _FortranAInitializeClone(const Descriptor &Clone,
                              const Descriptor &Original, const char *, int) {
  const DerivedType *Type = Clone.derivedType();
  for (int64_t I = 0, Count = Clone.count(); Type && I < Count; ++I) {
    char *Element = Clone.at(I);
    walk({Element, 1, Type}, enterNothing,
         [&](char *Address, const Component &Part) {
           if (Part.Genre == Component::Allocatable)
             descriptorAt(Address).take(
                 descriptorAt(Original.at(I) + (Address - Element)));
           return findOwners(Address, Part);
         });
  }
  cloneComponents(Clone);
}

void _FortranADestroy(const Descriptor &Object) {
  destroyComponents(Object, /*Finalize=*/true);
}

void _FortranADestroyWithoutFinalization(const Descriptor &Object) {
  destroyComponents(Object, /*Finalize=*/false);
}

bool _FortranAClassIs(const Descriptor &Object, const DerivedType &Type) {
  return extends(Object.derivedType(), &Type);
}

bool _FortranASameTypeAs(const Descriptor &A, const Descriptor &B) {
  return A.Type == B.Type && A.Type != UnlimitedPolymorphic &&
         A.derivedType() == B.derivedType();
}

bool _FortranAExtendsTypeOf(const Descriptor &Object, const Descriptor &Mold) {
  if (Mold.Type != Derived)
    return Mold.Type == UnlimitedPolymorphic || Object.Type == Mold.Type;
  return extends(Object.derivedType(), Mold.derivedType());
}

/// Makes the descriptor for a dummy argument of assumed rank.
void _FortranACopyAndUpdateDescriptor(Descriptor &To, const Descriptor &From,
                                      const DerivedType *NewType,
                                      Descriptor::Attributes Attribute,
                                      int LowerBounds) {
  constexpr int Kept = 0, Ones = 1;
  To.Attribute = Attribute;
  To.Extra = From.Extra | (NewType != nullptr);
  To.take(From);
  if (NewType) {
    To.ElementSize = NewType->Size;
    To.Type = Derived;
    To.addendum() = NewType;
  }
  for (int Dim = 0; LowerBounds != Kept && Dim < To.Rank; ++Dim)
    To.dim(Dim).Lower = LowerBounds == Ones;
}

} // extern "C"
