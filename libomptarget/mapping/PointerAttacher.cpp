//===- PointerAttacher.cpp - Attaches pointers that no clause does --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerAttacher.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

/// Whether \p Value points into memory that liboffload has allocated.
static bool isInAllocation(char *Value, void *&Base) {
  return !olGetMemInfo(Value, OL_MEM_INFO_BASE, sizeof(Base), &Base);
}

PointerAttacher::PointerAttacher(DataEnvironment &On, const MapList &Items,
                                 TransferPlan &Copies, uint64_t Construct)
    : On(On), Table(On.Table), Copies(Copies), Construct(Construct) {
  for (const MapItem &Item : Items)
    if ((Item.is(OMP_MAP_PRIVATE) || Item.isCapture()) &&
        !Item.is(OMP_MAP_ATTACH))
      Privates.push_back(&Item);
    else if (Item.is(MapPointerGraph))
      Graph = reinterpret_cast<const PointerEdge *>(Item.Begin);
}

const MapItem *PointerAttacher::findPrivate(Range Host) const {
  for (const MapItem *Item : Privates)
    if (Item->getRange().contains(Host))
      return Item;
  return nullptr;
}

char *PointerAttacher::readIfPresent(char *Address) {
  Table.assertLocked();
  Range Pointer = getPointerRange(Address);
  Mapping *Holder = Table.find(Pointer);
  bool IsMapped = Holder && Holder->contains(Pointer);
  bool IsPrivate = findPrivate(Pointer);
  if (Recording) {
    ++Recording->NumReads;
    Recording->Seen.Pointers.add(IsMapped ? *Holder : Pointer);
    Recording->IsTransient |=
        IsPrivate || (IsMapped && Holder->ExclusiveTo == Construct);
  }
  return IsMapped || IsPrivate ? readPointer(Address) : nullptr;
}

Mapping *PointerAttacher::findTarget(char *Value) {
  Table.assertLocked();
  Mapping *Target = Table.match(Value);
  if (!Target) {
    Target = Table.find({Value - 1, Value});
    // An allocation of the device may happen to begin where a mapping ends.
    if (void *Base = nullptr;
        Target && isInAllocation(Value, Base) && Base == Value)
      Target = nullptr;
  }
  if (Recording)
    Recording->Seen.Values.add(Target && Target->overlaps({Value, Value + 1})
                                   ? *Target
                                   : Range{Value - 1, Value + 1});
  return Target;
}

void PointerAttacher::attach(char *Address, Mapping &Holder, Mapping &Target) {
  char *Value = readPointer(Address);
  assert(Value && "a null pointer has no target");
  Table.Attached[Address] = {Target.translate(Value), Value, Target};
  Holder.HasAttachedPointers = true;
  Changed.emplace_back(Address, &Holder);
}

void PointerAttacher::attachWaiting(const MapItem &Item) {
  Table.assertLocked();
  Mapping *Holder = Table.find(Item.getRange());
  if (!Holder || Holder->ExclusiveTo != Construct)
    return;
  Table.forEachWaitingPointer(Item.getRange().within(*Holder),
                              [&](char *Address, Mapping &Target)
                                  REQUIRES(Table.Mutex) {
                                    if (!Table.Attached.contains(Address))
                                      attach(Address, *Holder, Target);
                                  });
}

Error PointerAttacher::attachGroup(char *Object, ArrayRef<PointerEdge> Group) {
  Table.assertLocked();
  SmallVector<Member, 4> Members;
  bool IsWanted = false;
  for (const PointerEdge &Edge : Group) {
    char *Address = Object + Edge.Position;
    char *Value = readIfPresent(Address);
    if (!Value)
      continue;
    Members.push_back({Address, Value, findTarget(Value), Edge.Flags});
    // A region that only takes a vector's size needs no attachment. But if one
    // bound is attached already, the other must be too.
    IsWanted |= (Edge.Flags & PointerEdge::Followed) ||
                (Group.size() > 1 && Table.Attached.contains(Address));
  }
  // An earlier region may have attached a pointer that this one only copies.
  if (!IsWanted) {
    warnIfObservable(Members);
    return Error::success();
  }
  // The end of one array may also be the start of the next.
  for (Member &End : Members)
    for (const Member &Start : Members)
      if (!(End.Flags & PointerEdge::Dereferenced) && Start.Target &&
          Start.Value < End.Value && Start.Target->End == End.Value)
        End.Target = Start.Target;
  if (isSplit(Members))
    return leaveUnattached(Members, Group.front());
  for (const Member &Pointer : Members)
    if (Error Err = attachMember(Pointer))
      return Err;
  warnIfObservable(Members);
  return Error::success();
}

