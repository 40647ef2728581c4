//===- PrivateCopies.cpp - A region's firstprivate variables --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PrivateCopies.h"

#include "Ompt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace omptarget {

void PrivateCopies::collect() {
  for (MapItem &Item : Items)
    if (Item.is(OMP_MAP_PRIVATE)) {
      char *Begin = Item.is(OMP_MAP_ATTACH) ? Item.Base : Item.Begin;
      Slots.push_back({&Item, {Begin, Begin + Item.Size}});
    }
  // A private lambda may capture by reference a variable that no clause maps.
  // That variable gets a private copy too.
  for (MapItem &Item : Items) {
    if (!Item.isCapture() || !findSlot(Item.Base) || findSlot(Item.Begin) ||
        Item.Size == 0 || On.sharesMemory())
      continue;
    ScopedLock Lock(On.Table.Mutex);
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

/// Returns the device's value for \p Pointer, through which the program reaches
/// \p Pointee.
char *PrivateCopies::translate(char *Pointer, char *Pointee) {
  if (const Slot *Private = findSlot(Pointee))
    return Storage.get() + Private->Offset + (Pointer - Private->Host.Begin);
  ScopedLock Lock(On.Table.Mutex);
  Mapping *Whole = On.Table.match(Pointee);
  return Whole ? Whole->translate(Pointer) : Pointer;
}

/// Sets the pointer at \p Host in its private copy, if it is in one.
void PrivateCopies::setPointer(char *Host, char *Value) {
  const Slot *Holder = findSlot(Host);
  if (!Holder)
    return;
  assert(Holder->IsPacked && "a copy whose pointers change is packed");
  writePointer(&Packed[Holder->Offset + (Host - Holder->Host.Begin)], Value);
}

/// Points the pointers in the private copies to the device's storage.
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
  if (none_of(Items,
              [](const MapItem &Item) { return Item.is(OMP_MAP_PRIVATE); }))
    return Error::success();
  collect();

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
  bool IsOnHost = On.Target.prefersHostMemory(Size);
  ol_alloc_type_t Kind = IsOnHost ? OL_ALLOC_TYPE_HOST : OL_ALLOC_TYPE_DEVICE;
  ompt::Endpoint Made{nullptr, On.Number};
  if (Error Err = ompt::operate(ompt::Allocate, {}, Made, Size, [&] {
        Error Failed =
            On.Target.allocate(std::max<size_t>(Size, 1), Alignment, Kind)
                .moveInto(Storage);
        Made.Address = Storage.get();
        return Failed;
      }))
    return makeError("no room for private variables: " +
                     toString(std::move(Err)));
  bindPointers();

  auto CopyIn = [&](char *To, const char *From, size_t Bytes) {
    return ompt::copy(Commands, ompt::CopyIn, {From}, {To, On.Number}, Bytes,
                      [&]() -> Error {
                        if (!IsOnHost)
                          return Commands.copyIn(To, From, Bytes);
                        std::memcpy(To, From, Bytes);
                        return Error::success();
                      });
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

void PrivateCopies::reportDeletion() const {
  cantFail(ompt::operate(ompt::Delete, {Storage.get(), On.Number}, {}, 0));
}

} // namespace omptarget
