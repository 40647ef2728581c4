//===- MapClauses.cpp - OpenMP's rules for map clauses --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MapClauses.h"

#include "HostMemory.h"
#include "MappingAllocator.h"
#include "MemberPointers.h"
#include "Ompt.h"
#include "Settings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {
namespace {

Error makeAbsentError(const MapItem &Item) {
  return makeError(Item.describe() +
                   " has the 'present' modifier, but is not on the device");
}

void noteAbsent(const DataEnvironment &On, const MapItem &Item) {
  if (wants(Info::NoMapping))
    inform(On.Number, "No mapping for " + Item.describe());
}

/// Returns the mapping that contains \p Item, or null. For an implicit item, a
/// mapping of any part will do.
Mapping *findMapping(MappingTable &Table, const MapItem &Item)
    REQUIRES(Table.Mutex) {
  if (Item.Size == 0)
    return Table.match(Item.Begin);
  Mapping *Found = Table.find(Item.getRange());
  return Found && (Found->contains(Item.getRange()) ||
                   Item.is(OMP_MAP_IMPLICIT) || Item.OnlyAddress)
             ? Found
             : nullptr;
}

Mapping::References &getReferences(Mapping &Whole, const MapItem &Item) {
  return Item.is(OMP_MAP_OMPX_HOLD) ? Whole.Held : Whole.Dynamic;
}

/// The entry to one construct.
class DataEntry {
public:
  DataEntry(DataEnvironment &On, TransferPlan &Copies, bool ForRegion)
      : On(On), Table(On.Table), Copies(Copies), ForRegion(ForRegion),
        Storage(On.Target, Table, ForRegion) {}

  /// Maps \p Items and plans their copies.
  Error run(MapList &Items) EXCLUDES(Table.Mutex);

private:
  /// Whether this construct has made the mapping.
  bool isNew(const Mapping &Whole) const {
    return Whole.ExclusiveTo == Construct;
  }
  void retain(Mapping &Whole, const MapItem &Item) REQUIRES(Table.Mutex);
  // These two work on the first item of \p Rest. The items after it decide the
  // size of a new pack.
  Expected<Mapping *> create(ArrayRef<MapItem> Rest) REQUIRES(Table.Mutex);
  Error mapStorage(MutableArrayRef<MapItem> Rest) REQUIRES(Table.Mutex);
  Error mapAddress(MapItem &Item) REQUIRES(Table.Mutex);
  void attach(const MapItem &Item) REQUIRES(Table.Mutex);

