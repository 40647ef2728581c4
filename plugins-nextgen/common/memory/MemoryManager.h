//===- MemoryManager.h - Allocating and freeing -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_MEMORYMANAGER_H
#define OFFLOAD_MEMORYMANAGER_H

#include "MemoryPool.h"
#include "Resource.h"
#include "RetiredMemory.h"
#include "Ticker.h"
#include "WorkTracker.h"

namespace offload {

/// Hands out memory from the pools of all devices, and decides when freed
/// memory returns to its pool, and a pool's surplus to the driver. The runtime
/// has one manager. Thread-safe.
class MemoryManager {
public:
  explicit MemoryManager(WorkTracker &Tracker) : Tracker(Tracker) {}

  AllocationMap &getMap() { return Map; }
  WorkTracker &getTracker() { return Tracker; }

  /// Waits for queues only if memory has run out.
  Expected<void *> allocate(GenericDeviceTy &Device, ol_alloc_type_t Kind,
                            size_t Size, size_t Alignment = 0);
  /// Never waits for a queue, since that queue may be waiting for the caller.
  Expected<StagingBuffer> allocateStaging(GenericDeviceTy &Device, size_t Size);
  /// Never waits for a queue. Commands that are queued may still use the
  /// memory.
  Error free(void *Ptr);

  /// Returns retired memory to its pools, and their surplus to the drivers, as
  /// far as that needs no wait.
  void reclaim() {
    if (Retired.getFencedBytes() || MayHaveSurplus)
      reclaimSlowly();
  }
  /// Call this after a wait, when queues and memory are likely to be unused.
  void tidy() {
    Tracker.sweep();
    reclaim();
  }
  /// Gives the idle memory of \p Device, or of all devices, back to the
  /// drivers. It first waits for the commands that hold their freed memory
  /// back.
  void trim(const GenericDeviceTy *Device = nullptr);
  /// Ends the background thread. Call this before any device is destroyed.
  void stopDecay() { Decay.stop(); }

private:
  friend class ManagedPool;

  Expected<MemoryChunk> take(MemoryPool &Pool, size_t Size, size_t Alignment,
                             bool MayWait);
  Expected<MemoryChunk> takeAfterRefusal(MemoryPool &Pool, size_t Size,
                                         size_t Alignment, bool MayWait);
  void freeLarge(MemoryChunk Chunk, DeviceMask Users);
  void reclaimSlowly();
  void awaitRetired(const GenericDeviceTy *Device, void (Fence::*Wait)() const);
  void releaseSurplus(bool InBackground = false);
  void releaseIdle(const GenericDeviceTy *Device);
  void tick();

  AllocationMap Map;
  WorkTracker &Tracker;
  RetiredMemory<WorkTracker> Retired{Tracker};

  /// No driver or queue is called under this mutex.
  BlockingMutex PoolsMutex;
  std::vector<MemoryPool *> Pools GUARDED_BY(PoolsMutex);
  /// The devices for whose running kernels a driver's free may wait.
  std::atomic<DeviceMask> KernelDevices = 0;
  std::atomic<bool> MayHaveSurplus = false;
  Ticker Decay{[this] { tick(); }};
};

/// A pool that a manager ages and trims for as long as the pool lives.
class ManagedPool : public MemoryPool {
public:
  ManagedPool(GenericDeviceTy &Device, MemoryManager &Manager,
              ol_alloc_type_t Kind, PoolOptions Options, SourceFn Source);
  ~ManagedPool();

private:
  MemoryManager &Manager;
};

} // namespace offload

#endif
