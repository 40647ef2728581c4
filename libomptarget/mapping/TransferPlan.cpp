//===- TransferPlan.cpp - The copies of one construct ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TransferPlan.h"

#include "HostMemory.h"
#include "Ompt.h"
#include "Settings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

TransferPlan::~TransferPlan() {
  // Still busy only after an error, which the caller has.
  consumeError(Commands.wait());
  release();
}

bool TransferPlan::claims(Range Host) const {
  return Bounds.overlaps(Host) && any_of(Copies, [&](const Copy &One) {
           return One.Claimed.overlaps(Host);
         });
}

bool TransferPlan::isBlocked(ArrayRef<MapItem> Items, bool WillFree) {
  auto IsClaimed = [&](Range Host) {
    return any_of(Table.ActivePlans, [&](const TransferPlan *Other) {
      return Other->claims(Host);
    });
  };
  return !Table.ActivePlans.empty() && any_of(Items, [&](const MapItem &Item) {
    if (Item.is(OMP_MAP_PTR_AND_OBJ | OMP_MAP_ATTACH) &&
        IsClaimed(getPointerRange(Item.Base)))
      return true;
    if (Item.is(MapMemberPointer))
      return IsClaimed(Item.getMemberPointer());
    if (!Item.isStorage() && !Item.is(MapIfNeeded))
      return false;
    Mapping *Whole = nullptr;
    if (Item.Size == 0)
      Whole = Table.match(Item.Begin);
    else if (WillFree)
      Whole = Table.find(Item.getRange());
    return IsClaimed(Whole ? *Whole : Item.getRange());
  });
}

std::unique_lock<std::mutex> TransferPlan::lockTable(ArrayRef<MapItem> Items,
                                                     bool WillFree) {
  std::unique_lock Lock(Table.Mutex);
  while (isBlocked(Items, WillFree)) {
    Table.HasHadWaiters = true;
    Table.PlanFinished.wait(Lock);
  }
  return Lock;
}

