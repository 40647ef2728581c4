//===- Region.cpp - Running a target region -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Region.h"

#include "MapClauses.h"
#include "Ompt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace omptarget {
namespace {

/// The private copies of a region: one allocation, and one transfer for all
/// that are small.
class PrivateCopies {
public:
  PrivateCopies(DataEnvironment &On, MapList &Items) : On(On), Items(Items) {}
  PrivateCopies(const PrivateCopies &) = delete;
  ~PrivateCopies() {
    if (Storage)
      cantFail(ompt::operate(ompt::Delete, {Storage.get(), On.Number}, {}, 0));
  }

  /// Sets the items' `Translated`, after entry.
  Error start(Stream &Commands);

private:
  struct Slot {
    MapItem *Item;
    /// What it is a copy of.
    Range Host;
    size_t Offset = 0;
    bool IsPacked = false;
  };

  void collect();
  const Slot *findSlot(char *Host) const;
  char *translate(char *Pointer, char *Pointee);
  void setPointer(char *Host, char *Value);
  void bindPointers();

  static constexpr size_t MaxPackedSize = 4096, MaxAlignment = 4096;

  DataEnvironment &On;
  MapList &Items;
  SmallVector<Slot, 8> Slots;
  SmallVector<char, 256> Packed;
  Buffer Storage;
};

void PrivateCopies::collect() {
  for (MapItem &Item : Items)
    if (Item.is(OMP_MAP_PRIVATE)) {
      char *Begin = Item.is(OMP_MAP_ATTACH) ? Item.Base : Item.Begin;
      Slots.push_back({&Item, {Begin, Begin + Item.Size}});
    }
  // A private lambda may capture by reference what nothing else brings along.
  for (MapItem &Item : Items) {
    if (!Item.isCapture() || !findSlot(Item.Base) || findSlot(Item.Begin) ||
        Item.Size == 0 || On.sharesMemory())
      continue;
    std::lock_guard Lock(On.Table.Mutex);
    if (!On.Table.find(Item.getRange()))
      Slots.push_back({&Item, Item.getRange()});
  }
  for (Slot &Next : Slots)
    Next.IsPacked = Next.Item->is(OMP_MAP_ATTACH) || Next.Item->isCapture() ||
                    Next.Host.size() <= MaxPackedSize ||
                    any_of(Items, [&](const MapItem &Field) {
                      if (Field.is(MapMemberPointer))
                        return Next.Host.contains(Field.getMemberPointer());
                      return Field.isCapture() &&
                             Next.Host.overlaps({Field.Base, Field.Base + 1});
                    });
  std::ranges::partition(Slots, &Slot::IsPacked);
}

const PrivateCopies::Slot *PrivateCopies::findSlot(char *Host) const {
  auto *It = find_if(Slots, [&](const Slot &Next) {
    return Next.Host.overlaps({Host, Host + 1});
  });
  return It == Slots.end() ? nullptr : It;
}

/// The device's value of a pointer through which \p Pointee is reached.
char *PrivateCopies::translate(char *Pointer, char *Pointee) {
  if (const Slot *Private = findSlot(Pointee))
    return Storage.get() + Private->Offset + (Pointer - Private->Host.Begin);
  std::lock_guard Lock(On.Table.Mutex);
  Mapping *Whole = On.Table.match(Pointee);
  return Whole ? Whole->translate(Pointer) : Pointer;
}

void PrivateCopies::setPointer(char *Host, char *Value) {
  if (const Slot *Holder = findSlot(Host))
    writePointer(&Packed[Holder->Offset + (Host - Holder->Host.Begin)], Value);
}

void PrivateCopies::bindPointers() {
  for (const MapItem &Item : Items) {
    if (Item.is(MapMemberPointer) && Item.Translated)
      setPointer(Item.getMemberPointer().Begin, Item.Translated);
    if (!Item.isCapture() &&
        !(Item.is(OMP_MAP_PRIVATE) && Item.is(OMP_MAP_ATTACH)))
      continue;
    setPointer(Item.Base, translate(Item.getOrigin(), Item.Begin));
    // A captured pointer comes with an empty section of what it points to.
    if (Item.isCapture() && Item.Size == sizeof(char *))
      for (const MapItem &Other : Items)
        if (Other.Size == 0 && !Other.is(OMP_MAP_LITERAL) &&
            Other.Base == readPointer(Item.Begin))
          setPointer(Item.Begin, Other.Translated);
  }
}

Error PrivateCopies::start(Stream &Commands) {
  collect();
  if (Slots.empty())
    return Error::success();

  size_t Size = 0, Alignment = 1;
  for (Slot &Next : Slots) {
    size_t Own =
        MinAlign(uintptr_t(Next.Host.Begin) | Next.Host.size(), MaxAlignment);
    Alignment = std::max(Alignment, Own);
    Next.Offset = alignTo(Size, Own);
    Size = Next.Offset + Next.Host.size();
    if (Next.IsPacked) {
      Packed.resize(Next.Offset);
      Packed.append(Next.Host.Begin, Next.Host.End);
    }
  }
  ompt::Endpoint Made{nullptr, On.Number};
  if (Error Err = ompt::operate(ompt::Allocate, {}, Made, Size, [&] {
        Error Failed = On.Target.allocate(std::max<size_t>(Size, 1), Alignment)
                           .moveInto(Storage);
        Made.Address = Storage.get();
        return Failed;
      }))
    return makeError("no room for private variables: " +
                     toString(std::move(Err)));
  bindPointers();

  auto CopyIn = [&](char *To, const char *From, size_t Bytes) {
    return ompt::copy(Commands, ompt::CopyIn, {From}, {To, On.Number}, Bytes,
                      [&] { return Commands.copyIn(To, From, Bytes); });
  };
  for (auto [Item, Host, Offset, IsPacked] : Slots) {
    char *Copy = Storage.get() + Offset;
    Item->Translated = Copy + (Item->Base - Host.Begin);
    if (!IsPacked && Item->is(OMP_MAP_TO))
      if (Error Err = CopyIn(Copy, Host.Begin, Host.size()))
        return Err;
  }
  return Packed.empty() ? Error::success()
                        : CopyIn(Storage.get(), Packed.data(), Packed.size());
}

} // namespace

