//===- MemoryPool.cpp - Reuse of driver allocations -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryPool.h"

#include "Counts.h"
#include "GenericDevice.h"
#include "MemoryManager.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

/// A cache line, so that neighbours do not slow each other down.
static constexpr size_t MinChunkSize = 64;
/// Drivers hand out device memory in pages of this size anyway.
static constexpr size_t MinSplitBlockSize = size_t(64) << 10;

MemoryPool::MemoryPool(GenericDeviceTy &Device, MemoryManager &Manager,
                       ol_alloc_type_t Kind, PoolOptions Options,
                       SourceFn Source)
    : Device(Device), Manager(Manager), Kind(Kind), Options(Options),
      Source(std::move(Source)) {
  Manager.addPool(*this);
}

MemoryPool::~MemoryPool() {
  Manager.removePool(*this);
  for (auto &Entry : Blocks)
    Manager.getMap().remove(*Entry.first);
}

size_t MemoryPool::getChunkSize(size_t Size, size_t Alignment) const {
  if (Size > Options.MaxChunkSize || Alignment > BlockAlignment)
    return 0;
  // A chunk is aligned to its size, up to its block's alignment.
  return PowerOf2Ceil(std::max(
      {Size, Alignment, Options.SplitBlocks ? MinChunkSize : BlockAlignment}));
}

[[gnu::always_inline]] inline std::optional<MemoryChunk>
MemoryPool::takeFrom(FreeShard &Shard, size_t ChunkSize) {
  ScopedLock Lock(Shard);
  if (!Shard.Value)
    return std::nullopt;
  std::vector<MemoryChunk> &List = (*Shard.Value)[countr_zero(ChunkSize)];
  if (List.empty())
    return std::nullopt;
  MemoryChunk Chunk = List.back();
  List.pop_back();
  return Chunk;
}

[[gnu::noinline]] std::optional<MemoryChunk>
MemoryPool::takeFromAny(size_t ChunkSize) {
  for (FreeShard &Shard : Free)
    if (std::optional<MemoryChunk> Chunk = takeFrom(Shard, ChunkSize))
      return Chunk;
  return std::nullopt;
}

[[gnu::always_inline]] std::optional<MemoryChunk>
MemoryPool::takeCached(size_t Size, size_t Alignment) {
  size_t ChunkSize = getChunkSize(Size, Alignment);
  if (!ChunkSize)
    return takeLarge(Size, Alignment);
  if (std::optional<MemoryChunk> Chunk = takeFrom(Free.own(), ChunkSize))
    return Chunk;
  return takeFromAny(ChunkSize);
}

[[gnu::noinline]] std::optional<MemoryChunk>
MemoryPool::takeLarge(size_t Size, size_t Alignment) {
  std::lock_guard Lock(LargeLock);
  auto It = partition_point(
      Large, [&](IdleBlock Idle) { return Idle.Which->ChunkSize < Size; });
  // A quarter may go to waste.
  for (; It != Large.end() && It->Which->ChunkSize - Size <= Size / 4; ++It)
    if (MemoryBlock *Found = It->Which;
        !Alignment || uintptr_t(Found->Base) % Alignment == 0) {
      LargeBytes -= Found->ChunkSize;
      Large.erase(It);
      return MemoryChunk{Found, 0};
    }
  return std::nullopt;
}

Expected<MemoryChunk> MemoryPool::take(size_t Size, size_t Alignment) {
  if (std::optional<MemoryChunk> Chunk = takeCached(Size, Alignment))
    return *Chunk;

  if (size_t ChunkSize = getChunkSize(Size, Alignment)) {
    size_t Chunks =
        Options.SplitBlocks
            ? std::max(Options.ChunksPerBlock, MinSplitBlockSize / ChunkSize)
            : 1;
    size_t Bytes = SaturatingMultiply(Chunks, ChunkSize);
    if (SaturatingAdd(PooledBytes.load(), Bytes) <= Options.Capacity) {
      // There may be room for the request where a whole block has none.
      if (std::optional<MemoryChunk> Chunk = expectedToOptional(
              addBlock(ChunkSize, Chunks, Alignment, /*Pooled=*/true)))
        return *Chunk;
    }
  }
  return addBlock(Size, 1, Alignment, /*Pooled=*/false);
}

