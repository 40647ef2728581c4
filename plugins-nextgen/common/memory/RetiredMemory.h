//===- RetiredMemory.h - Freed memory that commands may use -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RETIREDMEMORY_H
#define OFFLOAD_RETIREDMEMORY_H

#include "AllocationMap.h"
#include "DeviceMask.h"
#include "Fifo.h"

#include <list>

namespace offload {

/// Holds freed chunks until the commands that were queued before the free have
/// finished, on the devices that can reach each chunk. Thread-safe.
///
/// TrackerTy is WorkTracker, or a test's stand-in. Its takeFence(DeviceMask)
/// returns the unfinished work of some devices, as an object with isPast().
template <typename TrackerTy> class RetiredMemory {
public:
  using FenceTy = decltype(std::declval<TrackerTy>().takeFence(AllDevices));

  explicit RetiredMemory(TrackerTy &Tracker) : Tracker(Tracker) {}

  /// Retires \p Chunk, which the devices \p Users can reach. A fence takes a
  /// global lock, so the chunk gets none until the next call of fence().
  void add(MemoryChunk Chunk, DeviceMask Users) {
    auto &Shard = Unfenced.own();
    ScopedLock Lock(Shard);
    Shard.Value.push_back({Chunk, Users});
  }

  /// Puts the chunks that have no fence behind the work of this moment.
  void fence() {
    ScopedLock Lock(Mutex);
    for (auto &Shard : Unfenced) {
      ScopedLock Own(Shard);
      for (auto [Chunk, Users] : Shard.Value) {
        findGroup(Users).Chunks.push(Chunk);
        FencedBytes += Chunk.Block->ChunkSize;
      }
      Shard.Value.clear();
    }
    for (Group &Each : Groups) {
      uint64_t End = Each.NumReleased + Each.Chunks.size();
      if (std::exchange(Each.NumFenced, End) == End)
        continue;
      // Taking a fence can destroy a queue, which may free memory.
      Lock.unlock();
      Batch New{End, Tracker.takeFence(Each.Users)};
      Lock.lock();
      Each.Batches.push(std::move(New));
    }
  }

  /// Calls \p Release for each chunk whose fence is past. \p Release runs under
  /// this object's lock.
  void releasePassed(llvm::function_ref<void(MemoryChunk)> Release) {
    // Destroying a fence can destroy a queue, so these outlive the lock.
    SmallVector<Batch, 4> Passed;
    ScopedLock Lock(Mutex);
    // A fence includes what is left of earlier ones, so they pass in order.
    for (Group &Each : Groups)
      while (!Each.Batches.empty() && Each.Batches.front().LastUse.isPast())
        for (uint64_t End = Passed.emplace_back(Each.Batches.pop()).End;
             Each.NumReleased < End; ++Each.NumReleased) {
          MemoryChunk Chunk = Each.Chunks.pop();
          FencedBytes -= Chunk.Block->ChunkSize;
          Release(Chunk);
        }
  }

  /// Returns the bytes of the chunks that have a fence.
  size_t getFencedBytes() const { return FencedBytes; }
  /// Returns the bytes of the chunks that have none.
  size_t countUnfencedBytes() {
    size_t Bytes = 0;
    for (auto &Shard : Unfenced) {
      ScopedLock Lock(Shard);
      for (const Entry &Next : Shard.Value)
        Bytes += Next.Chunk.Block->ChunkSize;
    }
    return Bytes;
  }

  /// Returns the fences that hold back chunks for which \p Matches is true.
  SmallVector<FenceTy, 2>
  findFences(llvm::function_ref<bool(const MemoryBlock &)> Matches) {
    SmallVector<FenceTy, 2> Found;
    ScopedLock Lock(Mutex);
    for (Group &Each : Groups) {
      // The group's chunks up to the last match must be released.
      uint64_t Number = Each.NumReleased, End = 0;
      for (MemoryChunk Chunk : Each.Chunks)
        if (++Number; Matches(*Chunk.Block))
          End = Number;
      if (!End || Each.Batches.empty())
        continue;
      auto Last = llvm::find_if(
          Each.Batches, [&](const Batch &Next) { return Next.End >= End; });
      // Another thread may still be taking the fence of the newest chunks.
      Found.push_back(Last == Each.Batches.end() ? Each.Batches.back().LastUse
                                                 : Last->LastUse);
    }
    return Found;
  }

private:
  struct Entry {
    MemoryChunk Chunk;
    DeviceMask Users;
  };
  struct Batch {
    /// The fence covers this many of the chunks that ever joined the group.
    uint64_t End;
    FenceTy LastUse;
  };
  /// The chunks that the same devices can reach, oldest first.
  struct Group {
    DeviceMask Users;
    Fifo<MemoryChunk> Chunks;
    Fifo<Batch> Batches;
    uint64_t NumFenced = 0, NumReleased = 0;
  };

  Group &findGroup(DeviceMask Users) REQUIRES(Mutex) {
    for (Group &Each : Groups)
      if (Each.Users == Users)
        return Each;
    return Groups.emplace_back(Users);
  }

  TrackerTy &Tracker;
  Sharded<std::vector<Entry>> Unfenced;
  BlockingMutex Mutex;
  /// Groups are never removed, so a loop over them may drop the mutex.
  std::list<Group> Groups GUARDED_BY(Mutex);
  std::atomic<size_t> FencedBytes = 0;
};

} // namespace offload

#endif
