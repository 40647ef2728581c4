//===- MemoryManager.cpp - Allocating and freeing -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryManager.h"

#include "GenericDevice.h"

namespace offload {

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
  Expected<MemoryChunk> Chunk = Pool.take(Size, Alignment);
  if (Chunk)
    return Chunk;
  Failure Why = Failure::take(Chunk.takeError());
  if (Why.Code != OL_ERRC_OUT_OF_RESOURCES)
    return Why.toError();

  Fence Last;
  if (std::lock_guard Lock(PendingMutex); !Pending.empty())
    Last = Pending.back().LastUse;
  Last.wait();
  reclaim();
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
    AnyPending = true;
  }
  reclaim();
  return Error::success();
}

void MemoryManager::reclaimPending() {
  // A later fence includes what is left of an earlier one, so they pass in
  // order. They are dropped unlocked, as that can free a queue.
  SmallVector<PendingFree, 4> Ready;
  {
    std::lock_guard Lock(PendingMutex);
    while (!Pending.empty() && Pending.front().LastUse.isPast()) {
      Ready.push_back(std::move(Pending.front()));
      Pending.pop_front();
    }
    AnyPending = !Pending.empty();
  }
  for (PendingFree &Freed : Ready)
    Freed.Chunk.Block->Pool->giveBack(Freed.Chunk);
}

} // namespace offload
