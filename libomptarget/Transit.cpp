//===- Transit.cpp - The copies of one construct --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Transit.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace llvm;

namespace omptarget {

Transit::~Transit() {
  // Still busy only after an error, which the caller has.
  consumeError(Commands.wait());
  release();
}

bool Transit::claims(Range Host) const {
  return Hull.overlaps(Host) && any_of(Copies, [&](const Copy &One) {
           return One.Claimed.overlaps(Host);
         });
}

bool Transit::isBlocked(ArrayRef<MapItem> Items, bool WillFree) {
  auto IsClaimed = [&](Range Host) {
    return any_of(Table.InTransit,
                  [&](const Transit *Other) { return Other->claims(Host); });
  };
  return !Table.InTransit.empty() && any_of(Items, [&](const MapItem &Item) {
    if (Item.is(MapPointerAndObject | MapAttach) &&
        IsClaimed({Item.Base, Item.Base + sizeof(char *)}))
      return true;
    if (!Item.isStorage())
      return false;
    Mapping *Whole = nullptr;
    if (Item.Size == 0)
      Whole = Table.match(Item.Begin);
    else if (WillFree)
      Whole = Table.find(Item.getRange());
    return IsClaimed(Whole ? *Whole : Item.getRange());
  });
}

std::unique_lock<std::mutex> Transit::lockTable(ArrayRef<MapItem> Items,
                                                bool WillFree) {
  std::unique_lock Lock(Table.Mutex);
  while (isBlocked(Items, WillFree)) {
    Table.HasHadWaiters = true;
    Table.Arrived.wait(Lock);
  }
  return Lock;
}

void Transit::add(Direction Way, Mapping &Whole, Range Part, const char *Name) {
  // Members, and the elements of an array with a mapper, come in order.
  if (Whole.LastCopy < Copies.size()) {
    Copy &Last = Copies[Whole.LastCopy];
    if (Last.Whole == &Whole && Last.Way == Way &&
        Last.Host.Begin <= Part.Begin && Part.Begin <= Last.Host.End) {
      Last.Host.End = std::max(Last.Host.End, Part.End);
      return;
    }
  }
  Whole.LastCopy = Copies.size();
  Copies.push_back({Part, Whole.translate(Part.Begin), Name, Way, &Whole});
}

void Transit::seal(bool Exclusive) {
  if (Copies.empty())
    return;
  Hull = Copies.front().Host;
  for (Copy &One : Copies) {
    One.Claimed = One.Whole->isReferenced() ? One.Host : *One.Whole;
    Hull = {std::min(Hull.Begin, One.Claimed.Begin),
            std::max(Hull.End, One.Claimed.End)};
    if (!One.Whole->HasAttachedPointers)
      continue;
    auto First = Table.Attached.lower_bound(One.Host.Begin);
    auto Last = Table.Attached.lower_bound(One.Host.End);
    size_t Count = std::distance(First, Last);
    auto *Pointers = Arena.Allocate<std::pair<char *, char *>>(Count);
    std::uninitialized_copy(First, Last, Pointers);
    One.Pointers = {Pointers, Count};
  }
  Listed = Exclusive;
  if (Listed)
    Table.InTransit.push_back(this);
}

Error Transit::start(Copy &One) {
  size_t Size = One.Host.size();
  if (wants(Info::Transfer))
    inform(DeviceNum, "Copying " +
                          describeStorage(One.Name, One.Host.Begin, Size) +
                          (One.Way == In ? " to" : " from") +
                          " device address " + formatAddress(One.Device));
  char *Host = One.Host.Begin;
  if (!One.Pointers.empty())
    Host = One.Staging = Arena.Allocate<char>(Size + sizeof(char *));
  if (One.Way == Out)
    return Commands.copyOut(Host, One.Device, Size);

  if (One.Staging)
    std::memcpy(One.Staging, One.Host.Begin, Size);
  for (auto [Address, Value] : One.Pointers)
    std::memcpy(One.Staging + (Address - One.Host.Begin), &Value,
                sizeof(Value));
  return Commands.copyIn(One.Device, Host, Size);
}

Error Transit::start() {
  for (Copy &One : Copies)
    if (Error Err = start(One))
      return makeError(
          "cannot copy " +
          describeStorage(One.Name, One.Host.Begin, One.Host.size()) + ": " +
          toString(std::move(Err)));
  return Error::success();
}

/// Delivers what lies between the attached pointers.
void Transit::unstage(const Copy &One) {
  char *Next = One.Host.Begin;
  auto DeliverUpTo = [&](char *End) {
    if (Next < End)
      std::memcpy(Next, One.Staging + (Next - One.Host.Begin), End - Next);
  };
  for (char *Address : make_first_range(One.Pointers)) {
    DeliverUpTo(Address);
    Next = Address + sizeof(char *);
  }
  DeliverUpTo(One.Host.End);
}

Error Transit::finish() {
  if (Error Err = Commands.wait())
    return Err;
  for (const Copy &One : Copies)
    if (One.Staging && One.Way == Out)
      unstage(One);
  release();
  Copies.clear();
  Kept.clear();
  return Error::success();
}

void Transit::release() {
  if (!std::exchange(Listed, false))
    return;
  std::lock_guard Lock(Table.Mutex);
  erase(Table.InTransit, this);
  if (Table.HasHadWaiters)
    Table.Arrived.notify_all();
}

} // namespace omptarget
