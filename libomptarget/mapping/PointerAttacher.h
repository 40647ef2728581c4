//===- PointerAttacher.h - Attaches inferred pointers -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_POINTERATTACHER_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_POINTERATTACHER_H

#include "DataEnvironment.h"
#include "MapHintABI.h"
#include "TransferPlan.h"

namespace omptarget {

/// Makes the inferred attachments of one construct's entry. It lives while the
/// table is locked. A pointer whose target is not mapped never changes.
class PointerAttacher {
public:
  /// What a part of a search has depended on.
  struct Log {
    MappingTable::Search Seen;
    /// Whether the search has read storage that may end with this construct.
    bool IsTransient = false;
    size_t NumReads = 0;
  };

  PointerAttacher(DataEnvironment &On, const MapList &Items,
                  TransferPlan &Copies, uint64_t Construct);

  /// If \p Item is newly mapped, attaches the pointers in it that an earlier
  /// clause has named as base pointers.
  void attachWaiting(const MapItem &Item);
  /// Attaches the pointers of \p Object that \p Group describes, which the
  /// region may compare with each other.
  Error attachGroup(char *Object, ArrayRef<PointerEdge> Group);
  /// Plans the copies, and adds a MapMemberPointer item for each pointer that
  /// lies in a private copy.
  void finish(MapList &Items);

  /// The host's value of the pointer at \p Address, or null if that storage is
  /// not on the device. Any other address may not even be readable.
  char *readIfPresent(char *Address);
  /// The mapping that \p Value points into, or just past the end of.
  Mapping *findTarget(char *Value);
  /// The private copy of the region that contains \p Host, or null.
  const MapItem *findPrivate(Range Host) const;

  /// Null while no part of a search is being recorded.
  Log *Recording = nullptr;

private:
  struct Member {
    char *Address, *Value;
    Mapping *Target;
    uint32_t Flags;
  };

  void warnIfObservable(ArrayRef<Member> Group) REQUIRES(Table.Mutex);
  bool isSplit(ArrayRef<Member> Group) const;
  Error leaveUnattached(ArrayRef<Member> Group, const PointerEdge &Edge)
      REQUIRES(Table.Mutex);
  Error attachMember(const Member &Pointer) REQUIRES(Table.Mutex);
  void attach(char *Address, Mapping &Holder, Mapping &Target)
      REQUIRES(Table.Mutex);
  bool getsHostValue(Range Pointer, const Mapping &Holder) const;
  Expected<char *> readOnDevice(Range Pointer, Mapping &Holder);

  DataEnvironment &On;
  MappingTable &Table;
  TransferPlan &Copies;
  uint64_t Construct;
  /// The head of the region's pointer graph, if it has one.
  const PointerEdge *Graph = nullptr;
  SmallVector<const MapItem *, 4> Privates;
  SmallVector<MapItem, 2> InPrivateCopies;
  /// The pointers to copy to the device, with the mappings that hold them.
  SmallVector<std::pair<char *, Mapping *>, 8> Changed;
  /// The device's bytes of `FetchedPart`.
  SmallVector<char, 8> Fetched;
  Range FetchedPart = {};
};

} // namespace omptarget

#endif
