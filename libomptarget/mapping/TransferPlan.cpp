//===- TransferPlan.cpp - The copies of one construct ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TransferPlan.h"

#include "HostMemory.h"
#include "Ompt.h"
#include "Settings.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace llvm;

namespace omptarget {

bool TransferPlan::isBlocked(const MapItem &Item, bool WillFree) {
  if (Item.is(OMP_MAP_PTR_AND_OBJ | OMP_MAP_ATTACH) &&
      Table.isClaimed(getPointerRange(Item.Base)))
    return true;
  if (Item.is(MapMemberPointer))
    return Table.isClaimed(Item.getMemberPointer());
  if (!Item.isStorage() && !Item.is(MapIfNeeded))
    return false;
  Mapping *Whole = nullptr;
  if (Item.Size == 0)
    Whole = Table.match(Item.Begin);
  else if (WillFree || Table.hasReservations())
    Whole = Table.find(Item.getRange());
  // An exit ignores reservations, because its own are among them.
  if (!WillFree && Whole && Whole->isReserved())
    return true;
  return Table.isClaimed(
      Whole && (WillFree || Item.Size == 0) ? *Whole : Item.getRange());
}

void TransferPlan::awaitOtherPlans(ArrayRef<MapItem> Items, bool WillFree) {
  Table.assertLocked();
  assert(!HasClaim && Copies.empty() && "the last plan is finished");
  for (size_t I = 0;
       I < Items.size() &&
       (Table.hasClaims() || (!WillFree && Table.hasReservations()));) {
    if (!isBlocked(Items[I], WillFree)) {
      ++I;
      continue;
    }
    do
      Table.waitForClaims();
    while (isBlocked(Items[I], WillFree));
    // The earlier items may have been claimed during the wait.
    I = 0;
  }
}

[[gnu::always_inline]] void TransferPlan::add(Direction Way, Mapping &Whole,
                                              Range Part, const char *Name) {
  assert(!HasClaim && "the plan is not sealed yet");
  assert(Whole.contains(Part) && "a copy stays inside its mapping");
  CopiedIn = nullptr;
  // The members of a struct and the elements of an array with a mapper come in
  // order, so most of them extend the mapping's last copy.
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

bool TransferPlan::willCopyIn(Range Host) {
  if (!CopiedIn) {
    CopiedIn = std::make_unique<RangeSet>();
    for (const Copy &One : Copies)
      if (One.Way == In)
        CopiedIn->add(One.Host);
    CopiedIn->sort();
  }
  return CopiedIn->contains(Host);
}

[[gnu::always_inline]] void TransferPlan::keep(const Mapping &Removed) {
  assert(!Removed.isReferenced() && Removed.Storage &&
         "only a counted mapping without references gives up its storage");
  Kept.push_back(Removed.Storage);
  if (Observed.Tool) [[unlikely]]
    Deleted.push_back(Removed.Device);
  if (Observed.Trace) [[unlikely]]
    noteVariable(Commands.getDevice(), OLX_DATA_UNMAPPED, Removed.Name,
                 Removed.Begin, Removed.size());
}

void TransferPlan::expectBack(const Mapping &Whole) {
  if (!Whole.isPacked() || Whole.isOnHost() || Commands.isHost() ||
      (Observed.Tool && ompt::wantsData()))
    return;
  char *End = Whole.Device + Whole.size();
  if (Back.Pack != Whole.Storage)
    Back = {Whole.Storage, Whole.ExclusiveTo, Whole.Device, End};
  Back.Begin = std::min(Back.Begin, Whole.Device);
  Back.End = std::max(Back.End, End);
}

/// Copies the attachments in the range, as the table may change after seal().
void TransferPlan::recordPointers(Copy &One) {
  if (!Arena)
    Arena = std::make_unique<BumpPtrAllocator>();
  auto First = Table.Attached.lower_bound(One.Host.Begin);
  auto Last = Table.Attached.lower_bound(One.Host.End);
  size_t Count = std::distance(First, Last);
  auto *Pointers = Arena->Allocate<std::pair<char *, Attachment>>(Count);
  std::uninitialized_copy(First, Last, Pointers);
  One.Pointers = {Pointers, Count};
}

[[gnu::always_inline]] void TransferPlan::seal(bool Exclusive) {
  Table.assertLocked();
  assert(!HasClaim && "a plan is sealed once");
  CopiedIn = nullptr;
  if (none_of(Copies, [](const Copy &One) { return One.Host.size(); }))
    return Copies.clear();
  Claimed.clear();
  for (Copy &One : Copies) {
    const Mapping &Whole = *One.Whole;
    One.IsOnHost = Whole.isOnHost();
    One.Pack = Whole.isPacked() && !One.IsOnHost ? Whole.Storage : nullptr;
    bool IsInNewPack = Exclusive && One.Pack &&
                       Whole.ExclusiveTo == Table.getCurrentConstruct();
    // The gaps of a new pack hold no data yet, and reading a gap is harmless.
    One.MayBridge = IsInNewPack || One.Way == Out;
    // A merged copy may overwrite any part of a new mapping in a pack, and no
    // part of a mapping that is ending may be mapped again too early.
    Claimed.add(IsInNewPack || !Whole.isReferenced() ? Range(Whole) : One.Host);
    One.IsFetched = Back.Fetched && Whole.ExclusiveTo == Back.Construct &&
                    One.Pack == Back.Pack && Back.Begin <= One.Device &&
                    One.Device + One.Host.size() <= Back.End;
    if (Whole.HasAttachedPointers)
      recordPointers(One);
    if (One.Way == In)
      Table.forgetDevicePointers(One.Host);
  }
  HasClaim = Exclusive;
  if (HasClaim)
    Table.addClaim(Claimed);
}

void TransferPlan::stage(Copy &One) {
  One.Staging = Arena->Allocate<char>(One.Host.size() + sizeof(char *));
  if (One.Way == In)
    stageForDevice(One.Staging, One.Host, One.Pointers);
}

static Error makeCopyError(const char *Name, Range Host, Error Cause) {
  return makeError("cannot copy " +
                   describeStorage(Name, Host.Begin, Host.size()) + ": " +
                   toString(std::move(Cause)));
}

// Merges the neighbouring copies of each pack. Sorting them is safe, because
// copies of one construct that overlap carry the same bytes.
Error TransferPlan::startSmall(MutableArrayRef<const Copy *> Small) {
  if (!std::ranges::is_sorted(Small, {}, &Copy::Device))
    std::ranges::sort(Small, {}, &Copy::Device);
  SmallVector<CopySegment, 40> Segments;
  while (!Small.empty()) {
    const Copy &First = *Small.consume_front();
    Segments.assign(1, First.getSegment());
    for (; !Small.empty(); Small = Small.drop_front()) {
      const Copy &Next = *Small.front();
      if (!Next.Pack || Next.Pack != First.Pack || Next.Way != First.Way ||
          (!Next.MayBridge &&
           Next.Device > Segments.back().Device + Segments.back().Size))
        break;
      Segments.push_back(Next.getSegment());
    }
    if (Error Err = First.Way == In ? Commands.gather(Segments)
                                    : Commands.scatter(Segments))
      return makeCopyError(First.Name, First.Host, std::move(Err));
  }
  return Error::success();
}

/// A tool sees each copy on its own, so this neither merges nor prefetches.
Error TransferPlan::copyForTool(const Copy &One) {
  ompt::Endpoint From{One.Host.Begin}, To{One.Device, DeviceNum};
  if (One.Way == Out)
    std::swap(From, To);
  return ompt::copy(Commands, One.Way == In ? ompt::CopyIn : ompt::CopyOut,
                    From, To, One.Host.size(), [&] { return startAlone(One); });
}

/// Makes or submits a copy that does not merge with others.
[[gnu::always_inline]] Error TransferPlan::startAlone(const Copy &One) {
  auto [Host, Device, Size] = One.getSegment();
  if (One.IsFetched)
    return writeBack(Host, Back.Fetched + (Device - Back.Begin), Size);
  if (One.Way == Out)
    return One.IsOnHost ? copyBack(Host, Device, Size)
                        : Commands.copyOut(Host, Device, Size);
  if (!One.IsOnHost)
    return Commands.copyIn(Device, Host, Size);
  std::memcpy(Device, Host, Size);
  return Error::success();
}

[[gnu::always_inline]] Error TransferPlan::start() {
  size_t SmallSize = Commands.isHost() ? 0 : Settings::get().SmallMapSize;
  SmallVector<const Copy *, 40> Small;
  bool ForTool = Observed.Tool && ompt::wantsData();
  for (Copy &One : Copies) {
    if (One.Host.size() == 0)
      continue;
    if (wants(Info::Transfer))
      inform(DeviceNum,
             "Copying " +
                 describeStorage(One.Name, One.Host.Begin, One.Host.size()) +
                 (One.Way == In ? " to" : " from") + " device address " +
                 formatAddress(One.Device));
    if (!One.Pointers.empty())
      stage(One);
    if (!One.IsFetched && !One.IsOnHost && One.Host.size() <= SmallSize &&
        !ForTool)
      Small.push_back(&One);
    else if (Error Err = ForTool ? copyForTool(One) : startAlone(One))
      return makeCopyError(One.Name, One.Host, std::move(Err));
  }
  return Small.empty() ? Error::success() : startSmall(Small);
}

Error TransferPlan::fetchBack() {
  return Commands.fetch(Back.Begin, Back.End - Back.Begin)
      .moveInto(Back.Fetched);
}

void TransferPlan::notifyObservers() {
  if (Observed.Trace)
    for (const Copy &One : Copies)
      if (One.Host.size())
        noteVariable(Commands.getDevice(),
                     One.Way == In ? OLX_DATA_COPIED_IN : OLX_DATA_COPIED_OUT,
                     One.Name, One.Host.Begin, One.Host.size());
  for (char *Address : Deleted)
    cantFail(ompt::operate(ompt::Delete, {Address, DeviceNum}, {}, 0));
  Deleted.clear();
}

[[gnu::always_inline]] Error TransferPlan::finish() {
  if (Error Err = Commands.wait())
    return Err;
  for (const Copy &One : Copies)
    if (One.Staging && One.Way == Out)
      if (Error Err = writeBackStaged(One.Staging, One.Host, One.Pointers))
        return makeCopyError(One.Name, One.Host, std::move(Err));
  if (Observed.Trace || Observed.Tool) [[unlikely]]
    notifyObservers();
  release();
  Copies.clear();
  return Error::success();
}

void TransferPlan::releaseInTable() {
  assert(!Commands.isBusy() && "no copy uses the claimed or kept storage");
  // Declared before the lock, so that the memory is freed after unlocking.
  SmallVector<std::unique_ptr<Block>, 40> Unused;
  ScopedLock Lock(Table.Mutex);
  for (Block *Storage : Kept) {
    assert(Storage->Users > 0 && "each mapping leaves its block once");
    if (--Storage->Users == 0)
      Unused.emplace_back(Storage);
  }
  Kept.clear();
  if (std::exchange(HasClaim, false))
    Table.removeClaim(Claimed);
}

} // namespace omptarget
