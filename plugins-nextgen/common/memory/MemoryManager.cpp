//===- MemoryManager.cpp - Allocating and freeing -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryManager.h"

#include "DeviceMemory.h"

namespace offload {

/// With more freed memory held back than this, an allocation waits for it: a
/// system that overcommits would never report that it has run out.
static constexpr size_t MaxHeldBytes = size_t(1) << 30;

void MemoryManager::addPool(MemoryPool &Pool) {
  std::lock_guard Lock(PoolsMutex);
  Pools.push_back(&Pool);
}

void MemoryManager::removePool(MemoryPool &Pool) {
  std::lock_guard Lock(PoolsMutex);
  std::erase(Pools, &Pool);
}

void MemoryManager::trim(const GenericDeviceTy *Device) {
  Tracker.sweep();
  flush();
  trimPools(Device);
}

void MemoryManager::trimPools(const GenericDeviceTy *Device) {
  std::lock_guard Lock(PoolsMutex);
  for (MemoryPool *Pool : Pools)
    if (!Device || Device == &Pool->getDevice())
      Pool->trim();
}

/// For a request that the pool had nothing at hand for.
Expected<MemoryChunk> MemoryManager::take(MemoryPool &Pool, size_t Size,
                                          size_t Alignment, bool MayWait) {
  fence();
  reclaim();
  if (MayWait && HeldBytes > MaxHeldBytes)
    flush();
  Expected<MemoryChunk> Chunk = Pool.take(Size, Alignment);
  if (Chunk)
    return Chunk;
  Failure Why = Failure::take(Chunk.takeError());
  if (Why.Code != OL_ERRC_OUT_OF_RESOURCES)
    return Why.toError();

  // All pools: kinds, and even devices, can share the physical memory.
  MayWait ? trim() : trimPools(nullptr);
  return Pool.take(Size, Alignment);
}

Expected<void *> MemoryManager::allocate(GenericDeviceTy &Device,
                                         ol_alloc_type_t Kind, size_t Size,
                                         size_t Alignment) {
  if (Error Err = Device.checkAlive())
    return Err;
  Expected<MemoryPool &> Pool = Device.getMemory().getPool(Kind);
  if (!Pool)
    return Pool.takeError();
  std::optional<MemoryChunk> Chunk = Pool->takeCached(Size, Alignment);
  if (!Chunk)
    if (Error Err =
            take(*Pool, Size, Alignment, /*MayWait=*/true).moveInto(Chunk))
      return addContext("cannot allocate " + Twine(Size) + " bytes on '" +
                            Device.getName() + "'",
                        std::move(Err));
  Chunk->Block->Sizes[Chunk->Index].store(Size, std::memory_order_release);
  return Chunk->getAddress();
}

Expected<StagingBuffer> MemoryManager::allocateStaging(GenericDeviceTy &Device,
                                                       size_t Size) {
  MemoryPool &Pool = Device.getMemory().getStagingPool();
  std::optional<MemoryChunk> Chunk = Pool.takeCached(Size, 0);
  if (!Chunk)
    if (Error Err = take(Pool, Size, 0, /*MayWait=*/false).moveInto(Chunk))
      return addContext("cannot allocate a staging buffer", std::move(Err));
  return StagingBuffer(
      *Chunk, [](MemoryChunk Used) { Used.Block->Pool->giveBack(Used); });
}

[[gnu::flatten]] Error MemoryManager::free(void *Ptr) {
  Expected<MemoryChunk> Chunk = Map.claim(Ptr);
  if (!Chunk)
    return Chunk.takeError();
  if (!Tracker.mayBeBusy()) {
    Chunk->Block->Pool->giveBack(*Chunk);
    return Error::success();
  }
  if (MemoryPool::isPooled(*Chunk)) {
    auto &Shard = Unfenced.own();
    ScopedLock Lock(Shard);
    Shard.Value.push_back(*Chunk);
  } else if (Chunk->Block->Origin == MemoryOrigin::Borrowed) {
    // Its owner may free it next, and the driver hand the address out again.
    Chunk->Block->Pool->giveBack(*Chunk);
  } else {
    fence(*Chunk);
    reclaim();
  }
  return Error::success();
}

[[gnu::noinline]] void MemoryManager::fence(ArrayRef<MemoryChunk> Also) {
  std::unique_lock Lock(PendingMutex);
  size_t Before = Held.size();
  auto Hold = [&](MemoryChunk Chunk) {
    Held.push(Chunk);
    HeldBytes += Chunk.Block->ChunkSize;
  };
  llvm::for_each(Also, Hold);
  for (auto &Shard : Unfenced) {
    ScopedLock Own(Shard);
    llvm::for_each(Shard.Value, Hold);
    Shard.Value.clear();
  }
  if (Held.size() == Before)
    return;
  PendingFree New{Released + Held.size()};
  // Taking a fence can free a queue.
  Lock.unlock();
  New.LastUse = Tracker.takeFence();
  Lock.lock();
  Pending.push(std::move(New));
}

void MemoryManager::flush() {
  fence();
  Fence Last;
  if (std::lock_guard Lock(PendingMutex); !Pending.empty())
    Last = Pending.back().LastUse;
  Last.wait();
  reclaimHeld(/*Force=*/true);
}

void MemoryManager::reclaimHeld(bool Force) {
  // Fences are dropped unlocked, as that can free a queue.
  SmallVector<PendingFree, 4> Passed;
  std::unique_lock Lock(PendingMutex);
  // A later fence includes what is left of an earlier one, so they pass in
  // order.
  while (!Pending.empty() && Pending.front().LastUse.isPast())
    for (uint64_t End = Passed.emplace_back(Pending.pop()).End; Released < End;
         ++Released) {
      MemoryChunk Chunk = Held.pop();
      size_t Size = Chunk.Block->ChunkSize;
      if (Chunk.Block->Pool->tryKeep(Chunk))
        HeldBytes -= Size;
      else
        Parked.push_back(Chunk);
    }
  bool AnyParked = !Parked.empty();
  Lock.unlock();
  if (!AnyParked || (!Force && !Tracker.takeFence().isPast()))
    return;

  Lock.lock();
  std::vector<MemoryChunk> Ready = std::exchange(Parked, {});
  Lock.unlock();
  for (MemoryChunk Chunk : Ready) {
    HeldBytes -= Chunk.Block->ChunkSize;
    Chunk.Block->Pool->giveBack(Chunk);
  }
}

} // namespace offload
