//===- AllocationMap.h - The owners of memory -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ALLOCATIONMAP_H
#define OFFLOAD_ALLOCATIONMAP_H

#include "OffloadError.h"
#include "support/Locks.h"

#include <atomic>
#include <map>
#include <memory>
#include <vector>

namespace offload {

class GenericDeviceTy;
class MemoryPool;

/// Points to memory that is allocated, pinned or mapped for as long as a copy
/// of the lease lives.
using MemoryLease = std::shared_ptr<void>;

enum class MemoryOrigin {
  /// A pool allocated it.
  Pool,
  /// The application allocated it from the driver, and the runtime frees it.
  Transferred,
  /// The application allocated it from the driver, and frees it too.
  Borrowed,
  /// It is a program's global variable.
  Global,
  /// It is mapped from another process.
  OtherProcess
};

/// One allocation from a driver, divided into chunks of equal size.
struct MemoryBlock {
  GenericDeviceTy *Device;
  ol_alloc_type_t Kind;
  /// The pool to which olMemFree returns a chunk. Null if olMemFree must
  /// refuse.
  MemoryPool *Pool;
  char *Base;
  size_t ChunkSize;
  /// The size that was requested for each chunk, or 0 if the chunk is free.
  std::vector<std::atomic<size_t>> Sizes;
  MemoryOrigin Origin = MemoryOrigin::Pool;
  /// Distinguishes this block from earlier ones at the same address.
  uint64_t Serial = 0;
  /// How often each chunk has been freed. Only the freeing thread writes a
  /// count.
  std::vector<std::atomic<uint32_t>> Frees = decltype(Frees)(Sizes.size());

  size_t getSize() const { return ChunkSize * Sizes.size(); }
};

/// One of the equal parts of a block.
struct MemoryChunk {
  MemoryBlock *Block;
  size_t Index;

  char *getAddress() const { return Block->Base + Index * Block->ChunkSize; }
};

/// What the runtime knows about an address.
struct Allocation {
  GenericDeviceTy *Device;
  ol_alloc_type_t Kind;
  bool IsGlobal;
  char *Base;
  /// The requested size, or 0 if the memory is freed. The address may lie
  /// beyond this size, in the padding of the chunk.
  size_t Size;
  /// Distinguishes this allocation from earlier ones at the same address.
  std::pair<uint64_t, uint32_t> Serial;
  bool IsFromOtherProcess;
};

/// Finds the allocation that contains an address, for all devices. The map only
/// changes when a block comes from a driver or goes back to it, so lookups
/// rarely meet a writer. Thread-safe.
class AllocationMap {
public:
  /// \p Block must stay in place until it is removed.
  void add(MemoryBlock &Block);
  /// Like add(), but fails if the block overlaps one that the map has.
  Error addForeign(MemoryBlock &Block);
  void remove(MemoryBlock &Block);
  void addGlobal(GenericDeviceTy &Device, void *Address, size_t Size);
  void removeGlobal(void *Address);

  std::optional<Allocation> find(const void *Ptr) const;
  /// Like find(), but fails if the range runs past the end of its allocation,
  /// or if the allocation is freed.
  Expected<std::optional<Allocation>> findRange(const void *Ptr,
                                                size_t Size) const;
  /// Marks the allocation that begins at \p Ptr as freed, and returns its
  /// chunk. If two threads claim the same allocation, one fails.
  Expected<MemoryChunk> claim(void *Ptr);
  /// Whether any allocation on \p Device is in use. Variables do not count.
  bool hasAllocations(const GenericDeviceTy &Device) const;

private:
  void insert(MemoryBlock &Block) REQUIRES(Mutex);
  std::optional<MemoryChunk> findChunk(const void *Ptr) const
      REQUIRES_SHARED(Mutex);

  mutable ReadMostlyLock Mutex;
  uint64_t NumBlocksAdded GUARDED_BY(Mutex) = 0;
  std::map<const void *, MemoryBlock *> Blocks GUARDED_BY(Mutex);
  std::map<const void *, MemoryBlock> Globals GUARDED_BY(Mutex);
};

} // namespace offload

#endif