Expected<MemoryChunk> MemoryPool::addBlock(size_t ChunkSize, size_t Chunks,
                                           size_t Alignment, bool Pooled) {
  ++OwnCounts.DriverAllocations;
  // Drivers may refuse larger alignments, so those are made here.
  Alignment = std::max(Alignment, BlockAlignment);
  Expected<std::shared_ptr<void>> Storage =
      Source(SaturatingAdd(ChunkSize * Chunks, Alignment - BlockAlignment));
  if (!Storage)
    return Storage.takeError();
  auto *Base =
      reinterpret_cast<char *>(alignTo(uintptr_t(Storage->get()), Alignment));
  auto New = std::make_unique<Block>(
      MemoryBlock{&Device, Kind, this, Base, ChunkSize,
                  std::vector<std::atomic<size_t>>(Chunks)},
      std::move(*Storage), Pooled);
  MemoryChunk First{New.get(), 0};

  std::lock_guard Lock(Mutex);
  Manager.getMap().add(*New);
  Blocks[First.Block] = std::move(New);
  if (Pooled)
    PooledBytes += First.Block->getSize();
  for (size_t I = Chunks - 1; I > 0; --I)
    tryKeep({First.Block, I});
  return First;
}

Error MemoryPool::adopt(std::shared_ptr<void> Storage, size_t Size,
                        MemoryOrigin Origin) {
  auto *Base = static_cast<char *>(Storage.get());
  auto New = std::make_unique<Block>(
      MemoryBlock{&Device, Kind, this, Base, Size,
                  std::vector<std::atomic<size_t>>(1), Origin},
      std::move(Storage), /*Pooled=*/false);
  New->Sizes[0] = Size;
  std::lock_guard Lock(Mutex);
  if (Error Err = Manager.getMap().addForeign(*New))
    return Err;
  Blocks.try_emplace(New.get(), std::move(New));
  return Error::success();
}

void MemoryPool::freeBlock(MemoryBlock &Which) {
  // Dropped last, without the mutex: freeing can block.
  std::unique_ptr<Block> Removed;
  std::lock_guard Lock(Mutex);
  Manager.getMap().remove(Which);
  Removed = std::move(Blocks[&Which]);
  Blocks.erase(&Which);
  if (Removed->Pooled)
    PooledBytes -= Which.getSize();
}

bool MemoryPool::isWorthKeeping(const MemoryBlock &Which) const {
  return Which.Origin == MemoryOrigin::Pool &&
         Which.ChunkSize > Options.MaxChunkSize &&
         Which.ChunkSize <= Options.LargeCapacity;
}

void MemoryPool::keepPooled(MemoryChunk Chunk) {
  FreeShard &Shard = Free.own();
  ScopedLock Lock(Shard);
  if (!Shard.Value) [[unlikely]]
    Shard.Value = std::make_unique<FreeLists>();
  (*Shard.Value)[countr_zero(Chunk.Block->ChunkSize)].push_back(Chunk);
}

bool MemoryPool::tryKeep(MemoryChunk Chunk) {
  if (isPooled(Chunk)) {
    keepPooled(Chunk);
    return true;
  }
  size_t Size = Chunk.Block->ChunkSize;
  std::lock_guard Lock(LargeLock);
  if (!isWorthKeeping(*Chunk.Block) ||
      LargeBytes + Size > Options.LargeCapacity)
    return false;
  Large.insert(
      partition_point(
          Large, [&](IdleBlock Idle) { return Idle.Which->ChunkSize < Size; }),
      {Chunk.Block, ++LargeClock});
  LargeBytes += Size;
  return true;
}

[[gnu::noinline]] void MemoryPool::giveBackLarge(MemoryChunk Chunk) {
  while (!tryKeep(Chunk)) {
    if (!isWorthKeeping(*Chunk.Block))
      return freeBlock(*Chunk.Block);
    shrinkLarge(Options.LargeCapacity - Chunk.Block->ChunkSize);
  }
}

void MemoryPool::shrinkLarge(size_t Bytes) {
  for (std::unique_lock Lock(LargeLock); LargeBytes > Bytes; Lock.lock()) {
    auto Oldest = min_element(
        Large, [](IdleBlock A, IdleBlock B) { return A.Since < B.Since; });
    MemoryBlock &Which = *Oldest->Which;
    LargeBytes -= Which.ChunkSize;
    Large.erase(Oldest);
    Lock.unlock();
    freeBlock(Which);
  }
}

void MemoryPool::trim() {
  shrinkLarge(0);
  DenseMap<MemoryBlock *, SmallVector<size_t, 4>> Unused;
  for (auto &Shard : Free) {
    Shard.lock();
    std::unique_ptr<FreeLists> Lists = std::move(Shard.Value);
    Shard.unlock();
    if (Lists)
      for (const std::vector<MemoryChunk> &List : *Lists)
        for (MemoryChunk Chunk : List)
          Unused[Chunk.Block].push_back(Chunk.Index);
  }
  for (auto &[Which, Indices] : Unused)
    if (Indices.size() == Which->Sizes.size())
      freeBlock(*Which);
    else
      for (size_t Index : Indices)
        tryKeep({Which, Index});
}

} // namespace offload
