//===- L0Memory.h - A device's USM pools ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MEMORY_H
#define OFFLOAD_L0MEMORY_H

#include "L0Api.h"
#include "MemoryPool.h"

namespace offload {

class L0Context;
class L0Device;
struct SharedBlock;

/// Feeds one device's pools from the driver, and keeps its device memory
/// resident wherever kernels may use it. Thread-safe.
class L0Memory {
public:
  explicit L0Memory(L0Device &Device);

  MemoryPool &getPool(ol_alloc_type_t Kind) { return Pools[Kind]; }
  MemoryPool &getStagingPool() { return Staging; }

  Error import(void *Ptr, bool Owned);
  /// As GenericDeviceTy's shareMemory and openMemory.
  Expected<std::shared_ptr<const SharedBlock>> share(const void *Ptr);
  Expected<std::shared_ptr<void>> open(const SharedBlock &Theirs);
  /// Makes all device memory resident on \p Peer too, now and from now on.
  Error addPeer(ze_device_handle_t Peer);

private:
  struct Holding;

  MemoryPool makePool(ol_alloc_type_t Kind);
  Expected<std::shared_ptr<void>> allocate(ol_alloc_type_t Kind, size_t Size);
  /// Readies \p Block for kernels, and returns its start as a share of it.
  Expected<std::shared_ptr<void>> admit(ol_alloc_type_t Kind,
                                        const std::shared_ptr<Holding> &Block);
  Error makeResident(const Holding &Block, ze_device_handle_t On);

  L0Device &Device;
  L0Context &Context;

  std::mutex Mutex;
  /// The device memory, by its start.
  std::map<const void *, Holding *> Blocks;
  SmallVector<ze_device_handle_t, 2> Peers;

  MemoryPool Pools[OL_ALLOC_TYPE_LAST];
  MemoryPool Staging;
};

} // namespace offload

#endif
