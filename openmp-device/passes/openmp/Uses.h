//===- Uses.h - What code does with a pointer -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_USES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_USES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Value.h"

namespace offload::link {

/// Whether \p Matches holds for a use of \p Pointer, or of a pointer derived
/// from it, in the same function.
bool anyLocalUse(llvm::Value *Pointer,
                 llvm::function_ref<bool(llvm::Use &)> Matches);

/// As anyLocalUse, but follows the pointer into each callee that has a body.
bool anyUse(llvm::Value *Pointer,
            llvm::function_ref<bool(llvm::Use &)> Matches);

/// The parameter that receives \p U, if that is an argument of a function with
/// a body; else null.
llvm::Argument *getReceiver(const llvm::Use &U);

/// Whether the use \p U of a pointer neither writes through it nor keeps it.
bool onlyReads(const llvm::Use &U);

} // namespace offload::link

#endif
