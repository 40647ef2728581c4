//===- PointerSearch.h - Finds the pointers that a region uses --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_POINTERSEARCH_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_POINTERSEARCH_H

#include "PointerAttacher.h"

namespace omptarget {

/// An edge of a region's pointer graph that starts at a kernel argument.
struct ArgumentEdge {
  const PointerEdge *Edge;
  /// The argument's item, until the list changes.
  const MapItem *Item;
  /// The host's address of the first object that the edge leads to.
  char *Object;
};

/// Leaves out the arguments that are passed as they are, such as the device
/// addresses of `is_device_ptr`. Empty if the construct has no graph.
SmallVector<ArgumentEdge, 4> getArgumentEdges(const MapList &Items);

/// Walks the graph that starts at \p Head through the storage that is on the
/// device, and has \p Attacher attach each pointer that it finds.
Error searchPointers(MappingTable &Table, PointerAttacher &Attacher,
                     const PointerEdge &Head, const MapList &Items);

} // namespace omptarget

#endif
