//===- Storage.cpp - The contents of buffers and images -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Storage.h"

namespace adapter {

Storage::Storage(Context &Owner, size_t Size)
    : Owner(&Owner), Size(Size), Copies(getConstantSlot() + 1) {
  Ranges[0];
}

void Storage::initialize(unsigned Slot, void *Copy) {
  ScopedLock Lock(Mutex);
  assert(Ranges.size() == 1 && Ranges[0].empty() &&
         "nothing has used the contents yet");
  Copies[Slot] = Copy;
  Ranges[0] = {{Slot}};
}

bool Storage::isAllValid(unsigned Slot) {
  ScopedLock Lock(Mutex);
  return llvm::all_of(Ranges, [&](const auto &Range) {
    return std::ranges::count(Range.second, Slot, &ValidCopy::Slot);
  });
}

ol_device_handle_t Storage::getDevice(unsigned Slot) const {
  return Slot >= getHostSlot() ? Owner->getHost()
                               : Owner->getAllDevices()[Slot].Offload;
}

Storage::RangeMap::iterator Storage::splitAt(size_t Offset) {
  assert(Offset <= Size && Ranges.contains(0) && "the ranges cover all bytes");
  if (Offset == Size)
    return Ranges.end();
  auto Around = std::prev(Ranges.upper_bound(Offset));
  return Ranges.try_emplace(Offset, Around->second).first;
}

size_t Storage::getEnd(RangeMap::iterator Range) const {
  return ++Range == Ranges.end() ? Size : Range->first;
}

/// Forgets the move into \p Copy if it is complete.
Error Storage::pollMove(ValidCopy &Copy) {
  bool IsOver = false;
  if (Copy.PendingMove)
    if (Error Err = query(IsOver, olGetEventInfo, Copy.PendingMove.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
  if (IsOver)
    Copy = {Copy.Slot};
  return Error::success();
}

/// Makes \p OffloadQueue, or else this thread, wait for the move into \p Copy.
/// Another queue may be making that move, and the client does not order two
/// reads. Sets \p IsPending if a wait was enqueued.
Error Storage::awaitMove(ol_queue_handle_t OffloadQueue, ValidCopy &Copy,
                         bool &IsPending) {
  if (Copy.PendingMove && !OffloadQueue)
    if (Error Err = check(olSyncEvent(Copy.PendingMove.get())))
      return Err;
  if (Error Err = pollMove(Copy))
    return Err;
  ol_event_handle_t PendingMove = Copy.PendingMove.get();
  if (!PendingMove)
    return Error::success();
  IsPending = true;
  return check(olWaitEvents(OffloadQueue, &PendingMove, 1));
}

Error Storage::noteWrite(ol_queue_handle_t OffloadQueue, size_t Offset,
                         size_t Count) {
  assert(tracksWrites() && "a context with one device has no use for this");
  ScopedLock Lock(Mutex);
  for (bool IsOver = true; IsOver && !Writes.empty();) {
    if (Error Err = query(IsOver, olGetEventInfo, Writes.back().Done.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
    if (IsOver)
      Writes.pop_back();
  }
  Write New{Offset, Offset + Count, OffloadQueue};
  if (Error Err = check(create(New.Done, olCreateEvent, OffloadQueue)))
    return Err;
  Writes.push_front(std::move(New));
  return Error::success();
}

Error Storage::awaitWrites(ol_queue_handle_t OffloadQueue, size_t Begin,
                           size_t End) {
  // A queue runs in order, so its newest write to the range stands for all of
  // its earlier ones.
  llvm::SmallDenseMap<ol_queue_handle_t, const Write *> Newest;
  for (auto Each = Writes.begin(); Each != Writes.end();) {
    if (const Write *Newer = Newest.lookup(Each->OffloadQueue)) {
      bool IsCovered = Newer->Begin <= Each->Begin && Each->End <= Newer->End;
      Each = IsCovered ? Writes.erase(Each) : std::next(Each);
      continue;
    }
    if (ol_event_handle_t Done = Each->Done.get();
        Each->Begin < End && Begin < Each->End) {
      if (Error Err = check(OffloadQueue ? olWaitEvents(OffloadQueue, &Done, 1)
                                         : olSyncEvent(Done)))
        return Err;
      Newest[Each->OffloadQueue] = &*Each;
    }
    ++Each;
  }
  return Error::success();
}

Expected<void *> Storage::acquire(ol_queue_handle_t OffloadQueue, unsigned Slot,
                                  size_t Offset, size_t Count, Access How,
                                  bool IsBlocked) {
  assert(Offset <= Size && Count <= Size - Offset &&
         "the caller has checked the range");
  assert((Slot != getConstantSlot() || How == Access::Read) &&
         "const data is never written");
  ScopedLock Lock(Mutex);
  if (!Copies[Slot])
    if (Error Err = allocate(Slot).moveInto(Copies[Slot]))
      return Err;
  // Usually this copy is already the only valid one.
  auto Around = std::prev(Ranges.upper_bound(Offset));
  if (Count == 0 ||
      (Offset + Count <= getEnd(Around) && Around->second.size() == 1 &&
       Around->second[0] == ValidCopy{Slot}))
    return Copies[Slot];

  auto First = splitAt(Offset), End = splitAt(Offset + Count);
  SmallVector<RangeMap::iterator, 2> Moved;
  bool IsPending = false;
  for (auto Range = First; Range != End; ++Range) {
    auto &Valid = Range->second;
    auto *Here = std::ranges::find(Valid, Slot, &ValidCopy::Slot);
    // The move into this copy is blocked on another queue, by a native event
    // that might be signalled only after this read. So this read makes its own
    // move.
    if (Here != Valid.end() && How == Access::Read && Here->BlockedOn &&
        Here->BlockedOn != OffloadQueue) {
      if (Error Err = pollMove(*Here))
        return Err;
      if (Here->BlockedOn) {
        Valid.erase(Here);
        Here = Valid.end();
      }
    }
    if (Here != Valid.end()) {
      if (Error Err = awaitMove(OffloadQueue, *Here, IsPending))
        return Err;
    } else if ((How == Access::Read || How == Access::Update) &&
               !Valid.empty()) {
      if (Error Err = awaitMove(OffloadQueue, Valid[0], IsPending))
        return Err;
      if (Error Err = awaitWrites(OffloadQueue, Range->first, getEnd(Range)))
        return Err;
      if (Error Err = move(OffloadQueue, Slot, Valid[0].Slot, Range->first,
                           getEnd(Range) - Range->first))
        return Err;
      Moved.push_back(Range);
    }
  }
  if (How == Access::Reserve)
    return Copies[Slot];

  // A write needs this event too. If its command is refused, later users must
  // still wait for the moves that were enqueued for it.
  OwnedEvent PendingMove;
  if (OffloadQueue && (!Moved.empty() || (IsPending && How != Access::Read)))
    if (Error Err = check(create(PendingMove, olCreateEvent, OffloadQueue)))
      return Err;
  ValidCopy New{Slot, std::move(PendingMove)};
  if (How == Access::Read) {
    New.BlockedOn = IsBlocked ? OffloadQueue : nullptr;
    for (auto Range : Moved)
      Range->second.push_back(New);
  } else {
    First->second = {New};
    Ranges.erase(std::next(First), End);
  }

  coalesce(First, Offset + Count);
  return Copies[Slot];
}

void Storage::confirmWrite(unsigned Slot, size_t Offset, size_t Count) {
  if (Count == 0)
    return;
  ScopedLock Lock(Mutex);
  auto First = splitAt(Offset), End = splitAt(Offset + Count);
  First->second = {{Slot}};
  Ranges.erase(std::next(First), End);
  coalesce(First, Offset + Count);
}

void Storage::coalesce(RangeMap::iterator First, size_t Limit) {
  auto Range = First == Ranges.begin() ? First : std::prev(First);
  while (Range->first < Limit && std::next(Range) != Ranges.end())
    if (Range->second == std::next(Range)->second)
      Ranges.erase(std::next(Range));
    else
      ++Range;
}

} // namespace adapter
