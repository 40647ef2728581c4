//===- MapList.cpp - A construct's items, with mappers applied ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MapList.h"

#include "IteratedItems.h"
#include "MapHintABI.h"
#include "MemberPointers.h"
#include "SectionABI.h"

#include "llvm/ADT/STLExtras.h"

namespace omptarget {

char *MapItem::getOrigin() const {
  return is(OMP_MAP_PTR_AND_OBJ | OMP_MAP_ATTACH) ? readPointer(Base) : Base;
}

/// Whether an item lies inside a struct.
static bool isMember(const MapItem &Item) {
  return Item.is(OMP_MAP_MEMBER_OF) && !Item.is(OMP_MAP_PTR_AND_OBJ);
}

Section::Section(MapItem &Item) : Span(&Item) {
  ArrayRef Given(reinterpret_cast<StridedDimension *>(Item.Begin), Item.Size);
  Item.Size = ElementSize = Given.consume_back().Stride;
  Item.Begin = Item.getOrigin();
  bool Empty = false;
  for (const StridedDimension &Next : Given) {
    // clang gives the size of an element only for the innermost dimension. In
    // the others this is right only if the step is 1 or the lower bound is 0.
    if (!isMember(Item))
      Item.Begin +=
          Next.Offset * (&Next == &Given.back() ? ElementSize : Next.Stride);
    Item.Size += (Next.Count - 1) * Next.Stride;
    Empty |= int64_t(Next.Count) <= 0;
    Dimensions.push_back({Next.Count, Next.Stride, Next.Stride});
  }
  if (Empty)
    Item.Size = 0;
}

void Section::forEachElement(char *Begin, ArrayRef<CopyDimension> Inner,
                             llvm::function_ref<void(Range)> Visit) const {
  if (Inner.empty())
    return Visit({Begin, Begin + ElementSize});
  for (size_t I = 0; I < Inner[0].Count; ++I)
    forEachElement(Begin + I * Inner[0].ToPitch, Inner.drop_front(), Visit);
}

/// Appends the components of the last item. clang's mapper passes on the item's
/// direction but not its modifiers, so this adds them.
static void applyMapper(Mapper Map, MapList &Items) {
  Items.back().OnlyAddress = true;
  MapItem Whole = Items.back();
  size_t First = Items.size();
  Map(&Items, Whole.Base, Whole.Begin, Whole.Size, Whole.Type, Whole.Name);
  for (MapItem &Part : llvm::drop_begin(Items, First)) {
    Part.Type &= ~(OMP_MAP_TARGET_PARAM | OMP_MAP_RETURN_PARAM);
    Part.Type |= Whole.Type & (OMP_MAP_ALWAYS | OMP_MAP_DELETE | OMP_MAP_CLOSE |
                               OMP_MAP_OMPX_HOLD);
    if (Whole.getRange().contains(Part.getRange()))
      Part.Type |= Whole.Type & (OMP_MAP_PRESENT | OMP_MAP_IMPLICIT);
  }
  for (size_t I = First, End = Items.size(); I < End; ++I)
    if (Items[I].is(OMP_MAP_PTR_AND_OBJ))
      locateReference(Items, I);
  for (MapItem &Part : llvm::drop_begin(Items, First))
    if (!Part.Name)
      Part.Name = Whole.Name;
}

/// Sets a strided item's size to its number of dimensions. clang 22 gives that
/// number only if the innermost dimension has a constant length, and otherwise
/// the bytes of that dimension. So this looks for the final, extra dimension
/// that agrees with the size.
static Error countDimensions(MapItem &Item) {
  constexpr size_t MaxDimensions = 16;
  const auto *All = reinterpret_cast<const StridedDimension *>(Item.Begin);
  for (size_t Count = 2; Count <= MaxDimensions; ++Count) {
    const StridedDimension &Inner = All[Count - 2], &Last = All[Count - 1];
    if (Last.Offset != 0 || Last.Count != 1)
      continue;
    if (Item.Size == Count || Item.Size == Inner.Count * Last.Stride) {
      Item.Size = Count;
      return Error::success();
    }
  }
  return makeError("the shape of the strided section " + Item.describe() +
                   " is not known; give each dimension a length");
}

/// Sets the base of a strided member to its first element. clang gives the
/// struct as the base. The parent item begins at the first mapped member, so it
/// locates this member only if there is no other.
static Error locateMember(const Clauses &Given, MapItem &Item) {
  auto IsSibling = [&](MapType Type) {
    return (Type & OMP_MAP_MEMBER_OF) == (Item.Type & OMP_MAP_MEMBER_OF);
  };
  if (llvm::count_if(ArrayRef(Given.Types, Given.Count), IsSibling) > 1)
    return makeError("the place of the strided section " + Item.describe() +
                     " in its struct is not known; update other members in "
                     "another directive");
  Item.Base = Given.Begins[getParentIndex(Item.Type)];
  return Error::success();
}

/// Replaces the last item, which is strided, with the components of each of its
/// elements.
static void applyMapperToSection(Mapper Map, MapList &Items) {
  MapItem Span = Items.pop_back_val();
  Section Strided(Span);
  if (Span.Size)
    Strided.forEachElement(Span.Begin, Strided.Dimensions, [&](Range One) {
      Items.push_back({One.Begin, One.Begin, One.size(),
                       Span.Type & ~(OMP_MAP_NON_CONTIG | OMP_MAP_MEMBER_OF |
                                     OMP_MAP_PTR_AND_OBJ),
                       Span.Name});
      applyMapper(Map, Items);
    });
}

/// Adds the items for a section in the form of SectionABI.h. \p Item points to
/// the row that starts a group of dimensions.
static Error expandExact(MapItem Item, Mapper Map, MapList &Items) {
  auto *Start = reinterpret_cast<StridedDimension *>(Item.Begin);
  llvm::MutableArrayRef<StridedDimension> Dimensions(Start + 1, Start->Count);
  StridedDimension &Next = *Dimensions.end();
  bool EndsInPointers = Next.Offset == ExactSection;
  bool IsEmpty = !EndsInPointers && Next.Stride == 0;
  for (const StridedDimension &One : Dimensions) {
    if (int64_t(One.Count) < 0)
      return makeError(Item.describe() + " has a negative length");
    IsEmpty |= One.Count == 0;
  }
  if (IsEmpty)
    return Error::success();
  if (llvm::any_of(Dimensions, [](const StridedDimension &One) {
        return int64_t(One.Stride) <= 0;
      }))
    return makeError(Item.describe() + " has a step that is not positive");
  if (!Item.Base)
    return makeError(Item.describe() + " is behind a null pointer");

  // These dimensions have no lower bounds, so they are unambiguous in clang's
  // own form, which Section reads.
  Item.Base += Start->Stride;
  Item.Begin = reinterpret_cast<char *>(Dimensions.data());
  Item.Size = Dimensions.size() + 1;
  MapItem Span = Item;
  Section Strided(Span);
  if (EndsInPointers) {
    Error All = Error::success();
    Item.Begin = reinterpret_cast<char *>(&Next);
    Strided.forEachElement(Span.Begin, Strided.Dimensions, [&](Range Pointer) {
      Item.Base = readPointer(Pointer.Begin);
      if (!All)
        All = expandExact(Item, Map, Items);
    });
    return All;
  }
  // A section without gaps is copied together with the other plain items.
  Span.Type &= ~OMP_MAP_NON_CONTIG;
  bool IsDense =
      Span.Size == countBytes(Strided.ElementSize, Strided.Dimensions);
  Items.push_back(IsDense && !Map ? Span : Item);
  if (Map)
    applyMapperToSection(Map, Items);
  return Error::success();
}

/// Checks the last of \p Items, which is strided, and may replace it.
static Error expandStrided(const Clauses &Given, Mapper Map, MapList &Items) {
  MapItem &Item = Items.back();
  if (reinterpret_cast<StridedDimension *>(Item.Begin)->Offset == ExactSection)
    return expandExact(Items.pop_back_val(), Map, Items);
  // The section is in clang's own form, as the program was built without the
  // front-end plugin.
  if (Error Err = countDimensions(Item))
    return Err;
  if (isMember(Item))
    if (Error Err = locateMember(Given, Item))
      return Err;
  if (Map)
    applyMapperToSection(Map, Items);
  return Error::success();
}

/// An implicit item makes do with a mapping of any part of it, but that is
/// meant for the mappings of earlier constructs. So where it overlaps other
/// items, as two rows of a Fortran matrix do, this puts their span before all
/// items.
static void spanOverlaps(MapList &Items) {
  SmallVector<const MapItem *, 16> Sorted;
  for (const MapItem &Item : Items)
    if (Item.isStorage() && Item.Size && !isMember(Item))
      Sorted.push_back(&Item);
  std::ranges::sort(Sorted, {}, &MapItem::Begin);
  SmallVector<MapItem, 2> Spans;
  for (ArrayRef Rest = Sorted; !Rest.empty();) {
    const MapItem *First = Rest.consume_front();
    Range Span = First->getRange();
    bool HasImplicit = First->is(OMP_MAP_IMPLICIT);
    while (!Rest.empty() && Rest.front()->Begin < Span.End) {
      const MapItem *Next = Rest.consume_front();
      Span.End = std::max(Span.End, Next->getRange().End);
      HasImplicit |= Next->is(OMP_MAP_IMPLICIT);
      First = std::min(First, Next);
    }
    if (HasImplicit && First->Size != Span.size())
      Spans.push_back(
          {Span.Begin, Span.Begin, Span.size(), OMP_MAP_IMPLICIT, First->Name});
  }
  Items.insert(Items.begin(), Spans.begin(), Spans.end());
}

[[gnu::always_inline]] Error expandClauses(const Clauses &Given,
                                           MapList &Items) {
  IteratedItems Iterated(Items);
  bool HasGraph = false;
  for (int32_t I = 0; I < Given.Count; ++I) {
    Items.push_back({Given.Bases[I], Given.Begins[I], size_t(Given.Sizes[I]),
                     Given.Types[I], Given.Names ? Given.Names[I] : nullptr,
                     I});
    MapItem &Item = Items.back();
    Mapper Map = Given.Mappers ? Given.Mappers[I] : nullptr;
    if (Item.is(OMP_MAP_NON_CONTIG) && Given.Sizes[I] >= 0) {
      if (Error Err = expandStrided(Given, Map, Items))
        return Err;
    } else if (Item.Type == hint::IteratedItems) {
      Iterated.expand([&] {
        if (Map)
          applyMapper(Map, Items);
      });
    } else if (Map && Item.isStorage() && Given.Sizes[I] > 0) {
      applyMapper(Map, Items);
    } else if (Item.Size == 0 && Item.is(OMP_MAP_RETURN_PARAM)) {
      // This is `use_device_ptr` or `use_device_addr` of storage that the
      // construct does not map.
      Item.OnlyAddress = true;
    } else if (Item.Type == hint::Struct) {
      Item.Type = MapStructHint;
    } else if (Item.Type == hint::Object) {
      Item.Type = MapStructHint | OMP_MAP_TO | OMP_MAP_FROM;
    } else if (Item.Type == hint::PointerGraph) {
      // Only the linker knows whether the registry has anything in it.
      const auto &Head = *reinterpret_cast<const PointerEdge *>(Item.Begin);
      HasGraph = Head.NumChildren || Head.Position != Head.Count;
      Item.Type = MapPointerGraph;
      if (!HasGraph)
        Items.pop_back();
    } else if (Item.is(OMP_MAP_PTR_AND_OBJ) && Item.is(OMP_MAP_MEMBER_OF)) {
      locateReference(Items, Items.size() - 1);
    }
  }
  Iterated.finish();
  if (HasGraph)
    addOptionalStructs(Items);

  bool HasImplicit = false;
  for (MapItem &Item : Items) {
    if (int64_t(Item.Size) < 0)
      return makeError(Item.describe() + " has a negative length");
    if (!Item.Begin && Item.Size && Item.isStorage() &&
        Item.is(OMP_MAP_TO | OMP_MAP_FROM))
      return makeError(Item.describe() + " is behind a null pointer");
    if (Item.Size && Item.isStorage() && Item.is(OMP_MAP_IMPLICIT))
      HasImplicit = true;
  }
  if (HasImplicit)
    spanOverlaps(Items);
  return Error::success();
}

} // namespace omptarget
