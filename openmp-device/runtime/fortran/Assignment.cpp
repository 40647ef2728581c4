//===- Assignment.cpp - Assignment and temporary arrays -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DerivedTypes.h"

using namespace omprt;
using namespace omprt::fortran;

namespace {

enum AssignFlags : uint32_t {
  /// An allocatable keeps its length, because that is not deferred.
  KeepsLength = 1 << 0,
  TakesType = 1 << 1,
  /// The variable is a temporary whose storage has no value yet.
  IsUndefined = 1 << 2,
};

/// A descriptor of rank 1, for elements that are not the program's own array.
struct Elements : DescriptorOf<1, 2> {
  INLINE Elements(char *First, int64_t Count, const Descriptor &Like) {
    Base = First;
    Rank = Extra = 1;
    takeType(Like);
    dim(0) = {1, Count, int64_t(ElementSize)};
  }
};

struct Span {
  uint64_t Begin, End;

  INLINE explicit Span(const Descriptor &Array)
      : Begin(uint64_t(Array.Base)), End(Begin + Array.ElementSize) {
    for (int Dim = 0; Dim < Array.Rank; ++Dim) {
      int64_t Reach = (Array.extent(Dim) - 1) * Array.dim(Dim).Stride;
      Begin += min<int64_t>(Reach, 0);
      End += max<int64_t>(Reach, 0);
    }
  }
  INLINE bool overlaps(Span Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
};

/// Runs an intrinsic assignment. Unless `Deep`, the type has no components, and
/// the kernel gets none of the code for them.
template <bool Deep>
[[gnu::noinline]] void assign(Descriptor &To, const Descriptor &From,
                              uint32_t Flags, Site Where) {
  bool SameShape = true;
  for (int Dim = 0; Dim < From.Rank && Dim < To.Rank; ++Dim)
    SameShape &= To.extent(Dim) == From.extent(Dim);
  bool Retypes =
      Flags & TakesType || (To.characterSize() && !(Flags & KeepsLength));
  bool SameType = To.ElementSize == From.ElementSize && To.Type == From.Type;
  const DerivedType *Type = nullptr;
  if constexpr (Deep) {
    Type = From.derivedType();
    SameType &= To.derivedType() == Type;
    if (Type && !Type->NoDefinedAssignment && !(Flags & IsUndefined))
      Where.fail("a component has a defined assignment, which the device "
                 "cannot call; assign the components one by one");
  }
  auto Clone = [](const Descriptor &Copy) {
    if constexpr (Deep)
      cloneComponents(Copy);
  };
  auto Destroy = [](const Descriptor &Old, bool Finalize) {
    if constexpr (Deep)
      destroyComponents(Old, Finalize);
  };

  if (To.Attribute == Descriptor::Allocatable &&
      (!To.Base || !SameShape || (Retypes && !SameType))) {
    if (To.Base ? !heap::mayHold(To.Base) : To.Rank != From.Rank)
      Where.fail(To.Base ? "an assignment would reallocate a mapped variable, "
                           "whose shape must not change on the device"
                         : "a scalar is assigned to an unallocated array");
    // The old storage goes last, because it may hold the new value.
    Elements Old(To.Base, To.Base ? To.count() : 0, To);
    if (Retypes)
      To.takeType(From);
    for (int Dim = 0; Dim < From.Rank; ++Dim)
      To.dim(Dim) = {From.lowerBound(Dim), From.extent(Dim), 0};
    To.allocate();
    copyElements(To, From);
    Clone(To);
    if (!(Flags & IsUndefined))
      Destroy(Old, /*Finalize=*/true);
    return heap::release(Old.Base);
  }

  int64_t Count = To.count();
  if (From.Rank && From.count() != Count)
    Where.fail("the two sides of an assignment have different shapes");
  if (!Count)
    return;
  if (!To.Base)
    Where.fail("the variable of an assignment has no storage");
  bool Owns = Type && !Type->NoDestruction;
  if (Flags & IsUndefined || (!Owns && !Span(To).overlaps(Span(From)))) {
    copyElements(To, From);
    return Clone(To);
  }
  // The value is saved first, because it may be a part of the variable.
  Elements Saved(nullptr, Count, To);
  Saved.allocate();
  copyElements(Saved, From);
  Clone(Saved);
  Destroy(To, /*Finalize=*/true);
  copyElements(To, Saved);
  heap::release(Saved.Base);
}

/// The state of an array constructor, in 80 bytes that flang sets aside.
struct Constructor {
  Descriptor *Result;
  int64_t Count, Capacity;
  bool TakesLength;

  /// Makes room for `More` elements at the end, and returns them.
  INLINE Elements append(int64_t More) {
    Descriptor &Array = *Result;
    if (!Array.Base || Count + More > Capacity) {
      char *Old = Array.Base;
      allocateVector(Array, Capacity = max(Count + More, 2 * Capacity));
      copyBytes(Array.Base, Old, Count * Array.ElementSize);
      heap::release(Old);
      Grows = true;
    }
    Count += More;
    if (Grows)
      Array.setBounds(0, 1, Count);
    return {Array.Base + (Count - More) * Array.ElementSize, More, Array};
  }

private:
  /// Whether flang has left the size of the result to the runtime.
  bool Grows = false;
};
static_assert(sizeof(Constructor) <= 80);

/// Values or descriptors that a FORALL or WHERE saves before it assigns any.
struct SavedList {
  Descriptor **Items;
  uint64_t Count;
  bool OwnsValues;

