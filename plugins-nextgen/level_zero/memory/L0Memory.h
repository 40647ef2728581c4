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
  Expected<MemoryLease> pin(void *Ptr, size_t Size) override {
    return Context.Pins.pin(Ptr, Size);
  }

  /// Adds an allocation of the application. If \p Owned, olMemFree frees it.
  Error import(void *Ptr, bool Owned);
  Expected<std::shared_ptr<const SharedBlock>> share(const void *Ptr) override;
  Expected<MemoryLease> open(const SharedBlock &Theirs) override;
  /// Makes all present and future device memory resident on \p Peer too.
  Error addPeer(ze_device_handle_t Peer);

private:
  struct DriverBlock;

  ManagedPool makePool(ol_alloc_type_t Kind);
  Expected<MemoryLease> allocate(ol_alloc_type_t Kind, size_t Size);
  /// Makes \p Block usable by kernels, and returns a lease of it.
  Expected<MemoryLease> admit(ol_alloc_type_t Kind,
                              const std::shared_ptr<DriverBlock> &Block);
  Error makeResident(const DriverBlock &Block, ze_device_handle_t On);

  L0DeviceCore &Device;
  L0Context &Context;

  BlockingMutex Mutex;
  /// The blocks of device memory, by their first address.
  std::map<const void *, DriverBlock *> Blocks GUARDED_BY(Mutex);
  SmallVector<ze_device_handle_t, 2> Peers GUARDED_BY(Mutex);

  ManagedPool Pools[OL_ALLOC_TYPE_LAST];
  ManagedPool Staging;
};

} // namespace offload

#endif