  DataEnvironment &On;
  MappingTable &Table;
  TransferPlan &Copies;
  const bool ForRegion;
  MappingAllocator Storage;
  uint64_t Construct = 0;
  const Observers Observed = Observers::get();
};

void DataEntry::retain(Mapping &Whole, const MapItem &Item) {
  Mapping::References &References = getReferences(Whole, Item);
  if (std::exchange(References.ChangedBy, Construct) == Construct)
    return;
  ++References.Count;
  if (!isNew(Whole))
    Whole.ExclusiveTo = 0;
  if (wants(isNew(Whole) ? Info::MappingChanged : Info::MappingExists))
    inform(On.Number, (isNew(Whole) ? "Mapped " : "Found ") + Whole.describe());
}

Expected<Mapping *> DataEntry::create(ArrayRef<MapItem> Rest) {
  const MapItem &Item = Rest.front();
  MappingAllocator::Placement Where{};
  ompt::Endpoint Made{nullptr, On.Number};
  auto Place = [&] {
    Error Err = Storage.place(Rest).moveInto(Where);
    Made.Address = Where.Address;
    return Err;
  };
  if (Error Err = Observed.Tool ? ompt::operate(ompt::Allocate, {Item.Begin},
                                                Made, Item.Size, Place)
                                : Place())
    return makeError("no room for " + Item.describe() + ": " +
                     toString(std::move(Err)));
  if (Observed.Trace) [[unlikely]]
    noteVariable(On.Target.Handle, OLX_DATA_MAPPED, Item.Name, Item.Begin,
                 Item.Size);
  Mapping &New = Table.insert(Item.getRange());
  New.Device = Where.Address;
  New.Storage = Where.Storage;
  if (New.isReserved())
    Table.addReservation();
  New.Base = Item.getOrigin();
  // A pointer to the base of a section matches the new mapping too.
  if (New.Base != New.Begin)
    Table.forgetSearches({New.Base, New.Base + 1});
  New.Name = Item.Name;
  New.ExclusiveTo = Construct;
  // A merged copy of its neighbours may overwrite the mapping. An empty copy
  // claims it, so that no other construct fills it before that.
  if (New.isPacked() && !New.isOnHost() && !Item.is(OMP_MAP_TO))
    Copies.add(TransferPlan::In, New, {New.Begin, New.Begin}, Item.Name);
  return &New;
}

Error DataEntry::mapStorage(MutableArrayRef<MapItem> Rest) {
  MapItem &Item = Rest.front();
  Range Host = Item.getRange();
  Item.Translated = Item.getOrigin();
  Mapping *Whole = Table.find(Host);
  if (Whole && !Whole->contains(Host) && !Item.is(OMP_MAP_IMPLICIT))
    return makeError(
        Item.describe() + " overlaps " +
        describeStorage(Whole->Name, Whole->Begin, Whole->size()) +
        ", which is already mapped and cannot grow; map the larger one first");
  if (!Whole && On.sharesMemory() && !Item.is(OMP_MAP_CLOSE))
    return Error::success();
  if (Item.is(OMP_MAP_PRESENT) && (!Whole || isNew(*Whole)))
    return makeAbsentError(Item);
  if (!Whole)
    if (Error Err = create(Rest).moveInto(Whole))
      return Err;

  retain(*Whole, Item);
  if (Item.is(OMP_MAP_TO) && (isNew(*Whole) || Item.is(OMP_MAP_ALWAYS)))
    Copies.add(TransferPlan::In, *Whole, Host.within(*Whole), Item.Name);
  if (Item.is(OMP_MAP_FROM) && isNew(*Whole))
    Copies.expectBack(*Whole);
  Item.Translated = Whole->translate(Item.Translated);
  return Error::success();
}

/// Translates an item that maps no storage, such as a pointer. One that matches
/// no mapping keeps its value.
Error DataEntry::mapAddress(MapItem &Item) {
  Item.Translated = Item.getOrigin();
  Mapping *Whole = findMapping(Table, Item);
  if (Whole) {
    if (Item.isStorage())
      retain(*Whole, Item);
    Item.Translated = Whole->translate(Item.Translated);
    return Error::success();
  }
  if (Item.is(OMP_MAP_PRESENT) && !On.sharesMemory())
    return makeAbsentError(Item);
  noteAbsent(On, Item);
  Item.OnlyAddress = true;
  return Error::success();
}

/// Attaches the pointer at the item's base to the item's storage.
void DataEntry::attach(const MapItem &Item) {
  // The pointer may be the start of a larger descriptor, such as Fortran's,
  // which is copied with it.
  Range Pointer{Item.Base,
                Item.Base +
                    (Item.is(OMP_MAP_ATTACH) ? Item.Size : sizeof(char *))};
  Mapping *Holder = Table.find(Pointer);
  if (!Holder || !Holder->contains(Pointer)) {
    if (!ForRegion && Item.is(OMP_MAP_ATTACH))
      awaitHolder(Table, Item);
    return;
  }
  Mapping *Pointee = Item.is(OMP_MAP_ATTACH) ? Table.match(Item.Begin)
                                             : findMapping(Table, Item);
  if (!Pointee) {
    // The device gets the host's value if it can use the host's memory, or if
    // its pointer would otherwise stay uninitialized.
    if (On.sharesMemory() || (isNew(*Holder) && !Item.is(OMP_MAP_ATTACH))) {
      Table.Attached.erase(Pointer.Begin);
      Copies.add(TransferPlan::In, *Holder, Pointer, Item.Name);
    }
    return;
  }
  if (Item.is(OMP_MAP_ATTACH) && !isNew(*Holder) && !isNew(*Pointee) &&
      !Item.is(OMP_MAP_ALWAYS) && !Settings::get().AlwaysAttach)
    return;

  char *Value = Pointee->translate(Item.getOrigin());
  Attachment Old = std::exchange(Table.Attached[Pointer.Begin], {Value});
  bool Same = Old.Device == Value && !Old.isInferred();
  Holder->HasAttachedPointers = true;
  if (!Same || isNew(*Pointee) || Item.is(OMP_MAP_ALWAYS))
    Copies.add(TransferPlan::In, *Holder, Pointer, Item.Name);
}

// All storage is mapped before any pointer is translated or attached, so that
// the order of the clauses does not matter.
Error DataEntry::run(MapList &Items) {
  ScopedLock Lock(Table.Mutex);
  Copies.awaitOtherPlans(Items, /*WillFree=*/false);
  Construct = Table.beginConstruct();
  bool HasHints = any_of(Items, [](const MapItem &Item) {
    return Item.is(MapMemberPointer | MapStructHint | MapPointerGraph);
  });
  if (HasHints && !On.sharesMemory()) {
    includeWholeObject(Table, Items);
    includeMemberPointers(Table, Items);
  }
  for (MapItem &Item : Items)
    if (Item.isStorage() && Item.Size)
      if (Error Err = mapStorage({&Item, Items.end()}))
        return Err;
  for (MapItem &Item : Items) {
    if (Item.is(OMP_MAP_PRIVATE))
      continue;
    if (!Item.is(OMP_MAP_LITERAL | OMP_MAP_ATTACH) &&
        (Item.Size == 0 || Item.OnlyAddress))
      if (Error Err = mapAddress(Item))
        return Err;
    if (Item.is(OMP_MAP_PTR_AND_OBJ | OMP_MAP_ATTACH))
      attach(Item);
  }
  if (HasHints || Table.hasWaitingPointers())
    if (Error Err = inferAttachments(On, Items, Copies, Construct, ForRegion))
      return Err;
  Copies.seal(/*Exclusive=*/true);
  if (wants(Info::Table))
    Table.print(On.Number);
  return Error::success();
}

/// Drops the references of \p Items, plans the copies back, and erases the
/// mappings that have no references left.
Error planExit(DataEnvironment &On, MapList &Items, TransferPlan &Copies) {
  MappingTable &Table = On.Table;
  ScopedLock Lock(Table.Mutex);
  Copies.awaitOtherPlans(Items, /*WillFree=*/true);
  uint64_t Construct = Table.beginConstruct();
  SmallVector<std::pair<const MapItem *, Mapping *>, 40> Found;
  SmallVector<Mapping *, 40> Unused;
  for (const MapItem &Item : Items) {
    if (!Item.isStorage())
      continue;
    Mapping *Whole = findMapping(Table, Item);
    if (!Whole) {
      if (Item.is(OMP_MAP_PRESENT) && !On.sharesMemory())
        return makeAbsentError(Item);
      noteAbsent(On, Item);
      continue;
    }
    Found.emplace_back(&Item, Whole);

    bool WasReferenced = Whole->isReferenced();
    Mapping::References &References = getReferences(*Whole, Item);
    if (Item.is(OMP_MAP_DELETE))
      References.Count = 0;
    else if (std::exchange(References.ChangedBy, Construct) == Construct)
      continue;
    References.Count -= References.Count > 0;
    if (WasReferenced && !Whole->isReferenced())
      Unused.push_back(Whole);
    else if (wants(Info::MappingExists))
      inform(On.Number, "Keeping " + Whole->describe());
  }

  // Whether a mapping ends is only known once all items have been counted.
  for (auto [Item, Whole] : Found)
    if (Item->Size && Item->is(OMP_MAP_FROM) &&
        (Item->is(OMP_MAP_ALWAYS) || !Whole->isReferenced()))
      Copies.add(TransferPlan::Out, *Whole, Item->getRange().within(*Whole),
                 Item->Name);
  Copies.seal(/*Exclusive=*/true);
  for (Mapping *Whole : Unused) {
    if (wants(Info::MappingChanged))
      inform(On.Number, "Unmapped " + Whole->describe());
    Copies.keep(*Whole);
    Table.erase(*Whole);
  }
  if (wants(Info::Table))
    Table.print(On.Number);
  return Error::success();
}

TransferPlan::Direction getDirection(const MapItem &Item) {
  return Item.is(OMP_MAP_TO) ? TransferPlan::In : TransferPlan::Out;
}

/// Plans the copies of an update. \p Sections are those of the strided items. A
/// section that one strided copy can move gets its `Device`, and the caller
/// copies it.
Error planUpdate(DataEnvironment &On, MapList &Items,
                 MutableArrayRef<Section> Sections, TransferPlan &Copies) {
  ScopedLock Lock(On.Table.Mutex);
  Copies.awaitOtherPlans(Items, /*WillFree=*/false);
  for (const MapItem &Item : Items) {
    Section *Strided =
        Item.is(OMP_MAP_NON_CONTIG) ? &Sections.consume_front() : nullptr;
    if (!Item.isStorage())
      continue;
    Mapping *Whole = findMapping(On.Table, Item);
    if (!Whole && Strided && Item.Size && On.Table.find(Item.getRange()))
      return makeError("the strided section " + Item.describe() +
                       " is only partly mapped; or it has both a lower bound "
                       "and a step in a dimension other than the last, and was "
                       "compiled without level-zero.cfg");
    if (!Whole && Item.is(OMP_MAP_PRESENT) && !On.sharesMemory())
      return makeAbsentError(Item);
    if (!Whole)
      noteAbsent(On, Item);
    if (!Whole || Item.Size == 0 || !Item.is(OMP_MAP_TO | OMP_MAP_FROM))
      continue;

    auto Add = [&](Range Part) {
      Copies.add(getDirection(Item), *Whole, Part.within(*Whole), Item.Name);
    };
    if (!Strided)
      Add(Item.getRange());
    else if (Whole->HasAttachedPointers ||
             (Item.is(OMP_MAP_FROM) && !isWritable(Item.Begin)))
      Strided->forEachElement(Item.Begin, Strided->Dimensions, Add);
    else
      Strided->Device = Whole->translate(Item.Begin);
  }
  // An update claims nothing, so that threads can update one array at once.
  Copies.seal(/*Exclusive=*/false);
  return Error::success();
}

} // namespace

