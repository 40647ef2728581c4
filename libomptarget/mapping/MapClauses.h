//===- MapClauses.h - OpenMP's rules for map clauses ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPCLAUSES_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPCLAUSES_H

#include "DataEnvironment.h"
#include "TransferPlan.h"

namespace omptarget {

/// Maps \p Items and sets their `Translated`. \p Copies is started; the caller
/// finishes it. Pointers that match nothing become `OnlyAddress`.
Error enterData(DataEnvironment &On, MapList &Items, TransferPlan &Copies,
                bool ForRegion = false);

/// Unmaps \p Items, and returns when all data has arrived.
Error exitData(DataEnvironment &On, MapList &Items, Stream &Commands);
/// The same for a region, whose entry's \p Copies are finished.
Error exitRegion(DataEnvironment &On, MapList &Items, TransferPlan &Copies);

/// `target update`. Returns when all data has arrived.
Error updateData(DataEnvironment &On, MapList &Items, Stream &Commands);

void printClauses(const DataEnvironment &On, const CallSite &Where,
                  const MapList &Items);

} // namespace omptarget

#endif