/// A correct program may count on the host's value in a pointer that OpenMP
/// leaves unattached. If the region may both follow and look at such a pointer,
/// neither value suits every program, so the user is told once per region.
void PointerAttacher::warnIfObservable(ArrayRef<Member> Group) {
  // The registry's graphs do not know which region reads them.
  bool CallsUnseen = Graph && (Graph->Flags & PointerEdge::UsesAllVariables);
  for (auto [Address, Value, Target, Flags] : Group) {
    bool IsObserved = Flags & PointerEdge::Observed;
    // A pointer that a clause has named is meant to be followed.
    bool IsExposed = CallsUnseen && (Flags & PointerEdge::Exposed) &&
                     !Table.isWaitingPointer(Address);
    if (!Target || (Flags & PointerEdge::LastValue) ||
        !(IsObserved || IsExposed))
      continue;
    auto Known = Table.Attached.find(Address);
    bool IsInferred = Known != Table.Attached.end()
                          ? Known->second.isInferred()
                          : !InPrivateCopies.empty() &&
                                (Flags & PointerEdge::Followed) &&
                                findPrivate(getPointerRange(Address));
    if (IsInferred && Target->translate(Value) != Value &&
        Table.Warned.insert(Graph).second)
      warn("a pointer to " +
           describeStorage(Target->Name, Target->Begin, Target->size()) +
           " is attached without a clause, so " +
           (IsObserved ? "a region that copies it or uses it as a number"
                       : "a function that is virtual or in another file") +
           " gets the device's address; if that is meant, map the section "
           "through that pointer, with or after its struct");
  }
}

/// Whether attaching \p Group could change a difference that the region takes,
/// because two pointers may be in one array but not in one mapping.
bool PointerAttacher::isSplit(ArrayRef<Member> Group) const {
  for (const Member &Mapped : Group)
    for (const Member &Other : Group) {
      if (!Mapped.Target || Other.Target == Mapped.Target ||
          !(Mapped.Flags & Other.Flags & PointerEdge::Subtracted))
        continue;
      void *Base = nullptr;
      if (Other.Target ? Other.Target->Base == Mapped.Target->Base
                       : !isInAllocation(Other.Value, Base))
        return true;
    }
  return false;
}

/// Gives the device the host's values, as OpenMP does. That is right for any
/// region that does not dereference them, so the others get a warning.
Error PointerAttacher::leaveUnattached(ArrayRef<Member> Group,
                                       const PointerEdge &Edge) {
  for (const Member &Pointer : Group) {
    auto Old = Table.Attached.find(Pointer.Address);
    bool WasAttached = Old != Table.Attached.end();
    if (!Pointer.Target || (WasAttached && !Old->second.isInferred()))
      continue;
    if (Pointer.Flags & PointerEdge::Dereferenced) {
      // A pointer that a clause has named is meant to be followed.
      bool IsNamed = Table.isWaitingPointer(Pointer.Address);
      const Mapping &Target = *Pointer.Target;
      if (!On.sharesMemory() && Table.Warned.insert(&Edge).second)
        warn("a region may subtract a pointer to " +
             describeStorage(Target.Name, Target.Begin, Target.size()) +
             " from another pointer of its struct that points outside that "
             "section, so " +
             (IsNamed ? "the difference would be wrong"
                      : "neither is attached") +
             "; map all of the array, or map the struct and the pointer's "
             "section in one directive");
      if (IsNamed) {
        if (Error Err = attachMember(Pointer))
          return Err;
        continue;
      }
    }
    if (!WasAttached)
      continue;
    Range Storage = getPointerRange(Pointer.Address);
    Mapping &Holder = *Table.find(Storage);
    if (!getsHostValue(Storage, Holder)) {
      char *Current = nullptr;
      if (Error Err = readOnDevice(Storage, Holder).moveInto(Current))
        return Err;
      if (Current != Old->second.Device || Pointer.Value != Old->second.Host)
        continue;
    }
    Table.Attached.erase(Old);
    Changed.emplace_back(Pointer.Address, &Holder);
  }
  return Error::success();
}

