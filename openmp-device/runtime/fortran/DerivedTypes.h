//===- DerivedTypes.h - flang's descriptions of derived types ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_FORTRAN_DERIVEDTYPES_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_FORTRAN_DERIVEDTYPES_H

#include "Descriptor.h"
#include "Heap.h"

namespace omprt::fortran {

/// The layouts are those of flang's module __fortran_type_info.
struct Component {
  enum Genres : uint8_t { Data = 1, Pointer, Allocatable };
  enum Categories : uint8_t {
    IntegerCategory,
    UnsignedCategory,
    RealCategory,
    ComplexCategory,
    CharacterCategory,
    LogicalCategory,
    DerivedCategory,
  };
  struct Value {
    uint8_t Genre;
    int64_t Number;
  };

  Descriptor Name;
  Genres Genre;
  uint8_t Category, Kind, Rank;
  uint64_t Offset;
  Value Length;
  DescriptorOf<0, 2> TypeOfDerived;
  DescriptorOf<1, 2> LengthParameters;
  DescriptorOf<2, 2> Bounds;
  const char *Initializer;

  /// The declared type, or null if that is not a derived type.
  INLINE const DerivedType *derivedType() const {
    return reinterpret_cast<const DerivedType *>(TypeOfDerived.Base);
  }
  TypeCode typeCode() const;
  uint64_t elementSize() const;
  /// The number of elements of a component of the genre Data.
  int64_t count() const;
};

struct DerivedType {
  DescriptorOf<1, 2> Bindings;
  Descriptor Name;
  uint64_t Size;
  DescriptorOf<0, 2> Uninstantiated;
  DescriptorOf<1> KindParameters, LengthKinds;
  DescriptorOf<1, 2> Components, ProcedurePointers, Specials;
  /// A bit for each kind of special procedure that the type has.
  uint32_t SpecialKinds;
  bool HasParent, NoInitialization, NoDestruction, NoFinalization,
      NoDefinedAssignment;

  INLINE const Component &component(int64_t Index) const {
    return reinterpret_cast<const Component *>(Components.Base)[Index];
  }
};

/// Contiguous objects of a derived type. There are none if Type is null.
struct Objects {
  char *First = nullptr;
  int64_t Count = 0;
  const DerivedType *Type = nullptr;
  /// Storage that a walk frees when it has visited the objects.
  void *Owned = nullptr;
};

/// Calls `Enter(Object, Type)` for each of the objects, and then
/// `Visit(Address, Component)` for each of its components. `Visit` returns the
/// objects in that component to visit next. The walk has its own stack, since
/// recursion would slow down the whole kernel.
template <typename EnterFunction, typename VisitFunction>
INLINE void walk(Objects Start, EnterFunction Enter, VisitFunction Visit) {
  struct Level {
    Objects Rest;
    int64_t NextComponent;
    Level *Outer;
  } Now{Start, 0, nullptr};
  while (true) {
    Objects &Rest = Now.Rest;
    if (!Rest.Type || !Rest.Count) {
      heap::release(Rest.Owned);
      Level *Outer = Now.Outer;
      if (!Outer)
        return;
      Now = *Outer;
      heap::release(Outer);
      continue;
    }
    if (!Now.NextComponent)
      Enter(Rest.First, *Rest.Type);
    if (Now.NextComponent == Rest.Type->Components.extent(0)) {
      Rest.First += Rest.Type->Size;
      --Rest.Count;
      Now.NextComponent = 0;
      continue;
    }
    const Component &Part = Rest.Type->component(Now.NextComponent++);
    Objects Inner = Visit(Rest.First + Part.Offset, Part);
    if (!Inner.Type) {
      heap::release(Inner.Owned);
      continue;
    }
    auto *Saved = static_cast<Level *>(
        heap::allocate("a derived type's components", sizeof(Level)));
    *Saved = Now;
    Now = {Inner, 0, Saved};
  }
}

/// Gives each element of `Object` its default initialization.
void initialize(const Descriptor &Object);
/// Makes a shallow copy deep: gives each allocatable component of each element
/// storage of its own.
void cloneComponents(const Descriptor &Object);
/// Deallocates the allocatable components of each element.
void destroyComponents(const Descriptor &Object, bool Finalize);
/// Destroys and frees an allocatable or the target of a pointer.
void deallocate(Descriptor &Object);

} // namespace omprt::fortran

#endif