Error enterData(DataEnvironment &On, MapList &Items, TransferPlan &Copies,
                bool ForRegion) {
  if (Error Err = DataEntry(On, Copies, ForRegion).run(Items))
    return Err;
  return Copies.start();
}

Error exitData(DataEnvironment &On, MapList &Items, Stream &Commands) {
  TransferPlan Copies(On.Table, Commands, On.Number);
  return exitRegion(On, Items, Copies);
}

Error exitRegion(DataEnvironment &On, MapList &Items, TransferPlan &Copies) {
  if (Error Err = planExit(On, Items, Copies))
    return Err;
  if (Error Err = Copies.start())
    return Err;
  return Copies.finish();
}

Error updateData(DataEnvironment &On, MapList &Items, Stream &Commands) {
  SmallVector<Section, 1> Sections;
  for (MapItem &Item : Items)
    if (Item.is(OMP_MAP_NON_CONTIG))
      Sections.emplace_back(Item);

  TransferPlan Copies(On.Table, Commands, On.Number);
  if (Error Err = planUpdate(On, Items, Sections, Copies))
    return Err;
  if (Error Err = Copies.start())
    return Err;
  for (const Section &Strided : Sections) {
    if (!Strided.Device)
      continue;
    const MapItem &Item = *Strided.Span;
    if (wants(Info::Transfer))
      inform(On.Number, "Copying a strided section of " + Item.describe());
    DeviceAddress To{Strided.Device, On.Target.Handle};
    DeviceAddress From{Item.Begin, On.Target.Host};
    ompt::Endpoint Sink{To.Address, On.Number}, Source{From.Address};
    bool IsOut = getDirection(Item) == TransferPlan::Out;
    if (IsOut) {
      std::swap(To, From);
      std::swap(Sink, Source);
    }
    size_t Bytes = countBytes(Strided.ElementSize, Strided.Dimensions);
    auto Start = [&] {
      return Commands.copyStrided(To, From, Strided.ElementSize,
                                  Strided.Dimensions);
    };
    if (Error Err = ompt::copy(Commands, IsOut ? ompt::CopyOut : ompt::CopyIn,
                               Source, Sink, Bytes, Start))
      return Err;
  }
  return Copies.finish();
}

