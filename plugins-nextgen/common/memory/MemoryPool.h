//===- MemoryPool.h - Reuse of driver allocations ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A block is one allocation of a driver. A small request gets a chunk: one of
// the equal parts into which a block is split. A large request gets a block of
// its own. docs/internals/memory.md explains what a pool keeps, and for how
// long.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_MEMORYPOOL_H
#define OFFLOAD_MEMORYPOOL_H

#include "AllocationMap.h"

#include "llvm/ADT/DenseMap.h"

#include <array>
#include <functional>
#include <set>

namespace offload {

struct PoolOptions {
  /// The largest small request. Sizes up to this are rounded to a power of two.
  size_t MaxChunkSize = size_t(1) << 20;
  size_t ChunksPerBlock = 4;
  /// The limit on the total size of the blocks for small requests.
  size_t Capacity = size_t(256) << 20;
  /// The limit on the total size of the idle large blocks.
  size_t LargeCapacity = 0;
  /// If false, each block for small requests has only one chunk.
  bool SplitBlocks = true;
  /// Whether giving a block back to the source waits for running kernels.
  bool FreeWaitsForKernels = true;
};

/// A pool for one kind of memory on one device. It knows nothing of queues: a
/// chunk must come back only when no command uses it. Nor does it free a block
/// itself, since that can wait for kernels; its owner collects the surplus when
/// the time is right. Thread-safe.
class MemoryPool {
public:
  /// Every block is aligned to this many bytes.
  static constexpr size_t BlockAlignment = 4096;
  /// A pool may always keep this much for small requests, and as much again for
  /// large ones.
  static constexpr size_t MinKeptBytes = size_t(16) << 20;
  /// A block counts as recent for between one and two times this many ticks.
  static constexpr unsigned RecentTicks = 5;

  /// Allocates a block from the driver.
  using SourceFn = std::function<Expected<MemoryLease>(size_t Size)>;
  /// Blocks that have left a pool. Destroying the list frees them.
  using Surplus = SmallVector<MemoryLease, 4>;

  /// The pool lists its blocks in \p Map, as memory of \p Kind on \p Device.
  MemoryPool(AllocationMap &Map, GenericDeviceTy *Device, ol_alloc_type_t Kind,
             PoolOptions Options, SourceFn Source)
      : Device(Device), Kind(Kind), Options(Options), Map(Map),
        Source(std::move(Source)) {}
  /// Frees all blocks, whether they are in use or not.
  ~MemoryPool();

  /// Returns a chunk if the pool has one without calling its source.
  std::optional<MemoryChunk> takeCached(size_t Size, size_t Alignment);
  Expected<MemoryChunk> take(size_t Size, size_t Alignment);
  /// Adds foreign memory as an allocation that is in use. It is never reused.
  Error adopt(MemoryLease Storage, size_t Size, MemoryOrigin Origin);

  /// Takes back a chunk. This never calls the source.
  void giveBack(MemoryChunk Chunk) {
    isSmall(Chunk) ? keepSmall(Chunk) : keepLarge(*Chunk.Block);
  }
  static bool isSmall(MemoryChunk Chunk) {
    return static_cast<Block *>(Chunk.Block)->IsSmall;
  }
  /// Removes a block that no command uses, and returns its storage.
  MemoryLease remove(MemoryBlock &Which);

  /// Returns the total size of the blocks, whether they are in use or not.
  size_t getTotalBytes() const { return TotalBytes; }
  /// Returns by how much the idle blocks exceed what the pool wants to keep.
  size_t getSurplusBytes() const { return SurplusBytes; }
  /// Moves the blocks that the pool does not want to keep to \p Out.
  void takeSurplus(Surplus &Out);
  /// Moves all idle blocks to \p Out.
  void takeIdle(Surplus &Out);
  /// Advances the pool's clock. Memory that stays idle from one tick to the
  /// next becomes surplus.
  void tick();

