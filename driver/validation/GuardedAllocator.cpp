//===- GuardedAllocator.cpp - Allocations that reveal mistakes ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GuardedAllocator.h"

#include "Arguments.h"
#include "PageProtection.h"

#include <deque>

using namespace llvm;

namespace zep::strict {
namespace {

constexpr uint8_t Junk = 0xa5, Poison = 0xdd;
/// Junk and poison are written only to this many bytes at each end of a block.
/// Writing more would make the system commit all pages of a huge block.
constexpr size_t ScribbledEnd = 8 << 20;
/// The guard bytes also keep a pointer just past a block out of the next block.
constexpr size_t GuardBytes = 64;
constexpr size_t QuarantineBytes = 64 << 20, QuarantineBlocks = 1024;

struct AllocatorState {
  offload::BlockingMutex Mutex;
  /// The blocks in Quarantine, oldest first, and their total size.
  std::deque<Allocation> Freed GUARDED_BY(Mutex);
  size_t FreedBytes GUARDED_BY(Mutex) = 0;
  AddressMap Quarantine, Oversized;
};

AllocatorState &allocatorState() {
  static auto *const Instance = new AllocatorState;
  return *Instance;
}

/// Whether \p Block has pages that only commands may access.
bool isProtected(const Allocation &Block) {
  return Block.Kind == backend::MemoryKind::Device &&
         Block.Dev->Facts.UsesHostMemory;
}

/// Whether \p Block is shared memory whose pages can be watched.
bool isWatchable(const Allocation &Block) {
  return Block.Kind == backend::MemoryKind::Shared &&
         Block.Dev->Facts.UsesHostMemory;
}

Error checkGuardBytes(const Allocation &Block) {
  std::array<uint8_t, GuardBytes> Seen;
  Seen.fill(Junk);
  const uint8_t *End = Block.Start + Block.Size;
  // Guard bytes that cannot be read, as on a lost device, count as intact.
  if (isProtected(Block)) {
    consumeError(readProtected(Block, Block.Size, Seen));
  } else if (Block.Kind != backend::MemoryKind::Device) {
    std::memcpy(Seen.data(), End, GuardBytes);
  } else {
    consumeError(Block.Dev->runNow([&](backend::Stream &Stream) {
      return Stream.copy(Seen.data(), End, GuardBytes);
    }));
  }
  if (count(Seen, Junk) == GuardBytes)
    return Error::success();
  return violation("M12", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "memory past the " + Twine(Block.Size) + " bytes at " +
                       formatAddress(Block.Start) + " was written");
}

/// Writes \p Value to both ends of \p Block, with its guard bytes.
Error scribble(const Allocation &Block, uint8_t Value) {
  size_t Whole = Block.Size + GuardBytes, Size = std::min(Whole, ScribbledEnd);
  SmallVector<uint8_t *, 2> Ends{Block.Start};
  if (Size < Whole)
    Ends.push_back(Block.Start + Whole - Size);
  for (uint8_t *Start : Ends) {
    if (Block.Kind != backend::MemoryKind::Device || isProtected(Block))
      std::memset(Start, Value, Size);
    else if (Error Err = Block.Dev->runNow([&](backend::Stream &Stream) {
               return Stream.fill(Start, Value, Size);
             }))
      return Err;
  }
  return Error::success();
}

Error giveBack(const Allocation &Old) {
  if (isProtected(Old))
    unprotectPages({Old.Start, Old.PaddedSize});
  return Old.Dev->Hardware.release(Old.Kind, Old.Start, Old.PaddedSize,
                                   Old.Alignment);
}

/// Releases the oldest blocks until the quarantine holds at most \p Bytes.
Error trimQuarantine(size_t Bytes) {
  AllocatorState &Shared = allocatorState();
  offload::ScopedLock Lock(Shared.Mutex);
  while (Shared.FreedBytes > Bytes || Shared.Freed.size() > QuarantineBlocks) {
    Allocation Oldest = Shared.Freed.front();
    Shared.Freed.pop_front();
    Shared.FreedBytes -= Oldest.PaddedSize;
    Shared.Quarantine.erase(Oldest.Start);
    if (Error Err = giveBack(Oldest))
      return Err;
  }
  return Error::success();
}

Error quarantineBlock(const Allocation &Old) {
  AllocatorState &Shared = allocatorState();
  if (Old.PaddedSize > QuarantineBytes)
    return giveBack(Old);
  if (isProtected(Old)) {
    markPagesFreed(Old.Start);
  } else {
    // This fails only on a lost device, whose memory can still be freed.
    consumeError(scribble(Old, Poison));
  }
  {
    offload::ScopedLock Lock(Shared.Mutex);
    Shared.Freed.push_back(Old);
    Shared.FreedBytes += Old.PaddedSize;
    Shared.Quarantine.insert(Old);
  }
  return trimQuarantine(QuarantineBytes);
}

} // namespace

Expected<void *> allocateGuarded(Allocation &New) {
  New.PaddedSize = New.Size + GuardBytes;
  if (isProtected(New) || isWatchable(New)) {
    New.PaddedSize = alignTo(New.PaddedSize, pageSize());
    New.Alignment = std::max(New.Alignment, pageSize());
  }
  auto Attempt = [&] {
    return New.Dev->Hardware.allocate(New.Kind, New.PaddedSize, New.Alignment);
  };
  Expected<void *> Start = Attempt();
  if (!Start) {
    // The quarantine must not cause a lack of memory.
    consumeError(joinErrors(Start.takeError(), trimQuarantine(0)));
    Start = Attempt();
    if (!Start)
      return Start;
  }
  New.Start = static_cast<uint8_t *>(*Start);
  Error Err = scribble(New, Junk);
  if (!Err && isProtected(New))
    Err = protectPages(*New.Dev, {New.Start, New.PaddedSize},
                       /*AreVariables=*/false);
  if (Err)
    return joinErrors(giveBack(New), std::move(Err));
  if (isWatchable(New))
    addSharedPages({New.Start, New.PaddedSize});
  if (New.Size > New.Dev->MaxAllocation)
    allocatorState().Oversized.insert(New);
  return Start;
}

Error releaseGuarded(const Allocation &Old) {
  allocatorState().Oversized.erase(Old.Start);
  evictEverywhere({Old.Start, Old.Size});
  if (isWatchable(Old))
    removeSharedPages(Old.Start);
  Error Overrun = checkGuardBytes(Old);
  return joinErrors(quarantineBlock(Old), std::move(Overrun));
}

void fillWithJunk(MutableArrayRef<uint8_t> Memory) {
  std::memset(Memory.data(), Junk, std::min(Memory.size(), ScribbledEnd));
}

const AddressMap &quarantine() { return allocatorState().Quarantine; }
const AddressMap &oversized() { return allocatorState().Oversized; }

} // namespace zep::strict
