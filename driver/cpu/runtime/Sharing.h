//===- Sharing.h - Memory that other processes map --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_SHARING_H
#define ZEP_CPU_RUNTIME_SHARING_H

#include "Backend.h"

namespace zep::cpu {

/// Held while a command runs, to keep moveToFile from replacing pages under it.
class MemoryUse {
public:
  MemoryUse();
  MemoryUse(const MemoryUse &) = delete;
  ~MemoryUse();
};

// These implement backend::Device's share, openShared and closeShared. Memory
// is private until it is shared, because only private memory gets huge pages by
// default.
Error moveToFile(void *Start, size_t Size, int File);
Expected<llvm::MutableArrayRef<uint8_t>> mapFile(int File);
void unmapFile(llvm::MutableArrayRef<uint8_t> Pages);

} // namespace zep::cpu

#endif