void TransferPlan::add(Direction Way, Mapping &Whole, Range Part,
                       const char *Name) {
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

bool TransferPlan::willCopyIn(Range Host) const {
  return any_of(Copies, [&](const Copy &One) {
    return One.Way == In && One.Host.contains(Host);
  });
}

void TransferPlan::keep(const Mapping &Removed) {
  Kept.push_back(Removed.Storage);
  if (Observed.Tool) [[unlikely]]
    Deleted.push_back(Removed.Device);
  if (Observed.Trace) [[unlikely]]
    noteVariable(Commands.getDevice(), OLX_DATA_UNMAPPED, Removed.Name,
                 Removed.Begin, Removed.size());
}

void TransferPlan::expectBack(const Mapping &Whole) {
  if (!Whole.isPacked() || Commands.isHost() ||
      (Observed.Tool && ompt::wantsData()))
    return;
  char *End = Whole.Device + Whole.size();
  if (Back.Pack != Whole.Storage)
    Back = {Whole.Storage, Whole.ExclusiveTo, Whole.Device, End};
  Back.Begin = std::min(Back.Begin, Whole.Device);
  Back.End = std::max(Back.End, End);
}

void TransferPlan::notePointers(Copy &One) {
  auto First = Table.Attached.lower_bound(One.Host.Begin);
  auto Last = Table.Attached.lower_bound(One.Host.End);
  size_t Count = std::distance(First, Last);
  auto *Pointers = Arena.Allocate<std::pair<char *, Attachment>>(Count);
  std::uninitialized_copy(First, Last, Pointers);
  One.Pointers = {Pointers, Count};
}

void TransferPlan::seal(bool Exclusive) {
  if (none_of(Copies, [](const Copy &One) { return One.Host.size(); }))
    return Copies.clear();
  Bounds = Copies.front().Host;
  for (Copy &One : Copies) {
    const Mapping &Whole = *One.Whole;
    bool IsInNewPack =
        Exclusive && Whole.isPacked() && Whole.ExclusiveTo == Table.Constructs;
    One.Claimed =
        Whole.isReferenced() && !IsInNewPack ? One.Host : Range(Whole);
    Bounds = {std::min(Bounds.Begin, One.Claimed.Begin),
              std::max(Bounds.End, One.Claimed.End)};
    One.Pack = Whole.isPacked() ? Whole.Storage : nullptr;
    One.MayBridge = One.Way == Out || IsInNewPack;
    One.IsFetched = Back.Fetched && Whole.ExclusiveTo == Back.Construct &&
                    One.Pack == Back.Pack && Back.Begin <= One.Device &&
                    One.Device + One.Host.size() <= Back.End;
    if (Whole.HasAttachedPointers)
      notePointers(One);
    if (One.Way == In && Table.knowsDevicePointers())
      Table.forgetDivergence(One.Host);
  }
  IsActive = Exclusive;
  if (IsActive)
    Table.ActivePlans.push_back(this);
}

void TransferPlan::stage(Copy &One) {
  One.Staging = Arena.Allocate<char>(One.Host.size() + sizeof(char *));
  if (One.Way == In)
    stageForDevice(One.Staging, One.Host, One.Pointers);
}

static Error makeCopyError(const char *Name, Range Host, Error Cause) {
  return makeError("cannot copy " +
                   describeStorage(Name, Host.Begin, Host.size()) + ": " +
                   toString(std::move(Cause)));
}

// The order of a construct's copies does not matter: where they overlap, they
// carry the same bytes.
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

Error TransferPlan::copyForTool(const Copy &One) {
  auto [Host, Device, Size] = One.getSegment();
  ompt::Endpoint From{One.Host.Begin}, To{Device, DeviceNum};
  if (One.Way == Out)
    std::swap(From, To);
  return ompt::copy(Commands, One.Way == In ? ompt::CopyIn : ompt::CopyOut,
                    From, To, Size, [&] {
                      return One.Way == In
                                 ? Commands.copyIn(Device, Host, Size)
                                 : Commands.copyOut(Host, Device, Size);
                    });
}

Error TransferPlan::start() {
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
    auto [Host, Device, Size] = One.getSegment();
    if (!One.IsFetched && Size <= SmallSize && !ForTool)
      Small.push_back(&One);
    else if (Error Err =
                 One.IsFetched
                     ? writeBack(Host, Back.Fetched + (Device - Back.Begin),
                                 Size)
                 : ForTool       ? copyForTool(One)
                 : One.Way == In ? Commands.copyIn(Device, Host, Size)
                                 : Commands.copyOut(Host, Device, Size))
      return makeCopyError(One.Name, One.Host, std::move(Err));
  }
  return startSmall(Small);
}

Error TransferPlan::prefetch() {
  if (!Back.Pack)
    return Error::success();
  return Commands.fetch(Back.Begin, Back.End - Back.Begin)
      .moveInto(Back.Fetched);
}

Error TransferPlan::finish() {
  if (Error Err = Commands.wait())
    return Err;
  for (const Copy &One : Copies)
    if (One.Staging && One.Way == Out)
      if (Error Err = writeBackStaged(One.Staging, One.Host, One.Pointers))
        return makeCopyError(One.Name, One.Host, std::move(Err));
  if (Observed.Trace) [[unlikely]]
    for (const Copy &One : Copies)
      if (One.Host.size())
        noteVariable(Commands.getDevice(),
                     One.Way == In ? OLX_DATA_COPIED_IN : OLX_DATA_COPIED_OUT,
                     One.Name, One.Host.Begin, One.Host.size());
  for (char *Address : Deleted)
    cantFail(ompt::operate(ompt::Delete, {Address, DeviceNum}, {}, 0));
  Deleted.clear();
  release();
  Copies.clear();
  return Error::success();
}

void TransferPlan::release() {
  if (!IsActive && Kept.empty())
    return;
  SmallVector<Buffer, 40> Unused;
  std::lock_guard Lock(Table.Mutex);
  for (Block *Storage : Kept)
    if (Buffer Memory = Table.leaveBlock(*Storage))
      Unused.push_back(std::move(Memory));
  Kept.clear();
  if (!std::exchange(IsActive, false))
    return;
  erase(Table.ActivePlans, this);
  if (Table.HasHadWaiters)
    Table.PlanFinished.notify_all();
}

} // namespace omptarget
