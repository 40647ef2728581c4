//===- SystemMemory.h - The host's memory -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SYSTEMMEMORY_H
#define OFFLOAD_SUPPORT_SYSTEMMEMORY_H

#include "llvm/Support/Error.h"

namespace offload {

/// Returns the size of the machine's memory, in bytes.
uint64_t getTotalSystemMemory();
/// Returns the bytes that the kernel expects to hand out without swapping.
llvm::Expected<uint64_t> readAvailableMemory();

} // namespace offload

#endif