Error runRegion(DataEnvironment &On, DeviceServices &Services,
                const Kernel &Code, const LaunchRequest &Request,
                MapList &Items) {
  // In this order, as a transit waits for the stream when it is destroyed.
  Stream Commands(On.Target);
  PrivateCopies Privates(On, Items);
  TransferPlan Copies(On.Table, Commands, On.Number);

  bool UsesTable = any_of(Items, [](const MapItem &Item) {
    return !Item.is(OMP_MAP_LITERAL) || Item.isCapture();
  });
  if (UsesTable)
    if (Error Err = enterData(On, Items, Copies, /*ForRegion=*/true))
      return Err;
  if (!Commands.isBusy() || Copies.isAwaited(Request.NoWait))
    if (Error Err = Copies.finish())
      return Err;
  if (Error Err = Privates.start(Commands))
    return Err;

  SmallVector<char *, 48> Arguments = {nullptr};
  for (MapItem &Item : Items) {
    if (Item.is(OMP_MAP_TARGET_PARAM))
      Arguments.push_back(Item.is(OMP_MAP_LITERAL) ? Item.Base
                                                   : Item.Translated);
    // It holds for the entry alone.
    Item.Type &= ~OMP_MAP_PRESENT;
  }
  // The kernel ends before references are dropped, or another thread could copy
  // back and free what it still uses.
  auto Run = [&]() -> Error {
    if (Error Err = Code.launch(Commands, Request, Arguments))
      return Err;
    if (Error Err = Copies.prefetch())
      return Err;
    return Copies.finish();
  };
  if (Error Err = Services.explain(Run()))
    return Err;
  return UsesTable ? exitRegion(On, Items, Copies) : Error::success();
}

} // namespace omptarget
