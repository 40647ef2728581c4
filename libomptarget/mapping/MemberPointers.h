//===- MemberPointers.h - Pointers and references in structs ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP attaches a pointer only if it is mapped before or with its target.
// Otherwise a region gets the host's address, which it cannot follow. We attach
// it in any order: if it was the base of a list item that is still mapped, or
// if the front-end plugin saw the region follow it (MapMemberPointer).
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MEMBERPOINTERS_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MEMBERPOINTERS_H

#include "DataEnvironment.h"
#include "TransferPlan.h"

namespace omptarget {

/// If `Items[Index]` is a reference member, corrects its base: clang 22 gives
/// the start of the struct, not the address of the reference. May add items.
void locateReference(MapList &Items, size_t Index);

// These need the table's mutex.

/// Changes \p Items so that they map the pointers that the construct follows,
/// where they would map only the target, or only other members of the struct.
void includeMemberPointers(MappingTable &Table, MapList &Items);

/// Has the pointer of a OMP_MAP_ATTACH item attached when it is mapped itself.
void awaitHolder(MappingTable &Table, const MapItem &Item);

/// The last step of the entry with the number \p Construct. For a pointer in a
/// private copy, only sets the item's `Translated`.
Error inferAttachments(DataEnvironment &On, MapList &Items,
                       TransferPlan &Copies, uint64_t Construct,
                       bool ForRegion);

} // namespace omptarget

#endif
