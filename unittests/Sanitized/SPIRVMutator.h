//===- SPIRVMutator.h - Damage that a SPIR-V parser lets by -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SPIRVMUTATOR_H
#define OFFLOAD_SPIRVMUTATOR_H

#include <cstdint>
#include <span>
#include <vector>

namespace offload::test {

/// \p Module with a few instructions changed, moved, added or dropped. Changes
/// to bytes seldom get past the grammar, and so never reach our code. Returns
/// nothing unless \p Module is a header and whole instructions.
std::vector<uint32_t> mutateSPIRV(std::span<const uint8_t> Module,
                                  unsigned Seed);

} // namespace offload::test

#endif
