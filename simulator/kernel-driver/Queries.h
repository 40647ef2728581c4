//===- Queries.h - What the device says of itself ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_QUERIES_H
#define OFFLOAD_SIMULATOR_QUERIES_H

#include "kernel-driver/Xe.h"

#include "llvm/ADT/ArrayRef.h"

namespace offload::simulator {

/// The size of a memory region. Region 0 is the host's, and each tile of a
/// discrete GPU has one of the following.
uint64_t getRegionSize(unsigned Region);

/// Answers from the part's row and the bytes in use in each region. Returns
/// zero or an errno.
int answerQuery(xe::Query &Asked, llvm::ArrayRef<uint64_t> Used);

} // namespace offload::simulator

#endif
