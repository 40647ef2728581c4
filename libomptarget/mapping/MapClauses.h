//===- MapClauses.h - OpenMP's rules for map clauses ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPCLAUSES_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPCLAUSES_H

#include "DataEnvironment.h"
#include "TransferPlan.h"

namespace omptarget {

/// Maps \p Items and sets their `Translated`. A pointer that matches no mapping
/// becomes `OnlyAddress`. This starts \p Copies, and the caller finishes it.
Error enterData(DataEnvironment &On, MapList &Items, TransferPlan &Copies,
                bool ForRegion = false);

/// Unmaps \p Items, and returns when all data has arrived.
Error exitData(DataEnvironment &On, MapList &Items, Stream &Commands);
/// Like exitData, but reuses the finished plan of a region's entry, which may
/// have prefetched the results.
Error exitRegion(DataEnvironment &On, MapList &Items, TransferPlan &Copies);

/// Carries out `target update`, and returns when all data has arrived.
Error updateData(DataEnvironment &On, MapList &Items, Stream &Commands);

/// Lists the items for LIBOMPTARGET_INFO.
void printClauses(const DataEnvironment &On, const CallSite &Where,
                  const MapList &Items);

} // namespace omptarget

#endif