  static INLINE SavedList *create(bool OwnsValues) {
    auto *List = static_cast<SavedList *>(allocate(sizeof(SavedList)));
    *List = {nullptr, 0, OwnsValues};
    return List;
  }

  [[gnu::noinline]] void push(const Descriptor &Value) {
    // The capacity is the next power of two.
    if (!(Count & (Count - 1))) {
      void *Larger = allocate(max(2 * Count, 1) * sizeof(Descriptor *));
      copyBytes(static_cast<char *>(Larger), reinterpret_cast<char *>(Items),
                Count * sizeof(Descriptor *));
      heap::release(static_cast<void *>(Items));
      Items = static_cast<Descriptor **>(Larger);
    }
    auto *Copy = static_cast<Descriptor *>(
        allocate(sizeof(DescriptorOf<0, 2>) + Value.Rank * sizeof(Dimension)));
    Items[Count++] = Copy;
    *Copy = Value;
    Copy->take(Value);
    if (!OwnsValues)
      return;
    Copy->allocate();
    copyElements(*Copy, Value);
    cloneComponents(*Copy);
  }

  INLINE void get(uint64_t Index, Descriptor &Result) const {
    Result.take(*Items[Index]);
  }

  [[gnu::noinline]] void destroy() {
    for (uint64_t I = 0; I < Count; ++I) {
      if (OwnsValues) {
        destroyComponents(*Items[I], /*Finalize=*/false);
        heap::release(Items[I]->Base);
      }
      heap::release(Items[I]);
    }
    heap::release(static_cast<void *>(Items));
    heap::release(this);
  }

private:
  static INLINE void *allocate(uint64_t Size) {
    return heap::allocate("the values of a FORALL or WHERE", Size);
  }
};

} // namespace

// The pass fortran-prepare-calls picks the second form where it can.
#define ASSIGNMENT(Name, Flags)                                                \
  void _FortranA##Name(Descriptor &To, const Descriptor &From,                 \
                       const char *File, int Line) {                           \
    assign<true>(To, From, Flags, {File, Line});                               \
  }                                                                            \
  void _FortranA##Name##OfIntrinsicType(                                       \
      Descriptor &To, const Descriptor &From, const char *File, int Line) {    \
    assign<false>(To, From, Flags, {File, Line});                              \
  }

extern "C" {

ASSIGNMENT(Assign, 0)
ASSIGNMENT(AssignExplicitLengthCharacter, KeepsLength)
ASSIGNMENT(AssignPolymorphic, TakesType)
ASSIGNMENT(AssignTemporary, TakesType | IsUndefined)

//===-- Copies of arguments -----------------------------------------------===//

void _FortranACopyInAssign(Descriptor &Copy, const Descriptor &Actual,
                           const char *, int) {
  Copy.take(Actual);
  Copy.allocate();
  copyElements(Copy, Actual);
}

void _FortranACopyOutAssign(Descriptor *Actual, Descriptor &Copy, const char *,
                            int) {
  if (Actual)
    copyElements(*Actual, Copy);
  heap::release(Copy.Base);
  Copy.Base = nullptr;
}

void _FortranAShallowCopyDirect(const Descriptor &To, const Descriptor &From,
                                const char *, int) {
  copyElements(To, From);
}

//===-- Array constructors ------------------------------------------------===//

void _FortranAInitArrayConstructorVector(Constructor &State, Descriptor &Result,
                                         bool TakesLength, const char *, int) {
  State = {};
  State.Result = &Result;
  State.Capacity = Result.Base ? Result.count() : 0;
  State.TakesLength = TakesLength;
}

[[gnu::noinline]] void
_FortranAPushArrayConstructorValue(Constructor &State,
                                   const Descriptor &Values) {
  if (State.TakesLength && !State.Result->Base && Values.characterSize())
    State.Result->ElementSize = Values.ElementSize;
  Elements New = State.append(Values.count());
  copyElements(New, Values);
  cloneComponents(New);
}

[[gnu::noinline]] void
_FortranAPushArrayConstructorSimpleScalar(Constructor &State,
                                          const char *Value) {
  copyBytes(State.append(1).Base, Value, State.Result->ElementSize);
}

//===-- FORALL and WHERE --------------------------------------------------===//

SavedList *_FortranACreateValueStack(const char *, int) {
  return SavedList::create(/*OwnsValues=*/true);
}
void _FortranAPushValue(SavedList &List, const Descriptor &Value) {
  List.push(Value);
}
void _FortranAValueAt(SavedList &List, uint64_t Index, Descriptor &Result) {
  List.get(Index, Result);
}
void _FortranADestroyValueStack(SavedList &List) { List.destroy(); }

SavedList *_FortranACreateDescriptorStack(const char *, int) {
  return SavedList::create(/*OwnsValues=*/false);
}
void _FortranAPushDescriptor(SavedList &List, const Descriptor &Value) {
  List.push(Value);
}
void _FortranADescriptorAt(SavedList &List, uint64_t Index,
                           Descriptor &Result) {
  List.get(Index, Result);
}
void _FortranADestroyDescriptorStack(SavedList &List) { List.destroy(); }

} // extern "C"
