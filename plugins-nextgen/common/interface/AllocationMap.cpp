//===- AllocationMap.cpp - The owners of memory ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AllocationMap.h"

#include <bit>

namespace offload {

void AllocationMap::insert(MemoryBlock &Block) {
  assert((Block.Sizes.size() == 1 || std::has_single_bit(Block.ChunkSize)) &&
         "findChunk() divides by a shift");
  Block.Serial = ++NumBlocksAdded;
  Blocks[Block.Base] = &Block;
}

void AllocationMap::add(MemoryBlock &Block) {
  ScopedLock Lock(Mutex);
  insert(Block);
}

Error AllocationMap::addForeign(MemoryBlock &Block) {
  ScopedLock Lock(Mutex);
  auto After = Blocks.lower_bound(Block.Base + Block.getSize());
  if (After != Blocks.begin())
    if (const MemoryBlock &Before = *std::prev(After)->second;
        Before.Base + Before.getSize() > Block.Base)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       "the runtime has the memory at " +
                           formatAddress(Block.Base) + " already");
  insert(Block);
  return Error::success();
}

void AllocationMap::remove(MemoryBlock &Block) {
  ScopedLock Lock(Mutex);
  // An application may have freed borrowed memory, whose address now has
  // another block.
  if (auto Known = Blocks.find(Block.Base);
      Known != Blocks.end() && Known->second == &Block)
    Blocks.erase(Known);
}

void AllocationMap::addGlobal(GenericDeviceTy &Device, void *Address,
                              size_t Size) {
  ScopedLock Lock(Mutex);
  if (Size == 0 || Blocks.contains(Address))
    return;
  MemoryBlock &Block =
      Globals[Address] = {&Device, OL_ALLOC_TYPE_DEVICE,
                          nullptr, static_cast<char *>(Address),
                          Size,    std::vector<std::atomic<size_t>>(1)};
  Block.Sizes[0] = Size;
  Block.Origin = MemoryOrigin::Global;
  insert(Block);
}

void AllocationMap::removeGlobal(void *Address) {
  ScopedLock Lock(Mutex);
  if (Globals.erase(Address))
    Blocks.erase(Address);
}

std::optional<MemoryChunk> AllocationMap::findChunk(const void *Ptr) const {
  auto It = Blocks.upper_bound(Ptr);
  if (It == Blocks.begin())
    return std::nullopt;
  MemoryBlock *Block = std::prev(It)->second;
  size_t Offset = uintptr_t(Ptr) - uintptr_t(Block->Base);
  if (Offset >= Block->getSize())
    return std::nullopt;
  // A block with several chunks has a power of two as their size.
  return MemoryChunk{Block, Offset < Block->ChunkSize
                                ? 0
                                : Offset >> std::countr_zero(Block->ChunkSize)};
}

std::optional<Allocation> AllocationMap::find(const void *Ptr) const {
  ScopedReadLock Lock(Mutex);
  std::optional<MemoryChunk> Chunk = findChunk(Ptr);
  if (!Chunk)
    return std::nullopt;
  const MemoryBlock &Block = *Chunk->Block;
  return Allocation{Block.Device,
                    Block.Kind,
                    Block.Origin == MemoryOrigin::Global,
                    Chunk->getAddress(),
                    Block.Sizes[Chunk->Index],
                    {Block.Serial, Block.Frees[Chunk->Index]},
                    Block.Origin == MemoryOrigin::OtherProcess};
}

Expected<std::optional<Allocation>>
AllocationMap::findRange(const void *Ptr, size_t Size) const {
  auto Refuse = [&](ol_errc_t Code, const Twine &Why) {
    return makeError(Code,
                     Twine(Size) + " bytes at " + formatAddress(Ptr) + Why);
  };
  if (Size > PTRDIFF_MAX || uintptr_t(Ptr) + Size < Size)
    return Refuse(OL_ERRC_INVALID_SIZE, " do not fit in the address space");
  std::optional<Allocation> Found = find(Ptr);
  if (!Found)
    return Found;
  if (Found->Size == 0)
    return Refuse(OL_ERRC_INVALID_ARGUMENT, " are in memory that is freed");
  if (uintptr_t(Ptr) + Size > uintptr_t(Found->Base) + Found->Size)
    return Refuse(OL_ERRC_INVALID_SIZE, " run past the end of the " +
                                            Twine(Found->Size) + " bytes at " +
                                            formatAddress(Found->Base));
  return Found;
}

bool AllocationMap::hasAllocations(const GenericDeviceTy &Device) const {
  ScopedReadLock Lock(Mutex);
  return llvm::any_of(llvm::make_second_range(Blocks), [&](MemoryBlock *Block) {
    return Block->Device == &Device && Block->Origin != MemoryOrigin::Global &&
           llvm::any_of(Block->Sizes,
                        [](const auto &Size) { return Size != 0; });
  });
}

[[gnu::cold, gnu::noinline]] static Error refuseFree(void *Ptr,
                                                     const MemoryChunk *Chunk) {
  std::string Why = " is already freed";
  if (Chunk && Chunk->Block->Origin == MemoryOrigin::OtherProcess)
    Why = " is another process's; close it with olxCloseIpcHandle";
  else if (!Chunk || !Chunk->Block->Pool)
    Why = " is not from olMemAlloc, or is already freed";
  else if (Chunk->getAddress() != Ptr)
    Why = " is not the start of its allocation, which is " +
          formatAddress(Chunk->getAddress());
  return makeError(OL_ERRC_INVALID_ARGUMENT, formatAddress(Ptr) + Why);
}

[[gnu::flatten]] Expected<MemoryChunk> AllocationMap::claim(void *Ptr) {
  ScopedReadLock Lock(Mutex);
  std::optional<MemoryChunk> Chunk = findChunk(Ptr);
  if (Chunk && Chunk->Block->Pool && Chunk->getAddress() == Ptr &&
      Chunk->Block->Sizes[Chunk->Index].exchange(0) != 0) [[likely]] {
    std::atomic<uint32_t> &Frees = Chunk->Block->Frees[Chunk->Index];
    Frees.store(Frees + 1, std::memory_order_relaxed);
    return *Chunk;
  }
  return refuseFree(Ptr, Chunk ? &*Chunk : nullptr);
}

} // namespace offload
