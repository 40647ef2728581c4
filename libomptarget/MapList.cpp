//===- MapList.cpp - A construct's items, with mappers applied ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MapList.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace omptarget {

char *readPointer(const char *Address) {
  char *Value;
  std::memcpy(&Value, Address, sizeof(Value));
  return Value;
}

char *MapItem::getOrigin() const {
  return is(MapPointerAndObject | MapAttach) ? readPointer(Base) : Base;
}

/// A mapper passes on the direction, but not the modifiers.
static void applyMapper(Mapper Map, MapList &Items) {
  Items.back().OnlyAddress = true;
  MapItem Whole = Items.back();
  size_t First = Items.size();
  Map(&Items, Whole.Base, Whole.Begin, Whole.Size, Whole.Type, Whole.Name);
  for (MapItem &Part : llvm::drop_begin(Items, First)) {
    Part.Type &= ~uint64_t(MapKernelArgument | MapReturnAddress);
    Part.Type |= Whole.Type & (MapAlways | MapDelete | MapClose | MapHold);
    if (Whole.getRange().contains(Part.getRange()))
      Part.Type |= Whole.Type & (MapPresent | MapImplicit);
    if (!Part.Name)
      Part.Name = Whole.Name;
  }
}

/// clang 22 gives the number of dimensions only if the innermost has a constant
/// length, and otherwise its bytes. The last entry is then the one that agrees.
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

Error expandClauses(const Clauses &Given, MapList &Items) {
  for (int32_t I = 0; I < Given.Count; ++I) {
    Items.push_back({Given.Bases[I], Given.Begins[I], size_t(Given.Sizes[I]),
                     Given.Types[I], Given.Names ? Given.Names[I] : nullptr,
                     I});
    MapItem &Item = Items.back();
    if (Given.Mappers && Given.Mappers[I] && Item.isStorage() &&
        Given.Sizes[I] > 0 && !Item.is(MapStrided))
      applyMapper(Given.Mappers[I], Items);
    // `use_device_ptr` and `use_device_addr` of something not also mapped here.
    else if (Item.Size == 0 && Item.is(MapReturnAddress))
      Item.OnlyAddress = true;
  }

  for (MapItem &Item : Items) {
    if (int64_t(Item.Size) < 0)
      return makeError(Item.describe() + " has a negative length");
    if (Item.is(MapStrided))
      if (Error Err = countDimensions(Item))
        return Err;
    if (!Item.Begin && Item.Size && Item.isStorage() &&
        Item.is(MapTo | MapFrom))
      return makeError(Item.describe() + " is behind a null pointer");
  }
  return Error::success();
}

} // namespace omptarget
