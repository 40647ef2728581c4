//===- AllocationMap.h - Whose memory is this? ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ALLOCATIONMAP_H
#define OFFLOAD_ALLOCATIONMAP_H

#include "OffloadError.h"
#include "support/Locks.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace offload {

class GenericDeviceTy;
class MemoryPool;

enum class MemoryOrigin {
  Pool,
  /// The user allocated it from the driver, and gave it to a pool to free.
  Transferred,
  /// The same, but the user frees it.
  Borrowed,
  /// A program's variable.
  Global,
  OtherProcess
};

/// One allocation from a driver, divided into chunks of equal size.
struct MemoryBlock {
  GenericDeviceTy *Device;
  ol_alloc_type_t Kind;
  /// Null unless olMemFree takes it.
  MemoryPool *Pool;
  char *Base;
  size_t ChunkSize;
  /// What the user asked for in each chunk; 0 where there is no user.
  std::vector<std::atomic<size_t>> Sizes;
  MemoryOrigin Origin = MemoryOrigin::Pool;
  /// Tells it from earlier blocks at the same address.
  uint64_t Serial = 0;
  /// How often each chunk has been freed. Only its user writes that.
  std::vector<std::atomic<uint32_t>> Frees = decltype(Frees)(Sizes.size());

  size_t getSize() const { return ChunkSize * Sizes.size(); }
};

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
  /// 0 if the memory was freed. The address may lie beyond it.
  size_t Size;
  /// Tells it from earlier allocations at the same address.
  std::pair<uint64_t, uint32_t> Serial;
  bool IsFromOtherProcess;
};

/// Finds the allocation around any address, for all devices. Thread-safe. It
/// changes only when a block comes from or goes back to a driver.
class AllocationMap {
public:
  void add(MemoryBlock &Block);
  /// The same for memory that may be known already, which fails.
  Error addForeign(MemoryBlock &Block);
  void remove(MemoryBlock &Block);
  void addGlobal(GenericDeviceTy &Device, void *Address, size_t Size);
  void removeGlobal(void *Address);

  std::optional<Allocation> find(const void *Ptr) const;
  /// As find(), but fails if the range leaves its allocation, or that is freed.
  Expected<std::optional<Allocation>> findRange(const void *Ptr,
                                                size_t Size) const;
  /// Ends the allocation that begins at \p Ptr. Of two callers, one fails.
  Expected<MemoryChunk> claim(void *Ptr);

private:
  std::optional<MemoryChunk> findChunk(const void *Ptr) const;

  mutable ReadMostlyLock Mutex;
  uint64_t Serials = 0;
  std::map<const void *, MemoryBlock *> Blocks;
  std::map<const void *, MemoryBlock> Globals;
};

} // namespace offload

#endif
