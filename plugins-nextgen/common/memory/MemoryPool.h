//===- MemoryPool.h - Reuse of driver allocations ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_MEMORYPOOL_H
#define OFFLOAD_MEMORYPOOL_H

#include "AllocationMap.h"

#include "llvm/ADT/DenseMap.h"

#include <array>
#include <functional>
#include <mutex>

namespace offload {

class MemoryManager;

struct PoolOptions {
  /// Larger requests get a block of their own.
  size_t MaxChunkSize = size_t(1) << 20;
  size_t ChunksPerBlock = 4;
  /// The most that the pooled blocks may add up to.
  size_t Capacity = size_t(256) << 20;
  /// The most that the freed larger blocks, which are kept for reuse, may add
  /// up to.
  size_t LargeCapacity = 0;
  /// If false, a pooled block serves one user at a time.
  bool SplitBlocks = true;
};

/// One kind of memory on one device. Thread-safe. It knows nothing of queues: a
/// chunk comes back only when no work uses it.
class MemoryPool {
public:
  /// Every block is aligned to this.
  static constexpr size_t BlockAlignment = 4096;
  /// Gets a block from the driver. Letting go of the result gives it back.
  using SourceFn = std::function<Expected<std::shared_ptr<void>>(size_t Size)>;

  MemoryPool(GenericDeviceTy &Device, MemoryManager &Manager,
             ol_alloc_type_t Kind, PoolOptions Options, SourceFn Source);
  /// Frees all blocks, in use or not.
  ~MemoryPool();

  GenericDeviceTy &getDevice() const { return Device; }

  /// A chunk that needs no call to the driver, if there is one.
  std::optional<MemoryChunk> takeCached(size_t Size, size_t Alignment);
  Expected<MemoryChunk> take(size_t Size, size_t Alignment);
  /// Makes \p Storage an allocation that is in use, and is never used again.
  Error adopt(std::shared_ptr<void> Storage, size_t Size, MemoryOrigin Origin);
  /// May call the driver, which may wait for kernels.
  void giveBack(MemoryChunk Chunk) {
    isPooled(Chunk) ? keepPooled(Chunk) : giveBackLarge(Chunk);
  }
  /// As giveBack(), if that needs no call to the driver.
  bool tryKeep(MemoryChunk Chunk);
  /// Whether it is of one of the power-of-two sizes, which are always kept.
  static bool isPooled(MemoryChunk Chunk) {
    return static_cast<Block *>(Chunk.Block)->Pooled;
  }
  /// Returns the unused blocks to the driver.
  void trim();

private:
  struct Block : MemoryBlock {
    std::shared_ptr<void> Storage;
    bool Pooled;
  };
  /// By the logarithm of the chunks' size.
  using FreeLists = std::array<std::vector<MemoryChunk>, 42>;
  using FreeShard = Sharded<std::unique_ptr<FreeLists>>::Shard;
  struct IdleBlock {
    MemoryBlock *Which;
    uint64_t Since;
  };

  /// 0 if the request is not pooled.
  size_t getChunkSize(size_t Size, size_t Alignment) const;
  static std::optional<MemoryChunk> takeFrom(FreeShard &Shard,
                                             size_t ChunkSize);
  std::optional<MemoryChunk> takeFromAny(size_t ChunkSize);
  void keepPooled(MemoryChunk Chunk);
  std::optional<MemoryChunk> takeLarge(size_t Size, size_t Alignment);
  void giveBackLarge(MemoryChunk Chunk);
  bool isWorthKeeping(const MemoryBlock &Large) const;
  /// Frees large blocks, longest idle first, until \p Bytes at most are left.
  void shrinkLarge(size_t Bytes);
  Expected<MemoryChunk> addBlock(size_t ChunkSize, size_t Chunks,
                                 size_t Alignment, bool Pooled);
  void freeBlock(MemoryBlock &Which);

  GenericDeviceTy &Device;
  MemoryManager &Manager;
  const ol_alloc_type_t Kind;
  const PoolOptions Options;
  const SourceFn Source;

  std::mutex Mutex;
  llvm::DenseMap<MemoryBlock *, std::unique_ptr<Block>> Blocks;
  std::atomic<size_t> PooledBytes = 0;
  /// A shard gets its lists when a thread first uses it.
  Sharded<std::unique_ptr<FreeLists>> Free;

  SpinLock LargeLock;
  /// Smallest first.
  std::vector<IdleBlock> Large;
  size_t LargeBytes = 0;
  uint64_t LargeClock = 0;
};

} // namespace offload

#endif
