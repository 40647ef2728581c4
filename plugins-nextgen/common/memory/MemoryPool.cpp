//===- MemoryPool.cpp - Reuse of driver allocations -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryPool.h"

#include "Counts.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

/// A chunk has at least a cache line, so that neighbours do not share one.
static constexpr size_t MinChunkSize = 64;
/// Drivers hand out device memory in pages of this size anyway.
static constexpr size_t MinSplitBlockSize = size_t(64) << 10;

//===-- Blocks ------------------------------------------------------------===//

MemoryPool::~MemoryPool() {
  for (auto &Entry : Blocks)
    Map.remove(*Entry.first);
}

[[gnu::always_inline]] std::optional<MemoryChunk>
MemoryPool::takeCached(size_t Size, size_t Alignment) {
  size_t ChunkSize = getChunkSize(Size, Alignment);
  if (!ChunkSize)
    return takeLarge(Size, Alignment);
  if (std::optional<MemoryChunk> Chunk = takeFrom(Hot.own(), ChunkSize))
    return Chunk;
  return takeFromAny(ChunkSize);
}

Expected<MemoryChunk> MemoryPool::take(size_t Size, size_t Alignment) {
  if (std::optional<MemoryChunk> Chunk = takeCached(Size, Alignment))
    return *Chunk;

  if (size_t ChunkSize = getChunkSize(Size, Alignment)) {
    size_t Chunks =
        Options.SplitBlocks
            ? std::max(Options.ChunksPerBlock, MinSplitBlockSize / ChunkSize)
            : 1;
    // If the source has no room for a whole block, it may have room for the
    // request alone.
    if (makeRoom(SaturatingMultiply(Chunks, ChunkSize)))
      if (std::optional<MemoryChunk> Chunk = expectedToOptional(
              addBlock(ChunkSize, Chunks, Alignment, /*IsSmall=*/true)))
        return *Chunk;
  }
  Expected<MemoryChunk> Whole = addBlock(Size, 1, Alignment, /*IsSmall=*/false);
  if (Whole && isReusable(*Whole->Block))
    noteLargeMiss(Size);
  return Whole;
}

/// Gets a block from the source, and returns its first chunk.
Expected<MemoryChunk> MemoryPool::addBlock(size_t ChunkSize, size_t Chunks,
                                           size_t Alignment, bool IsSmall) {
  ++OwnCounts.DriverAllocations;
  // Drivers may refuse larger alignments, so those are made by padding.
  Alignment = std::max(Alignment, BlockAlignment);
  Expected<MemoryLease> Storage =
      Source(SaturatingAdd(ChunkSize * Chunks, Alignment - BlockAlignment));
  if (!Storage)
    return Storage.takeError();
  auto *Base =
      reinterpret_cast<char *>(alignTo(uintptr_t(Storage->get()), Alignment));
  auto New = std::make_unique<Block>(
      MemoryBlock{Device, Kind, this, Base, ChunkSize,
                  std::vector<std::atomic<size_t>>(Chunks)},
      std::move(*Storage), IsSmall);
  MemoryChunk First{New.get(), 0};

  ScopedLock Lock(BlocksMutex);
  Map.add(*New);
  Blocks[First.Block] = std::move(New);
  TotalBytes += First.Block->getSize();
  if (IsSmall)
    SmallBytes += First.Block->getSize();
  for (size_t I = Chunks - 1; I > 0; --I)
    keepSmall({First.Block, I});
  return First;
}

Error MemoryPool::adopt(MemoryLease Storage, size_t Size, MemoryOrigin Origin) {
  assert(Origin != MemoryOrigin::Pool && "only foreign memory is adopted");
  auto *Base = static_cast<char *>(Storage.get());
  auto New = std::make_unique<Block>(
      MemoryBlock{Device, Kind, this, Base, Size,
                  std::vector<std::atomic<size_t>>(1), Origin},
      std::move(Storage), /*IsSmall=*/false);
  New->Sizes[0] = Size;
  ScopedLock Lock(BlocksMutex);
  if (Error Err = Map.addForeign(*New))
    return Err;
  TotalBytes += Size;
  Blocks.try_emplace(New.get(), std::move(New));
  return Error::success();
}

MemoryLease MemoryPool::remove(MemoryBlock &Which) {
  assert(all_of(Which.Sizes, [](const auto &Size) { return Size == 0; }) &&
         "the block still has a user");
  ScopedLock Lock(BlocksMutex);
  auto Known = Blocks.find(&Which);
  assert(Known != Blocks.end() && "the block is not from this pool");
  Map.remove(Which);
  TotalBytes -= Which.getSize();
  MemoryLease Storage = std::move(Known->second->Storage);
  Blocks.erase(Known);
  return Storage;
}

void MemoryPool::takeSurplus(Surplus &Out) {
  ScopedLock Lock(IdleLock);
  std::vector<MemoryBlock *> Victims = std::exchange(Unwanted, {});
  UnwantedBytes = 0;
  if (LargeIdleBytes > getAllowance())
    evictOldest(Victims);
  updateSurplus();
  Lock.unlock();
  for (MemoryBlock *Which : Victims)
    Out.push_back(remove(*Which));
}

