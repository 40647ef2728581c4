//===- MemoryManager.cpp - Allocating and freeing -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryManager.h"

#include "DeviceMemory.h"
#include "support/SystemMemory.h"

namespace offload {

ManagedPool::ManagedPool(GenericDeviceTy &Device, MemoryManager &Manager,
                         ol_alloc_type_t Kind, PoolOptions Options,
                         SourceFn Source)
    : MemoryPool(Manager.getMap(), &Device, Kind, Options, std::move(Source)),
      Manager(Manager) {
  if (Options.FreeWaitsForKernels)
    Manager.KernelDevices |= Device.getMask();
  ScopedLock Lock(Manager.PoolsMutex);
  Manager.Pools.push_back(this);
}

ManagedPool::~ManagedPool() {
  ScopedLock Lock(Manager.PoolsMutex);
  std::erase(Manager.Pools, this);
}

//===-- Allocating --------------------------------------------------------===//

Expected<void *> MemoryManager::allocate(GenericDeviceTy &Device,
                                         ol_alloc_type_t Kind, size_t Size,
                                         size_t Alignment) {
  assert(Size > 0 && "a size of 0 would mark the chunk as free");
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
  return StagingBuffer(*Chunk, [](MemoryChunk Used) {
    MemoryPool &Home = *Used.Block->Pool;
    Home.giveBack(Used);
    if (Home.getSurplusBytes())
      Home.Device->getMemory().getManager().MayHaveSurplus = true;
  });
}

/// Serves a request for which \p Pool had no chunk at hand.
Expected<MemoryChunk> MemoryManager::take(MemoryPool &Pool, size_t Size,
                                          size_t Alignment, bool MayWait) {
  Retired.fence();
  reclaim();
  if (std::optional<MemoryChunk> Chunk = Pool.takeCached(Size, Alignment))
    return *Chunk;
  // A system that overcommits never refuses; it kills the process once the
  // queued commands touch the pages. So this limit counts as its refusal.
  if (MayWait && Retired.getFencedBytes() + Pool.getSurplusBytes() >
                     getTotalSystemMemory() / 2) {
    awaitRetired(Pool.Device, &Fence::waitUnlessHostHolds);
    releaseIdle(Pool.Device);
  }

  Expected<MemoryChunk> Chunk = Pool.take(Size, Alignment);
  if (!Chunk) {
    Failure Why = Failure::take(Chunk.takeError());
    if (Why.Code != OL_ERRC_OUT_OF_RESOURCES)
      return Why.toError();
    Chunk = takeAfterRefusal(Pool, Size, Alignment, MayWait);
  }
  if (Pool.getSurplusBytes())
    releaseSurplus();
  if (Pool.getTotalBytes() > MemoryPool::MinKeptBytes)
    Decay.start();
  return Chunk;
}

static bool exceedsAllMemory(const MemoryPool &Pool, size_t Size) {
  const InfoTreeNode *Total =
      Pool.Device->getInfo().find(OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
  return Size > std::get<uint64_t>(Total->Value) &&
         (Pool.Kind == OL_ALLOC_TYPE_DEVICE || Size > getTotalSystemMemory());
}

/// Waits for ever more of the retired memory, until the request fits: first the
/// device's own, then that of other devices, and last what is queued behind a
/// host function or a user event, since the caller may be the cause of those.
Expected<MemoryChunk> MemoryManager::takeAfterRefusal(MemoryPool &Pool,
                                                      size_t Size,
                                                      size_t Alignment,
                                                      bool MayWait) {
  // All pools give up their idle memory, since different kinds, and even
  // different devices, can share physical memory.
  auto Retry = [&] {
    releaseIdle(nullptr);
    return Pool.take(Size, Alignment);
  };
  if (!MayWait)
    return Retry();
  for (const GenericDeviceTy *Device :
       std::array<GenericDeviceTy *, 2>{Pool.Device, nullptr}) {
    awaitRetired(Device, &Fence::waitUnlessHostHolds);
    Expected<MemoryChunk> Chunk = Retry();
    if (Chunk || !Retired.getFencedBytes() || exceedsAllMemory(Pool, Size))
      return Chunk;
    llvm::consumeError(Chunk.takeError());
  }
  awaitRetired(Pool.Device, &Fence::wait);
  return Retry();
}

//===-- Freeing -----------------------------------------------------------===//

/// Returns the devices whose commands can reach \p Block.
static DeviceMask findUsers(const MemoryBlock &Block) {
  // Any host function can reach host and managed memory, and the application
  // may have made its own allocations resident anywhere.
  return Block.Kind == OL_ALLOC_TYPE_DEVICE &&
                 Block.Origin == MemoryOrigin::Pool
             ? Block.Device->getMemoryUsers()
             : AllDevices;
}

[[gnu::flatten]] Error MemoryManager::free(void *Ptr) {
  Expected<MemoryChunk> Chunk = Map.claim(Ptr);
  if (!Chunk)
    return Chunk.takeError();
  DeviceMask Users = findUsers(*Chunk->Block);
  if (!MemoryPool::isSmall(*Chunk))
    freeLarge(*Chunk, Users);
  else if (Tracker.mayBeBusy(Users))
    Retired.add(*Chunk, Users);
  else
    Chunk->Block->Pool->giveBack(*Chunk);
  return Error::success();
}

[[gnu::noinline]] void MemoryManager::freeLarge(MemoryChunk Chunk,
                                                DeviceMask Users) {
  MemoryPool &Pool = *Chunk.Block->Pool;
  if (Chunk.Block->Origin == MemoryOrigin::Borrowed) {
    // Its owner may free it next, and the driver hand the address out again.
    Pool.remove(*Chunk.Block);
  } else if (Tracker.mayBeBusy(Users)) {
    Retired.add(Chunk, Users);
    Retired.fence();
    reclaim();
  } else {
    Pool.giveBack(Chunk);
    if (Pool.getSurplusBytes())
      releaseSurplus();
  }
}

void MemoryManager::reclaimSlowly() {
  Retired.releasePassed([&](MemoryChunk Chunk) {
    MemoryPool &Pool = *Chunk.Block->Pool;
    Pool.giveBack(Chunk);
    if (Pool.getSurplusBytes())
      MayHaveSurplus = true;
  });
  if (MayHaveSurplus)
    releaseSurplus();
}

/// Calls \p Wait on the fences that hold back freed memory of \p Device, or of
/// all devices, and returns what has passed to its pools.
void MemoryManager::awaitRetired(const GenericDeviceTy *Device,
                                 void (Fence::*Wait)() const) {
  Tracker.sweep();
  Retired.fence();
  for (const Fence &LastUse : Retired.findFences([&](const MemoryBlock &Block) {
         return !Device || Block.Device == Device;
       }))
    (LastUse.*Wait)();
  reclaim();
}

//===-- Giving memory back to the drivers ---------------------------------===//

/// Frees the pools' surplus, but for blocks whose free would wait for a kernel.
/// A backlog may start a kernel during the free, so only a thread that runs
/// \p InBackground frees beside one.
void MemoryManager::releaseSurplus(bool InBackground) {
  MayHaveSurplus = false;
  // The blocks are freed on return, when no mutex is held.
  MemoryPool::Surplus Blocks;
  // Returns whether any surplus is left.
  auto Collect = [&](bool KernelsMayRun) {
    bool IsLeft = false;
    ScopedLock Lock(PoolsMutex);
    for (MemoryPool *Pool : Pools) {
      if (!Pool->getSurplusBytes())
        continue;
      if (KernelsMayRun && Pool->Options.FreeWaitsForKernels)
        IsLeft = true;
      else
        Pool->takeSurplus(Blocks);
    }
    return IsLeft;
  };
  if (!Collect(/*KernelsMayRun=*/true))
    return;
  Fence Work = Tracker.takeFence(KernelDevices);
  if (InBackground ? Work.areDevicesIdle() : Work.isPast())
    Collect(/*KernelsMayRun=*/false);
  else
    MayHaveSurplus = true;
}

/// Frees all idle blocks of \p Device, or of all devices, even if that waits.
void MemoryManager::releaseIdle(const GenericDeviceTy *Device) {
  MemoryPool::Surplus Blocks;
  // A running tick has idle blocks in hand that the pools do not show.
  std::unique_lock NoTick = Ticker::excludeTicks();
  ScopedLock Lock(PoolsMutex);
  for (MemoryPool *Pool : Pools)
    if (!Device || Device == Pool->Device)
      Pool->takeIdle(Blocks);
}

void MemoryManager::trim(const GenericDeviceTy *Device) {
  awaitRetired(Device, &Fence::wait);
  releaseIdle(Device);
}

void MemoryManager::tick() {
  // Polling a fence calls the driver, which a little memory is not worth.
  if (Retired.getFencedBytes() + Retired.countUnfencedBytes() >
      MemoryPool::MinKeptBytes) {
    Retired.fence();
    reclaim();
  }
  bool HasSurplus = false;
  {
    ScopedLock Lock(PoolsMutex);
    for (MemoryPool *Pool : Pools) {
      Pool->tick();
      HasSurplus |= Pool->getSurplusBytes() != 0;
    }
  }
  if (HasSurplus)
    releaseSurplus(/*InBackground=*/true);
}

} // namespace offload
