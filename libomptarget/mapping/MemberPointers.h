//===- MemberPointers.h - Pointers and references in structs ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP attaches a pointer only if it is mapped before or with its target.
// Otherwise a region gets the host's address, which it cannot follow. This
// runtime also attaches a pointer that was the base of a list item that is
// still mapped, and one that the region's pointer graph lists (see
// MapHintABI.h).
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

/// `map(P->Cells[0:N])` does not map `*P`, without which a region cannot reach
/// the section. Adds a MapIfNeeded item for each such struct.
void addOptionalStructs(MapList &Items);

/// Replaces a hint::Object with items that map those parts of the object
/// `tofrom` that no other item names. If only a part of the object is mapped
/// already, the region gets just that part, as OpenMP says.
void includeWholeObject(MappingTable &Table, MapList &Items)
    REQUIRES(Table.Mutex);

/// Changes \p Items so that they map the pointers that the construct follows,
/// where they would map only the target, or only other members of the struct.
void includeMemberPointers(MappingTable &Table, MapList &Items)
    REQUIRES(Table.Mutex);

/// Notes the base pointer of an OMP_MAP_ATTACH item, so that it is attached
/// once the storage that holds the pointer is mapped.
void awaitHolder(MappingTable &Table, const MapItem &Item)
    REQUIRES(Table.Mutex);

/// Attaches the pointers that no clause attaches, as the last step of the entry
/// with the number \p Construct. The table must be locked.
Error inferAttachments(DataEnvironment &On, MapList &Items,
                       TransferPlan &Copies, uint64_t Construct,
                       bool ForRegion);

} // namespace omptarget

#endif
