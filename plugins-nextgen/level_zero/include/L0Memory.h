//===- L0Memory.h - A device's USM pools ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MEMORY_H
#define OFFLOAD_L0MEMORY_H

#include "MemoryPool.h"

namespace offload {

class L0Context;
class L0Device;

/// Feeds one device's pools from the driver. Thread-safe.
class L0Memory {
public:
  explicit L0Memory(L0Device &Device);

  MemoryPool &getPool(ol_alloc_type_t Kind) { return Pools[Kind]; }
  MemoryPool &getStagingPool() { return Staging; }

private:
  MemoryPool makePool(ol_alloc_type_t Kind);
  Expected<std::shared_ptr<void>> allocate(ol_alloc_type_t Kind, size_t Size);

  L0Device &Device;
  L0Context &Context;
  MemoryPool Pools[OL_ALLOC_TYPE_LAST];
  MemoryPool Staging;
};

} // namespace offload

#endif
