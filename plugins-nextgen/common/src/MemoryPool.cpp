//===- MemoryPool.cpp - Reuse of driver allocations -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryPool.h"

#include "GenericDevice.h"
#include "MemoryManager.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

/// A cache line, so that neighbours do not slow each other down.
static constexpr size_t MinChunkSize = 64;
/// Drivers hand out device memory in pages of this size anyway.
static constexpr size_t MinSplitBlockSize = size_t(64) << 10;

MemoryPool::MemoryPool(GenericDeviceTy &Device, ol_alloc_type_t Kind,
                       PoolOptions Options, SourceFn Source)
    : Device(Device), Manager(Device.getMemory()), Kind(Kind), Options(Options),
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

std::vector<MemoryChunk> &MemoryPool::getFreeList(size_t ChunkSize) {
  return FreeLists[Log2_64(ChunkSize)];
}

std::optional<MemoryChunk> MemoryPool::takeCached(size_t Size,
                                                  size_t Alignment) {
  size_t ChunkSize = getChunkSize(Size, Alignment);
  if (!ChunkSize)
    return std::nullopt;
  std::lock_guard Lock(Mutex);
  std::vector<MemoryChunk> &Free = getFreeList(ChunkSize);
  if (Free.empty())
    return std::nullopt;
  MemoryChunk Chunk = Free.back();
  Free.pop_back();
  ++static_cast<Block *>(Chunk.Block)->ChunksInUse;
  return Chunk;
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
      std::move(*Storage), Pooled, 1);
  MemoryChunk First{New.get(), 0};

  std::lock_guard Lock(Mutex);
  Manager.getMap().add(*New);
  Blocks[First.Block] = std::move(New);
  if (Pooled)
    PooledBytes += First.Block->getSize();
  for (size_t I = Chunks - 1; I > 0; --I)
    getFreeList(ChunkSize).push_back({First.Block, I});
  return First;
}

std::unique_ptr<MemoryPool::Block> MemoryPool::removeBlock(MemoryBlock &Which) {
  Manager.getMap().remove(Which);
  std::unique_ptr<Block> Removed = std::move(Blocks[&Which]);
  Blocks.erase(&Which);
  if (Removed->Pooled)
    PooledBytes -= Which.getSize();
  return Removed;
}

void MemoryPool::giveBack(MemoryChunk Chunk) {
  std::unique_ptr<Block> Removed;
  std::lock_guard Lock(Mutex);
  auto &Owner = static_cast<Block &>(*Chunk.Block);
  --Owner.ChunksInUse;
  if (Owner.Pooled)
    getFreeList(Owner.ChunkSize).push_back(Chunk);
  else
    Removed = removeBlock(Owner);
}

void MemoryPool::trim() {
  std::vector<std::unique_ptr<Block>> Removed;
  std::lock_guard Lock(Mutex);
  for (std::vector<MemoryChunk> &Free : FreeLists)
    std::erase_if(Free, [&](MemoryChunk Chunk) {
      if (static_cast<Block *>(Chunk.Block)->ChunksInUse)
        return false;
      if (Chunk.Index == 0)
        Removed.push_back(removeBlock(*Chunk.Block));
      return true;
    });
}

} // namespace offload
