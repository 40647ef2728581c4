//===- Storage.h - Contents that follow their users -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_STORAGE_H
#define OFFLOAD_ADAPTERS_UR_STORAGE_H

#include "Context.h"

#include <list>
#include <map>

namespace adapter {

enum class Access {
  Read,
  Update,
  /// Writes every byte of the range, so the old ones need not come.
  Overwrite,
  /// Readies the copy for that, but gives up no other. For a command that may
  /// be refused; if it is not, confirm() follows.
  Reserve
};

/// The contents of a buffer or an image. Each device of the context, and the
/// host, gets a copy at its first use, and a range moves when a copy that lacks
/// it is used. The client orders a write with all other uses of its range. This
/// orders the moves, with each other and, where there are several devices,
/// after the writes. Thread-safe.
class Storage {
public:
  virtual ~Storage() = default;

  /// Brings a range up to date in the copy of \p Slot, ahead of \p Lane's next
  /// command, or now if that is null. Returns the whole copy. \p IsHeld says
  /// that the lane waits for a native event.
  Expected<void *> acquire(ol_queue_handle_t Lane, unsigned Slot, size_t Offset,
                           size_t Count, Access How, bool IsHeld = false);

  /// Says that the command after Access::Reserve writes the range.
  void confirm(unsigned Slot, size_t Offset, size_t Count);
  /// Says that the last command of \p Lane writes the range.
  Error noteWrite(ol_queue_handle_t Lane, size_t Offset, size_t Count);

  unsigned getHostSlot() const { return Owner->getMembers().size(); }

  const Ref<Context> Owner;
  /// In bytes. An image counts as one.
  const size_t Size;

protected:
  Storage(Context &Owner, size_t Size);

  /// Says that \p Place is the copy of \p Slot, and has all of the contents.
  void start(unsigned Slot, void *Place);
  /// A second copy on the host, which is only ever read.
  unsigned getConstantSlot() const { return getHostSlot() + 1; }
  /// Whether the copy of \p Slot is up to date in every range.
  bool holdsAll(unsigned Slot);
  ol_device_handle_t getDevice(unsigned Slot) const;

  /// These two run with the lock held.
  virtual Expected<void *> allocate(unsigned Slot) = 0;
  virtual Error move(ol_queue_handle_t Lane, unsigned To, unsigned From,
                     size_t Offset, size_t Count) = 0;

  /// By slot: an address or an image; null until it is used.
  SmallVector<void *, 4> Places;
  std::mutex Mutex;

private:
  struct Holder {
    bool operator==(const Holder &) const = default;
    unsigned Slot;
    /// The move that brings the range here, unless that is known to be over.
    std::shared_ptr<ol_event_impl_t> Arrival;
    /// The lane of that move, if it is a reader's and waits for a native event.
    ol_queue_handle_t HeldOn = nullptr;
  };
  struct Write {
    size_t Begin, End;
    OwnedEvent Done;
  };
  using RangeMap = std::map<size_t, SmallVector<Holder, 2>>;

  RangeMap::iterator splitAt(size_t Offset);
  size_t getEnd(RangeMap::iterator Range) const;
  /// Joins equal neighbours around the ranges from \p First to \p Limit.
  void coalesce(RangeMap::iterator First, size_t Limit);
  static Error update(Holder &Copy);
  static Error await(ol_queue_handle_t Lane, Holder &Copy, bool &IsPending);
  Error awaitWrites(ol_queue_handle_t Lane, size_t Begin, size_t End);

  /// Who has each range, by its start. Nobody has what was never written.
  RangeMap Ranges;
  /// Those that may be unfinished, oldest first.
  std::list<Write> Writes;
};

} // namespace adapter

#endif
