//===- MapList.h - A construct's items, with mappers applied ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPLIST_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPLIST_H

#include "MappingTable.h"
#include "Stream.h"

namespace omptarget {

struct MapItem {
  bool is(MapType Flags) const { return (Type & Flags) != OMP_MAP_NONE; }
  Range getRange() const { return {Begin, Begin + Size}; }
  /// Whether it takes part in reference counts and copies.
  bool isStorage() const {
    return !OnlyAddress && !is(OMP_MAP_LITERAL | OMP_MAP_PRIVATE |
                               OMP_MAP_ATTACH | MapMemberPointer |
                               MapStructHint | MapPointerGraph | MapIfNeeded);
  }
  /// Only for a MapMemberPointer.
  Range getMemberPointer() const {
    return getPointerRange(Begin + Size - sizeof(char *));
  }
  /// A field of a lambda that refers to a captured variable.
  bool isCapture() const {
    return is(OMP_MAP_LITERAL) && is(OMP_MAP_PTR_AND_OBJ);
  }
  /// The address from which the program reaches the item.
  char *getOrigin() const;
  std::string describe() const { return describeStorage(Name, Begin, Size); }

  char *Base;
  char *Begin;
  size_t Size;
  MapType Type;
  const char *Name;
  /// Its place in the Clauses, or -1 for a mapper's component.
  int32_t Index = -1;
  /// It is only there to get its `Translated`.
  bool OnlyAddress = false;
  /// After entering: the origin, as the device sees it.
  char *Translated = nullptr;
};

/// A strided array section.
struct Section {
  /// Makes \p Item span from the first element to the last.
  explicit Section(MapItem &Item);
  void forEachElement(char *Begin, ArrayRef<CopyDimension> Inner,
                      llvm::function_ref<void(Range)> Visit) const;

  SmallVector<CopyDimension, 4> Levels;
  size_t ElementSize;
  char *Device = nullptr;
  const MapItem *Span;
};

/// A section behind a pointer takes two items.
using MapList = SmallVector<MapItem, 80>;

/// A mapper's components follow the item that they replace.
Error expandClauses(const Clauses &Given, MapList &Items);

/// \p Handle is what a Mapper was called with.
inline MapList &getMapList(void *Handle) {
  return *static_cast<MapList *>(Handle);
}

} // namespace omptarget

#endif