void MemoryPool::takeIdle(Surplus &Out) {
  dropEmptyBlocks(drainAll(), SIZE_MAX);
  {
    ScopedLock Lock(IdleLock);
    for (IdleBlock Idle : std::exchange(Large, {}))
      Unwanted.push_back(Idle.Which);
    UnwantedBytes += std::exchange(LargeIdleBytes, 0);
  }
  takeSurplus(Out);
}

void MemoryPool::tick() {
  ageSmall();
  ageLarge();
}

//===-- Small requests ----------------------------------------------------===//

/// Returns the size of the chunks that serve a request, or 0 if it is large.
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
  // Taking cold chunks last lets their blocks drain and go back to the source.
  for (FreeShard &Shard : Hot)
    if (std::optional<MemoryChunk> Chunk = takeFrom(Shard, ChunkSize))
      return Chunk;
  return takeFrom(Cold, ChunkSize);
}

void MemoryPool::addTo(FreeShard &Shard, MemoryChunk Chunk) {
  assert(Chunk.Block->Sizes[Chunk.Index] == 0 && "the chunk still has a user");
  ScopedLock Lock(Shard);
  if (!Shard.Value) [[unlikely]]
    Shard.Value = std::make_unique<FreeLists>();
  (*Shard.Value)[countr_zero(Chunk.Block->ChunkSize)].push_back(Chunk);
}

void MemoryPool::drain(FreeShard &Shard, std::vector<MemoryChunk> &Out) {
  ScopedLock Lock(Shard);
  if (Shard.Value)
    for (std::vector<MemoryChunk> &List : *Shard.Value) {
      append_range(Out, List);
      List.clear();
    }
}

std::vector<MemoryChunk> MemoryPool::drainAll() {
  std::vector<MemoryChunk> Free;
  drain(Cold, Free);
  for (FreeShard &Shard : Hot)
    drain(Shard, Free);
  return Free;
}

/// Marks the blocks whose chunks are all in \p Free as unwanted, until they add
/// up to \p Wanted bytes. The other chunks go to Cold. Returns the bytes
/// marked.
size_t MemoryPool::dropEmptyBlocks(ArrayRef<MemoryChunk> Free, size_t Wanted) {
  DenseMap<MemoryBlock *, size_t> NumFree;
  DenseSet<MemoryBlock *> Dropped;
  size_t Bytes = 0;
  for (auto [Which, Index] : Free)
    if (++NumFree[Which] == Which->Sizes.size() && Bytes < Wanted) {
      Dropped.insert(Which);
      Bytes += Which->getSize();
    }
  for (MemoryChunk Chunk : Free)
    if (!Dropped.contains(Chunk.Block))
      addTo(Cold, Chunk);
  if (Bytes >= Wanted)
    ColdNeedsSearch = true;

  assert(Bytes <= SmallBytes && "each block was counted when it was added");
  SmallBytes -= Bytes;
  ScopedLock Lock(IdleLock);
  append_range(Unwanted, Dropped);
  UnwantedBytes += Bytes;
  updateSurplus();
  return Bytes;
}

/// Returns whether a further block of \p Bytes fits the capacity, if need be
/// in place of empty blocks of other chunk sizes.
bool MemoryPool::makeRoom(size_t Bytes) {
  auto Fits = [&] {
    return SaturatingAdd(SmallBytes.load(), Bytes) <= Options.Capacity;
  };
  if (Fits() || Bytes > Options.Capacity)
    return Fits();

  // A search visits every free chunk. To keep searches rare, each tries to free
  // a quarter of the pool. One that fails is repeated only after the requests
  // have spent about as much time in the source.
  constexpr size_t ChunksPerSourceCall = 256;
  if (SearchesToSkip-- > 0)
    return false;
  std::vector<MemoryChunk> Free = drainAll();
  size_t Wanted = std::max(Bytes, Options.Capacity / 4);
  SearchesToSkip = dropEmptyBlocks(Free, Wanted) < Wanted
                       ? int64_t(Free.size() / ChunksPerSourceCall)
                       : 0;
  return Fits();
}

void MemoryPool::ageSmall() {
  size_t Bytes = SmallBytes;
  if (Bytes <= MinKeptBytes)
    return;
  std::vector<MemoryChunk> Free;
  if (ColdNeedsSearch.exchange(false)) {
    drain(Cold, Free);
    dropEmptyBlocks(Free, Bytes - MinKeptBytes);
    Free.clear();
  }
  for (FreeShard &Shard : Hot)
    drain(Shard, Free);
  for (MemoryChunk Chunk : Free)
    addTo(Cold, Chunk);
  if (!Free.empty())
    ColdNeedsSearch = true;
}

//===-- Large requests ----------------------------------------------------===//

/// Whether a block may serve a request. At most a fifth of it goes to waste.
static bool suitsRequest(size_t BlockSize, size_t Size) {
  return BlockSize >= Size && BlockSize - Size <= Size / 4;
}