  GenericDeviceTy *const Device;
  const ol_alloc_type_t Kind;
  const PoolOptions Options;

private:
  struct Block : MemoryBlock {
    MemoryLease Storage;
    bool IsSmall;
  };
  /// Free chunks, indexed by the logarithm of their size.
  using FreeLists = std::array<std::vector<MemoryChunk>, 42>;
  /// A shard gets its lists when a thread first uses it.
  using FreeShard = Sharded<std::unique_ptr<FreeLists>>::Shard;
  struct IdleBlock {
    MemoryBlock *Which;
    /// The value of NumLargeFrees when the block became idle.
    uint64_t Since;
  };
  /// The maxima of one period of RecentTicks.
  struct Demand {
    size_t LargestBlock = 0, MostInUse = 0;
  };

  Expected<MemoryChunk> addBlock(size_t ChunkSize, size_t Chunks,
                                 size_t Alignment, bool IsSmall);

  // Small requests.
  size_t getChunkSize(size_t Size, size_t Alignment) const;
  static std::optional<MemoryChunk> takeFrom(FreeShard &Shard,
                                             size_t ChunkSize);
  static void addTo(FreeShard &Shard, MemoryChunk Chunk);
  static void drain(FreeShard &Shard, std::vector<MemoryChunk> &Out);
  std::optional<MemoryChunk> takeFromAny(size_t ChunkSize);
  void keepSmall(MemoryChunk Chunk) { addTo(Hot.own(), Chunk); }
  std::vector<MemoryChunk> drainAll();
  size_t dropEmptyBlocks(ArrayRef<MemoryChunk> Free, size_t Wanted);
  bool makeRoom(size_t Bytes);
  void ageSmall();

  // Large requests.
  bool isReusable(const MemoryBlock &Large) const;
  std::optional<MemoryChunk> takeLarge(size_t Size, size_t Alignment);
  void keepLarge(MemoryBlock &Which);
  void countLargeUse(size_t Size) REQUIRES(IdleLock);
  void noteLargeMiss(size_t Size);
  size_t getAllowance() const REQUIRES(IdleLock);
  void evictOldest(std::vector<MemoryBlock *> &Out) REQUIRES(IdleLock);
  void updateSurplus() REQUIRES(IdleLock);
  void ageLarge();

  AllocationMap &Map;
  const SourceFn Source;

  BlockingMutex BlocksMutex;
  llvm::DenseMap<MemoryBlock *, std::unique_ptr<Block>> Blocks
      GUARDED_BY(BlocksMutex);
  std::atomic<size_t> TotalBytes = 0, SurplusBytes = 0;

  /// The size of the blocks for small requests, but for the unwanted ones.
  std::atomic<size_t> SmallBytes = 0;
  /// Free chunks go to the freeing thread's shard, and a tick moves them on to
  /// Cold. So the chunks that a tick finds in Cold have not been needed since
  /// the last tick.
  Sharded<std::unique_ptr<FreeLists>> Hot;
  FreeShard Cold{};
  /// Whether Cold may hold all chunks of some block.
  std::atomic<bool> ColdNeedsSearch = false;
  /// How many more calls of makeRoom() do not search for empty blocks.
  std::atomic<int64_t> SearchesToSkip = 0;

  SpinLock IdleLock;
  /// Idle blocks that the pool will not hand out again.
  std::vector<MemoryBlock *> Unwanted GUARDED_BY(IdleLock);
  size_t UnwantedBytes GUARDED_BY(IdleLock) = 0;
  /// Idle large blocks, smallest first.
  std::vector<IdleBlock> Large GUARDED_BY(IdleLock);
  size_t LargeIdleBytes GUARDED_BY(IdleLock) = 0;
  size_t LargeUsedBytes GUARDED_BY(IdleLock) = 0;
  uint64_t NumLargeFrees GUARDED_BY(IdleLock) = 0;
  uint64_t NumLargeFreesAtTick GUARDED_BY(IdleLock) = 0;
  unsigned NumTicks GUARDED_BY(IdleLock) = 0;
  Demand Current GUARDED_BY(IdleLock), Previous GUARDED_BY(IdleLock);
  /// The sizes of the large blocks that were recently given up as surplus.
  std::multiset<size_t> Evicted GUARDED_BY(IdleLock);
  /// The bytes that were given up, and then had to be allocated again.
  size_t RegrettedBytes GUARDED_BY(IdleLock) = 0;
};

} // namespace offload

#endif