void printClauses(const DataEnvironment &On, const CallSite &Where,
                  const MapList &Items) {
  static constexpr std::pair<MapType, const char *> Words[] = {
      {OMP_MAP_ALWAYS, "always"},
      {OMP_MAP_CLOSE, "close"},
      {OMP_MAP_PRESENT, "present"},
      {OMP_MAP_OMPX_HOLD, "ompx_hold"},
      {OMP_MAP_IMPLICIT, "implicit"},
      {OMP_MAP_PRIVATE, "private"},
      {OMP_MAP_LITERAL, "by value"},
      {OMP_MAP_ATTACH, "attach"},
      {MapMemberPointer, "member pointer"},
      {MapStructHint, "struct with a base pointer"},
      {MapPointerGraph, "pointer graph"},
      {MapIfNeeded, "if needed"},
      {OMP_MAP_NON_CONTIG, "strided"},
      {OMP_MAP_TO, "to"},
      {OMP_MAP_FROM, "from"},
      {OMP_MAP_DELETE, "delete"},
      {OMP_MAP_RETURN_PARAM, "use_device"}};
  inform(On.Number,
         Where.describe() + " has " + Twine(Items.size()) + " items");
  for (const MapItem &Item : Items) {
    std::string Line = "  " + Item.describe();
    for (auto [Flag, Word] : Words)
      if (Item.is(Flag))
        Line += std::string(", ") + Word;
    inform(On.Number, Line);
  }
}

} // namespace omptarget