/// Whether this construct sets the device's value of \p Pointer anyway.
bool PointerAttacher::getsHostValue(Range Pointer,
                                    const Mapping &Holder) const {
  return Holder.ExclusiveTo == Construct || Copies.willCopyIn(Pointer);
}

Error PointerAttacher::attachMember(const Member &Pointer) {
  auto [Address, Value, Target, Flags] = Pointer;
  if (!Target)
    return Error::success();
  Range Storage = getPointerRange(Address);
  if (findPrivate(Storage))
    InPrivateCopies.push_back({.Base = Address,
                               .Begin = Address,
                               .Size = Storage.size(),
                               .Type = MapMemberPointer,
                               .Translated = Target->translate(Value)});
  Mapping *Holder = Table.find(Storage);
  if (!Holder || !Holder->contains(Storage))
    return Error::success();
  auto Old = Table.Attached.find(Address);
  bool WasAttached = Old != Table.Attached.end();
  // The host would never get the value of a pointer that a clause attached.
  bool Returns =
      (Flags & PointerEdge::LastValue) && Holder->ExclusiveTo == Construct;
  if (WasAttached && !Returns &&
      (!Old->second.isInferred() ||
       (Old->second.Host == Value &&
        Old->second.Device == Target->translate(Value))))
    return Error::success();

  // The program may have set the device's pointer itself.
  if (!getsHostValue(Storage, *Holder)) {
    if (auto Known = Table.Diverged.find(Address);
        Known != Table.Diverged.end() && Known->second == Value)
      return Error::success();
    char *Current = nullptr;
    if (Error Err = readOnDevice(Storage, *Holder).moveInto(Current))
      return Err;
    if (WasAttached && Current == Old->second.Device)
      Current = Old->second.Host;
    if (Current != Value) {
      Table.Diverged[Address] = Value;
      return Error::success();
    }
  }
  attach(Address, *Holder, *Target);
  if (Returns && (Flags & PointerEdge::Linear))
    Table.Attached[Address].KeepsOffset = true;
  return Error::success();
}

/// In an array, one transfer also fetches the pointers of the next elements.
Expected<char *> PointerAttacher::readOnDevice(Range Pointer, Mapping &Holder) {
  assert(Holder.contains(Pointer) && "the pointer is on the device");
  constexpr size_t MaxFetched = 65536;
  if (!FetchedPart.contains(Pointer)) {
    size_t Wanted = Recording ? MaxFetched : Pointer.size();
    Fetched.resize_for_overwrite(
        std::min<size_t>(Wanted, Holder.End - Pointer.Begin));
    FetchedPart = {Pointer.Begin, Pointer.Begin + Fetched.size()};
    if (Error Err = check(olMemcpy(nullptr, Fetched.data(), On.Target.Host,
                                   Holder.translate(Pointer.Begin),
                                   On.Target.Handle, Fetched.size())))
      return Err;
  }
  return readPointer(&Fetched[Pointer.Begin - FetchedPart.Begin]);
}

void PointerAttacher::finish(MapList &Items) {
  for (auto [Address, Holder] : Changed)
    Copies.add(TransferPlan::In, *Holder, getPointerRange(Address),
               Holder->Name);
  Items.append(InPrivateCopies);
}

} // namespace omptarget
