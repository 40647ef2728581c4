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
  /// Larger requests get a block of their own, which goes back when freed.
  size_t MaxChunkSize = size_t(1) << 20;
  size_t ChunksPerBlock = 4;
  /// The most that the pooled blocks may add up to.
  size_t Capacity = size_t(256) << 20;
  /// If false, a pooled block serves one user at a time.
  bool SplitBlocks = true;
};

/// One kind of memory on one device, in power-of-two sizes. Thread-safe. It
/// knows nothing of queues: a chunk comes back only when no work uses it.
class MemoryPool {
public:
  /// Every block is aligned to this.
  static constexpr size_t BlockAlignment = 4096;
  /// Gets a block from the driver. Letting go of the result gives it back.
  using SourceFn = std::function<Expected<std::shared_ptr<void>>(size_t Size)>;

  MemoryPool(GenericDeviceTy &Device, ol_alloc_type_t Kind, PoolOptions Options,
             SourceFn Source);
  /// Frees all blocks, in use or not.
  ~MemoryPool();

  /// A chunk that needs no call to the driver, if there is one.
  std::optional<MemoryChunk> takeCached(size_t Size, size_t Alignment);
  Expected<MemoryChunk> take(size_t Size, size_t Alignment);
  void giveBack(MemoryChunk Chunk);
  /// If not, giving it back calls the driver, which may wait for kernels.
  static bool isPooled(MemoryChunk Chunk) {
    return static_cast<Block *>(Chunk.Block)->Pooled;
  }
  /// Returns the unused blocks to the driver.
  void trim();

private:
  struct Block : MemoryBlock {
    std::shared_ptr<void> Storage;
    bool Pooled;
    size_t ChunksInUse;
  };

  /// 0 if the request is not pooled.
  size_t getChunkSize(size_t Size, size_t Alignment) const;
  std::vector<MemoryChunk> &getFreeList(size_t ChunkSize);
  Expected<MemoryChunk> addBlock(size_t ChunkSize, size_t Chunks,
                                 size_t Alignment, bool Pooled);
  /// Needs the mutex. Drop the result without it: freeing can block.
  std::unique_ptr<Block> removeBlock(MemoryBlock &Which);

  GenericDeviceTy &Device;
  MemoryManager &Manager;
  const ol_alloc_type_t Kind;
  const PoolOptions Options;
  const SourceFn Source;

  std::mutex Mutex;
  llvm::DenseMap<MemoryBlock *, std::unique_ptr<Block>> Blocks;
  std::array<std::vector<MemoryChunk>, 64> FreeLists;
  std::atomic<size_t> PooledBytes = 0;
};

} // namespace offload

#endif
