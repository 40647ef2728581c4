//===- MapList.h - A construct's items, with mappers applied ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPLIST_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPLIST_H

#include "MappingTable.h"
#include "Stream.h"

namespace omptarget {

/// One list item of a map clause, or one component that a mapper made of it.
struct MapItem {
  /// Whether the item has any of \p Flags.
  bool is(MapType Flags) const { return (Type & Flags) != OMP_MAP_NONE; }
  Range getRange() const { return {Begin, Begin + Size}; }
  /// Whether the item takes part in reference counts and copies.
  bool isStorage() const {
    return !OnlyAddress && !is(OMP_MAP_LITERAL | OMP_MAP_PRIVATE |
                               OMP_MAP_ATTACH | MapMemberPointer |
                               MapStructHint | MapPointerGraph | MapIfNeeded);
  }
  /// Returns the pointer with which a MapMemberPointer item ends.
  Range getMemberPointer() const {
    assert(is(MapMemberPointer) && "only such an item ends in a pointer");
    return getPointerRange(Begin + Size - sizeof(char *));
  }
  /// Whether the item is a field of a lambda that refers to a captured
  /// variable.
  bool isCapture() const {
    return is(OMP_MAP_LITERAL) && is(OMP_MAP_PTR_AND_OBJ);
  }
  /// Returns the address from which the program reaches the item, such as `P`
  /// for `P[2:3]`.
  char *getOrigin() const;
  std::string describe() const { return describeStorage(Name, Begin, Size); }

  char *Base;
  char *Begin;
  size_t Size;
  MapType Type;
  const char *Name;
  /// The item's index in the Clauses, or -1 for a mapper's component.
  int32_t Index = -1;
  /// Whether the item maps nothing, and only needs its `Translated`.
  bool OnlyAddress = false;
  /// Whether the region's kernel reaches the item only through a light
  /// parameter. See ompabi::LightParametersSuffix.
  bool IsLight = false;
  /// The device's address for getOrigin(). enterData sets it.
  char *Translated = nullptr;
};

/// A strided array section.
struct Section {
  /// Reads the dimensions that \p Item points to, and changes the item to span
  /// from the first element to the last.
  explicit Section(MapItem &Item);
  void forEachElement(char *Begin, ArrayRef<CopyDimension> Inner,
                      llvm::function_ref<void(Range)> Visit) const;

  SmallVector<CopyDimension, 4> Dimensions;
  size_t ElementSize;
  /// The device address of the first element, if one strided copy moves all.
  char *Device = nullptr;
  const MapItem *Span;
};

/// There is room for 40 sections behind pointers, which take two items each.
using MapList = SmallVector<MapItem, 80>;

/// Checks \p Given and appends its items to \p Items. The components that a
/// mapper makes follow the item that they replace.
Error expandClauses(const Clauses &Given, MapList &Items);

/// Returns the list that a Mapper adds to. \p Handle is its first argument.
inline MapList &getMapList(void *Handle) {
  return *static_cast<MapList *>(Handle);
}

} // namespace omptarget

#endif
