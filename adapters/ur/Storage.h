//===- Storage.h - The contents of buffers and images -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_STORAGE_H
#define OFFLOAD_ADAPTERS_UR_STORAGE_H

#include "Context.h"

#include <list>
#include <map>

namespace adapter {

/// What a command does with a range of a buffer or an image.
enum class Access {
  Read,
  /// Reads and writes, so all other copies of the range become stale.
  Update,
  /// Writes every byte, so the old contents need not be moved in.
  Overwrite,
  /// Like Overwrite, for a command that liboffload may still refuse. The other
  /// copies stay valid until Storage::confirmWrite.
  Reserve
};

/// The contents of a buffer or an image. Each device of the context, and the
/// host, gets a copy at its first use there. A copy is identified by its slot.
/// Storage tracks which copies are valid for each range of bytes, and "moves" a
/// range, by enqueuing a transfer, when a command uses a stale copy.
///
/// The client orders each write with all other uses of its range. Storage
/// orders its moves with each other and, if there are several devices, after
/// the writes. Thread-safe.
class Storage {
public:
  virtual ~Storage() = default;

  /// Makes a range valid in the copy of \p Slot, and returns the start of that
  /// copy. Moves are enqueued on \p OffloadQueue or, if that is null, complete
  /// on return. \p IsBlocked says that the queue waits for a native event.
  Expected<void *> acquire(ol_queue_handle_t OffloadQueue, unsigned Slot,
                           size_t Offset, size_t Count, Access How,
                           bool IsBlocked = false) EXCLUDES(Mutex);

  /// Makes the copy of \p Slot the only valid one for a range.
  void confirmWrite(unsigned Slot, size_t Offset, size_t Count) EXCLUDES(Mutex);

  /// Whether noteWrite is needed, which it is only for moves between devices.
  bool tracksWrites() const { return Owner->getAllDevices().size() > 1; }
  /// Makes later moves of a range wait for the last command of \p OffloadQueue,
  /// which writes that range.
  Error noteWrite(ol_queue_handle_t OffloadQueue, size_t Offset, size_t Count)
      EXCLUDES(Mutex);

  unsigned getHostSlot() const { return Owner->getAllDevices().size(); }

  const Ref<Context> Owner;
  /// In bytes. An image always moves whole, so its size counts as 1.
  const size_t Size;

protected:
  Storage(Context &Owner, size_t Size);

  /// Makes \p Copy the copy of \p Slot, and the source of the initial contents.
  void initialize(unsigned Slot, void *Copy) EXCLUDES(Mutex);
  /// The slot of a second copy on the host: const data of the client's, which
  /// is never written.
  unsigned getConstantSlot() const { return getHostSlot() + 1; }
  /// Whether the copy of \p Slot is valid in every range.
  bool isAllValid(unsigned Slot) EXCLUDES(Mutex);
  ol_device_handle_t getDevice(unsigned Slot) const;

  virtual Expected<void *> allocate(unsigned Slot) REQUIRES(Mutex) = 0;
  virtual Error move(ol_queue_handle_t OffloadQueue, unsigned To, unsigned From,
                     size_t Offset, size_t Count) REQUIRES(Mutex) = 0;

  /// Taken after the mutex of a queue.
  BlockingMutex Mutex;
  /// For each slot, an address or an olx_image_handle_t. Null until first used.
  SmallVector<void *, 4> Copies GUARDED_BY(Mutex);

private:
  /// A copy that has a range's latest contents, or will after its move.
  struct ValidCopy {
    bool operator==(const ValidCopy &) const = default;
    unsigned Slot;
    /// The end of the move into this copy. Null once it is known to be
    /// complete.
    std::shared_ptr<ol_event_impl_t> PendingMove;
    /// The queue of that move, if the move is for a read and that queue waits
    /// for a native event.
    ol_queue_handle_t BlockedOn = nullptr;
  };
  struct Write {
    size_t Begin, End;
    ol_queue_handle_t OffloadQueue;
    OwnedEvent Done;
  };
  using RangeMap = std::map<size_t, SmallVector<ValidCopy, 2>>;

  /// Makes a range start at \p Offset, and returns it.
  RangeMap::iterator splitAt(size_t Offset) REQUIRES(Mutex);
  size_t getEnd(RangeMap::iterator Range) const REQUIRES(Mutex);
  /// Joins equal neighbours among and around the ranges from \p First up to the
  /// offset \p Limit.
  void coalesce(RangeMap::iterator First, size_t Limit) REQUIRES(Mutex);
  static Error pollMove(ValidCopy &Copy);
  static Error awaitMove(ol_queue_handle_t OffloadQueue, ValidCopy &Copy,
                         bool &IsPending);
  Error awaitWrites(ol_queue_handle_t OffloadQueue, size_t Begin, size_t End)
      REQUIRES(Mutex);

  /// The valid copies of each range, by the range's start. A range that was
  /// never written has none.
  RangeMap Ranges GUARDED_BY(Mutex);
  /// The writes that may be unfinished, newest first.
  std::list<Write> Writes GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
