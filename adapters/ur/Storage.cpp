//===- Storage.cpp - Contents that follow their users ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Storage.h"

namespace adapter {

Storage::Storage(Context &Owner, size_t Size)
    : Owner(&Owner), Size(Size), Places(getConstantSlot() + 1) {
  Ranges[0];
}

void Storage::start(unsigned Slot, void *Place) {
  Places[Slot] = Place;
  Ranges[0] = {{Slot}};
}

bool Storage::holdsAll(unsigned Slot) {
  std::lock_guard Lock(Mutex);
  return llvm::all_of(Ranges, [&](const auto &Range) {
    return std::ranges::count(Range.second, Slot, &Holder::Slot);
  });
}

ol_device_handle_t Storage::getDevice(unsigned Slot) const {
  return Slot >= getHostSlot() ? Owner->getHost()
                               : Owner->getMembers()[Slot].Offload;
}

Storage::RangeMap::iterator Storage::splitAt(size_t Offset) {
  if (Offset == Size)
    return Ranges.end();
  auto Around = std::prev(Ranges.upper_bound(Offset));
  return Ranges.try_emplace(Offset, Around->second).first;
}

size_t Storage::getEnd(RangeMap::iterator Range) const {
  return ++Range == Ranges.end() ? Size : Range->first;
}

/// Forgets the move if it is over.
Error Storage::update(Holder &Copy) {
  bool IsOver = false;
  if (Copy.Arrival)
    if (Error Err = query(IsOver, olGetEventInfo, Copy.Arrival.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
  if (IsOver)
    Copy = {Copy.Slot};
  return Error::success();
}

/// Another lane may be making the move, and two reads are not ordered.
Error Storage::await(ol_queue_handle_t Lane, Holder &Copy, bool &IsPending) {
  if (Copy.Arrival && !Lane)
    if (Error Err = check(olSyncEvent(Copy.Arrival.get())))
      return Err;
  if (Error Err = update(Copy))
    return Err;
  ol_event_handle_t Arrival = Copy.Arrival.get();
  if (!Arrival)
    return Error::success();
  IsPending = true;
  return check(olWaitEvents(Lane, &Arrival, 1));
}

Error Storage::noteWrite(ol_queue_handle_t Lane, size_t Offset, size_t Count) {
  if (Owner->getMembers().size() == 1)
    return Error::success();
  std::lock_guard Lock(Mutex);
  for (bool IsOver = true; IsOver && !Writes.empty();) {
    if (Error Err = query(IsOver, olGetEventInfo, Writes.front().Done.get(),
                          OL_EVENT_INFO_IS_COMPLETE))
      return Err;
    if (IsOver)
      Writes.pop_front();
  }
  Write New{Offset, Offset + Count};
  if (Error Err = check(create(New.Done, olCreateEvent, Lane)))
    return Err;
  Writes.push_back(std::move(New));
  return Error::success();
}

Error Storage::awaitWrites(ol_queue_handle_t Lane, size_t Begin, size_t End) {
  for (const Write &Each : Writes)
    if (ol_event_handle_t Done = Each.Done.get();
        Each.Begin < End && Begin < Each.End)
      if (Error Err =
              check(Lane ? olWaitEvents(Lane, &Done, 1) : olSyncEvent(Done)))
        return Err;
  return Error::success();
}

Expected<void *> Storage::acquire(ol_queue_handle_t Lane, unsigned Slot,
                                  size_t Offset, size_t Count, Access How,
                                  bool IsHeld) {
  std::lock_guard Lock(Mutex);
  if (!Places[Slot])
    if (Error Err = allocate(Slot).moveInto(Places[Slot]))
      return Err;
  auto Around = std::prev(Ranges.upper_bound(Offset));
  if (Count == 0 ||
      (Offset + Count <= getEnd(Around) && Around->second.size() == 1 &&
       Around->second[0] == Holder{Slot}))
    return Places[Slot];

  auto First = splitAt(Offset), End = splitAt(Offset + Count);
  SmallVector<RangeMap::iterator, 2> Moved;
  bool IsPending = false;
  for (auto Range = First; Range != End; ++Range) {
    auto &Holders = Range->second;
    auto *Here = std::ranges::find(Holders, Slot, &Holder::Slot);
    // That event may be signalled only after this read, which therefore makes
    // a move of its own.
    if (Here != Holders.end() && How == Access::Read && Here->HeldOn &&
        Here->HeldOn != Lane) {
      if (Error Err = update(*Here))
        return Err;
      if (Here->HeldOn) {
        Holders.erase(Here);
        Here = Holders.end();
      }
    }
    if (Here != Holders.end()) {
      if (Error Err = await(Lane, *Here, IsPending))
        return Err;
    } else if ((How == Access::Read || How == Access::Update) &&
               !Holders.empty()) {
      if (Error Err = await(Lane, Holders[0], IsPending))
        return Err;
      if (Error Err = awaitWrites(Lane, Range->first, getEnd(Range)))
        return Err;
      if (Error Err = move(Lane, Slot, Holders[0].Slot, Range->first,
                           getEnd(Range) - Range->first))
        return Err;
      Moved.push_back(Range);
    }
  }
  if (How == Access::Reserve)
    return Places[Slot];

  // Also for a write, whose command may yet be refused.
  OwnedEvent Arrival;
  if (Lane && (!Moved.empty() || (IsPending && How != Access::Read)))
    if (Error Err = check(create(Arrival, olCreateEvent, Lane)))
      return Err;
  Holder New{Slot, std::move(Arrival)};
  if (How == Access::Read) {
    New.HeldOn = IsHeld ? Lane : nullptr;
    for (auto Range : Moved)
      Range->second.push_back(New);
  } else {
    First->second = {New};
    Ranges.erase(std::next(First), End);
  }

  coalesce(First, Offset + Count);
  return Places[Slot];
}

void Storage::confirm(unsigned Slot, size_t Offset, size_t Count) {
  if (Count == 0)
    return;
  std::lock_guard Lock(Mutex);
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
