//===- L0Memory.h - A device's USM pools ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0MEMORY_H
#define OFFLOAD_L0MEMORY_H

#include "DeviceMemory.h"
#include "IpcExchange.h"
#include "L0DeviceCore.h"

namespace offload {

/// Feeds one device's pools from the driver, and keeps its device memory
/// resident wherever kernels may use it. Thread-safe.
class L0Memory final : public DeviceMemoryTy, public MemorySharerTy {
public:
  L0Memory(L0DeviceCore &Device, MemoryManager &Manager);

  Expected<MemoryPool &> getPool(ol_alloc_type_t Kind) override;
  MemoryPool &getStagingPool() override { return Staging; }
  size_t getStagingLimit() const override;
  size_t getFillPatternLimit() const override;
  Expected<std::shared_ptr<void>> pin(void *Ptr, size_t Size) override {
    return Context.Pins.pin(Ptr, Size);
  }

  Error import(void *Ptr, bool Owned);
  Expected<std::shared_ptr<const SharedBlock>> share(const void *Ptr) override;
  Expected<std::shared_ptr<void>> open(const SharedBlock &Theirs) override;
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

  L0DeviceCore &Device;
  L0Context &Context;

  BlockingMutex Mutex;
  /// The device memory, by its start.
  std::map<const void *, Holding *> Blocks GUARDED_BY(Mutex);
  SmallVector<ze_device_handle_t, 2> Peers GUARDED_BY(Mutex);

  MemoryPool Pools[OL_ALLOC_TYPE_LAST];
  MemoryPool Staging;
};

} // namespace offload

#endif