bool MemoryPool::isReusable(const MemoryBlock &Which) const {
  return Which.Origin == MemoryOrigin::Pool &&
         Which.ChunkSize > Options.MaxChunkSize &&
         Which.ChunkSize <= Options.LargeCapacity;
}

void MemoryPool::countLargeUse(size_t Size) {
  LargeUsedBytes += Size;
  Current.MostInUse = std::max(Current.MostInUse, LargeUsedBytes);
}

[[gnu::noinline]] std::optional<MemoryChunk>
MemoryPool::takeLarge(size_t Size, size_t Alignment) {
  ScopedLock Lock(IdleLock);
  auto It = partition_point(
      Large, [&](IdleBlock Idle) { return Idle.Which->ChunkSize < Size; });
  for (; It != Large.end() && suitsRequest(It->Which->ChunkSize, Size); ++It)
    if (MemoryBlock *Found = It->Which;
        !Alignment || uintptr_t(Found->Base) % Alignment == 0) {
      Large.erase(It);
      LargeIdleBytes -= Found->ChunkSize;
      countLargeUse(Found->ChunkSize);
      updateSurplus();
      return MemoryChunk{Found, 0};
    }
  return std::nullopt;
}

/// Counts a new block of \p Size. If an evicted block would have served, the
/// program runs a loop that needs more than the pool has kept.
void MemoryPool::noteLargeMiss(size_t Size) {
  ScopedLock Lock(IdleLock);
  countLargeUse(Size);
  if (auto Gone = Evicted.lower_bound(Size);
      Gone != Evicted.end() && suitsRequest(*Gone, Size)) {
    Evicted.erase(Gone);
    RegrettedBytes += Size;
  }
  updateSurplus();
}

[[gnu::noinline]] void MemoryPool::keepLarge(MemoryBlock &Which) {
  size_t Size = Which.ChunkSize;
  ScopedLock Lock(IdleLock);
  if (isReusable(Which)) {
    assert(Size <= LargeUsedBytes && "the block was counted when it was taken");
    LargeUsedBytes -= Size;
    LargeIdleBytes += Size;
    Current.LargestBlock = std::max(Current.LargestBlock, Size);
    Large.insert(partition_point(Large,
                                 [&](IdleBlock Idle) {
                                   return Idle.Which->ChunkSize <= Size;
                                 }),
                 {&Which, ++NumLargeFrees});
  } else {
    Unwanted.push_back(&Which);
    UnwantedBytes += Size;
  }
  updateSurplus();
}

/// Returns how many bytes of idle large blocks the pool keeps.
size_t MemoryPool::getAllowance() const {
  size_t Largest = std::max(Current.LargestBlock, Previous.LargestBlock);
  size_t MostInUse = std::max(Current.MostInUse, Previous.MostInUse);
  size_t Useful = std::min(3 * Largest + RegrettedBytes, 4 * MostInUse);
  return std::min(std::max(Useful, MinKeptBytes), Options.LargeCapacity);
}

/// Moves the large blocks that have been idle longest to \p Out, until the rest
/// fits the allowance.
void MemoryPool::evictOldest(std::vector<MemoryBlock *> &Out) {
  // The usual call evicts few blocks, for which a heap is cheaper than sorting.
  std::vector<IdleBlock> Heap = Large;
  std::ranges::make_heap(Heap, std::greater(), &IdleBlock::Since);
  uint64_t NewestEvicted = 0;
  for (; LargeIdleBytes > getAllowance(); Heap.pop_back()) {
    std::ranges::pop_heap(Heap, std::greater(), &IdleBlock::Since);
    auto [Which, Since] = Heap.back();
    Out.push_back(Which);
    Evicted.insert(Which->ChunkSize);
    LargeIdleBytes -= Which->ChunkSize;
    NewestEvicted = Since;
  }
  std::erase_if(Large,
                [&](IdleBlock Idle) { return Idle.Since <= NewestEvicted; });
}

void MemoryPool::updateSurplus() {
  size_t Excess =
      LargeIdleBytes > std::min(MinKeptBytes, Options.LargeCapacity)
          ? LargeIdleBytes - std::min(LargeIdleBytes, getAllowance())
          : 0;
  SurplusBytes.store(UnwantedBytes + Excess, std::memory_order_relaxed);
}

void MemoryPool::ageLarge() {
  ScopedLock Lock(IdleLock);
  // If a block has been idle since the last tick, the loop that needed it is
  // over or has shrunk.
  size_t StaleBytes = 0;
  for (IdleBlock Idle : Large)
    if (Idle.Since <= NumLargeFreesAtTick)
      StaleBytes += Idle.Which->ChunkSize;
  if (StaleBytes)
    RegrettedBytes = std::min(RegrettedBytes, LargeIdleBytes - StaleBytes);
  NumLargeFreesAtTick = NumLargeFrees;

  if (++NumTicks % RecentTicks == 0) {
    Previous = std::exchange(Current, {0, LargeUsedBytes});
    Evicted.clear();
  }
  updateSurplus();
}

} // namespace offload
