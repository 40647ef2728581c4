//===- Divisions.h - Divides without a division -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_DIVISIONS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_DIVISIONS_H

#include "llvm/IR/IRBuilder.h"

namespace offload::link {

struct DivisionResult {
  llvm::Value *Quotient, *Remainder;
};

/// Divides unsigned numbers of 32 bits, in far fewer instructions than a GPU's
/// compiler takes. \p Divisor must not be 0. May split the block of \p Builder,
/// which stays in front of the same instruction.
///
/// If the division \p IsRare, all its work is in a loop. Intel's compiler would
/// move straight code ahead of the branch that usually skips it.
DivisionResult divideQuickly(llvm::IRBuilderBase &Builder,
                             llvm::Value *Dividend, llvm::Value *Divisor,
                             bool IsRare);

} // namespace offload::link

#endif
