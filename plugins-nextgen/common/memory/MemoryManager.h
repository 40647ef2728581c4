//===- MemoryManager.h - Allocating and freeing -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_MEMORYMANAGER_H
#define OFFLOAD_MEMORYMANAGER_H

#include "Fifo.h"
#include "MemoryPool.h"
#include "WorkTracker.h"

namespace offload {

/// Hands out memory from the pools of all devices, and holds freed memory back
/// until the work that was queued before the free is done. A kernel can reach
/// any allocation, so that is all such work. One per process; thread-safe.
class MemoryManager {
public:
  explicit MemoryManager(WorkTracker &Tracker) : Tracker(Tracker) {}

  AllocationMap &getMap() { return Map; }
  WorkTracker &getTracker() { return Tracker; }

  Expected<void *> allocate(GenericDeviceTy &Device, ol_alloc_type_t Kind,
                            size_t Size, size_t Alignment = 0);
  /// Never waits for a queue.
  Error free(void *Ptr);
  /// Never waits for a queue: the caller may be what that queue waits for.
  Expected<StagingBuffer> allocateStaging(GenericDeviceTy &Device, size_t Size);
  /// Returns to its pools the freed memory that no work can use any more.
  void reclaim() {
    if (HeldBytes)
      reclaimHeld(/*Force=*/false);
  }

  /// Call this after a wait: what the user let go of is likely unused by then.
  void tidy() {
    Tracker.sweep();
    reclaim();
  }

  /// Gives unused memory back to the drivers: that of \p Device, or all. Waits
  /// for the work that holds freed memory back.
  void trim(const GenericDeviceTy *Device = nullptr);

  void addPool(MemoryPool &Pool);
  void removePool(MemoryPool &Pool);

private:
  struct PendingFree {
    /// It covers this many of all the chunks that were ever in Held.
    uint64_t End;
    Fence LastUse;
  };

  Expected<MemoryChunk> take(MemoryPool &Pool, size_t Size, size_t Alignment,
                             bool MayWait);
  void trimPools(const GenericDeviceTy *Device);
  /// Puts the chunks of Unfenced, and \p Also, behind the work of this moment.
  void fence(ArrayRef<MemoryChunk> Also = {});
  void reclaimHeld(bool Force);
  /// Waits for the work that holds freed memory back, and reclaims that.
  void flush();

  AllocationMap Map;
  WorkTracker &Tracker;

  /// Small chunks that were freed while a queue was busy. A fence takes a
  /// global lock, so they wait for one until a pool runs dry.
  Sharded<std::vector<MemoryChunk>> Unfenced;
  std::mutex PendingMutex;
  Fifo<MemoryChunk> Held;
  uint64_t Released = 0; ///< How many have left Held.
  Fifo<PendingFree> Pending;
  /// Unused blocks that go back to the driver once no queue is busy.
  std::vector<MemoryChunk> Parked;
  /// In Held and Parked.
  std::atomic<size_t> HeldBytes = 0;

  std::mutex PoolsMutex;
  std::vector<MemoryPool *> Pools;
};

} // namespace offload

#endif
