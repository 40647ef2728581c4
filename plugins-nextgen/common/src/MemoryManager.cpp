//===- MemoryManager.cpp - Allocating and freeing -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryManager.h"

#include "GenericDevice.h"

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

void MemoryManager::trimPools() {
  // All of them: kinds, and even devices, can share the physical memory.
  std::lock_guard Lock(PoolsMutex);
  for (MemoryPool *Pool : Pools)
    Pool->trim();
}

Expected<MemoryChunk> MemoryManager::take(MemoryPool &Pool, size_t Size,
                                          size_t Alignment) {
  if (std::optional<MemoryChunk> Chunk = Pool.takeCached(Size, Alignment))
    return *Chunk;
  reclaim();
  if (HeldBytes > MaxHeldBytes)
    flush();
  Expected<MemoryChunk> Chunk = Pool.take(Size, Alignment);
  if (Chunk)
    return Chunk;
  Failure Why = Failure::take(Chunk.takeError());
  if (Why.Code != OL_ERRC_OUT_OF_RESOURCES)
    return Why.toError();

  Tracker.sweep();
  flush();
  trimPools();
  return Pool.take(Size, Alignment);
}

Expected<void *> MemoryManager::allocate(GenericDeviceTy &Device,
                                         ol_alloc_type_t Kind, size_t Size,
                                         size_t Alignment) {
  Expected<MemoryPool &> Pool = Device.getPool(Kind);
  if (!Pool)
    return Pool.takeError();
  Expected<MemoryChunk> Chunk = take(*Pool, Size, Alignment);
  if (!Chunk)
    return addContext("cannot allocate " + Twine(Size) + " bytes on '" +
                          Device.getName() + "'",
                      Chunk.takeError());
  Chunk->Block->Sizes[Chunk->Index] = Size;
  return Chunk->getAddress();
}

Expected<std::shared_ptr<char>>
MemoryManager::allocateStaging(GenericDeviceTy &Device, size_t Size) {
  MemoryPool &Pool = Device.getStagingPool();
  Expected<MemoryChunk> Chunk = take(Pool, Size, 0);
  if (!Chunk)
    return addContext("cannot allocate a staging buffer", Chunk.takeError());
  return std::shared_ptr<char>(
      Chunk->getAddress(),
      [&Pool, Taken = *Chunk](char *) { Pool.giveBack(Taken); });
}

Error MemoryManager::free(void *Ptr) {
  Expected<MemoryChunk> Chunk = Map.claim(Ptr);
  if (!Chunk)
    return Chunk.takeError();
  Fence LastUse = Tracker.takeFence();
  if (LastUse.isEmpty()) {
    Chunk->Block->Pool->giveBack(*Chunk);
  } else {
    std::lock_guard Lock(PendingMutex);
    Pending.push_back({*Chunk, std::move(LastUse)});
    HeldBytes += Chunk->Block->ChunkSize;
  }
  reclaim();
  return Error::success();
}

void MemoryManager::flush() {
  Fence Last;
  if (std::lock_guard Lock(PendingMutex); !Pending.empty())
    Last = Pending.back().LastUse;
  Last.wait();
  reclaimHeld(/*Force=*/true);
}

void MemoryManager::reclaimHeld(bool Force) {
  // Fences are dropped unlocked, as that can free a queue.
  SmallVector<Fence, 4> Passed;
  SmallVector<MemoryChunk> Ready;
  std::unique_lock Lock(PendingMutex);
  // A later fence includes what is left of an earlier one, so they pass in
  // order.
  for (; !Pending.empty() && Pending.front().LastUse.isPast();
       Pending.pop_front()) {
    auto &[Chunk, LastUse] = Pending.front();
    Passed.push_back(std::move(LastUse));
    if (MemoryPool::isPooled(Chunk))
      Ready.push_back(Chunk);
    else
      Parked.push_back(Chunk);
  }
  bool AnyParked = !Parked.empty();
  Lock.unlock();

  if (AnyParked && (Force || Tracker.takeFence().isPast())) {
    std::lock_guard Again(PendingMutex);
    llvm::append_range(Ready, std::exchange(Parked, {}));
  }
  for (MemoryChunk Chunk : Ready) {
    HeldBytes -= Chunk.Block->ChunkSize;
    Chunk.Block->Pool->giveBack(Chunk);
  }
}

} // namespace offload
