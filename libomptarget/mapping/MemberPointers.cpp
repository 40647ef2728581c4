//===- MemberPointers.cpp - Pointers and references in structs ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemberPointers.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

/// The item for all mapped members of the struct that `Items[Index]` is in.
static const MapItem *findParent(ArrayRef<MapItem> Items, size_t Index) {
  uint16_t Number = getParentIndex(Items[Index].Type);
  // A mapper counts all items, in 16 bits. clang counts only its own.
  if (Items[Index].Index < 0) {
    uint16_t Distance = Index - Number;
    return Distance <= Index ? &Items[Index - Distance] : nullptr;
  }
  const auto *Found =
      find_if(Items, [&](const MapItem &Item) { return Item.Index == Number; });
  return Found == Items.end() ? nullptr : Found;
}

// The parent spans the reference, whose value is the address of the member's
// own item. The base of a section is right as it is.
void locateReference(MapList &Items, size_t Index) {
  MapItem Member = Items[Index];
  const MapItem *Parent = findParent(Items, Index);
  if (!Member.isStorage() || !Parent || Parent->Base != Member.Base ||
      getVariableName(Member.Name).ends_with("]"))
    return;
  Range Members = Parent->getRange();
  bool IsLocated = false;
  for (auto Next = alignTo(uintptr_t(Members.Begin), sizeof(char *));
       Next + sizeof(char *) <= uintptr_t(Members.End);
       Next += sizeof(char *)) {
    auto *Address = reinterpret_cast<char *>(Next);
    if (readPointer(Address) != Member.Begin)
      continue;
    // Several references may refer to one object.
    bool IsFirst = !std::exchange(IsLocated, true);
    (IsFirst ? Items[Index] : Items.emplace_back(Member)).Base = Address;
  }
  // For a reference to a pointer, clang only allocates that pointer.
  if (IsLocated && Member.is(OMP_MAP_IMPLICIT) &&
      !Member.is(OMP_MAP_TO | OMP_MAP_FROM) && Member.Size == sizeof(char *)) {
    Items[Index].Type |= OMP_MAP_TO;
    Items.push_back({Member.Begin, Member.Begin, Member.Size, MapMemberPointer,
                     Member.Name});
  }
}

/// `map(P->Cells[0:N])` does not map `*P`, without which a region cannot reach
/// the section. Only if a clause has named the pointer is `P` surely the
/// host's.
static bool isNeeded(MappingTable &Table, const MapItem &Struct,
                     const MapList &Items) {
  auto IsNamed = [&](char *Address) {
    return Table.isWaitingPointer(Address) ||
           any_of(Items, [&](const MapItem &Item) {
             return Item.is(OMP_MAP_ATTACH) && Item.Base == Address;
           });
  };
  // Another region may have mapped it, and end before this one.
  if (Mapping *Whole = Table.find(Struct.getRange()))
    return Whole->contains(Struct.getRange());
  return none_of(Items,
                 [&](const MapItem &Item) {
                   return Item.isStorage() && Item.Size &&
                          Item.getRange().overlaps(Struct.getRange());
                 }) &&
         any_of(Items, [&](const MapItem &Hint) {
           return Hint.is(MapMemberPointer) && Hint.Begin == Struct.Begin &&
                  IsNamed(Hint.getMemberPointer().Begin);
         });
}

void includeMemberPointers(MappingTable &Table, MapList &Items) {
  for (MapItem &Struct : Items)
    if (Struct.is(MapIfNeeded) && isNeeded(Table, Struct, Items))
      Struct.Type &= ~MapIfNeeded;

  for (size_t I = 0; I < Items.size(); ++I) {
    MapItem &Members = Items[I];
    if (!Members.isStorage() || !Members.Size ||
        Members.is(OMP_MAP_MEMBER_OF | OMP_MAP_PTR_AND_OBJ | OMP_MAP_PRESENT))
      continue;
    Range Wider = Members.getRange();
    for (const MapItem &Hint : Items)
      if (Hint.is(MapMemberPointer) && Hint.Begin == Members.Base)
        Wider = {std::min(Wider.Begin, Hint.getMemberPointer().Begin),
                 std::max(Wider.End, Hint.getMemberPointer().End)};
    if (Wider.size() == Members.Size || Table.find(Wider))
      continue;
    MapItem Room{
        Members.Base, Wider.Begin,
        Wider.size(), Members.Type & (OMP_MAP_OMPX_HOLD | OMP_MAP_CLOSE),
        Members.Name, Members.Index};
    Members.Type |= makeMemberOf(I);
    Items.insert(&Members, Room);
  }
}

/// Whether the base of a list item may lie in a struct or an array. A variable
/// of its own is rarely mapped, and not worth a note.
static bool mayHaveHolder(const MapItem &Item) {
  // Only a name such as ";P[0:N];..." or ";*P;..." rules that out.
  const char *Stop = Item.Name ? std::strpbrk(Item.Name + 1, ".>];") : nullptr;
  return !Stop || Stop[*Stop == ']'] != ';';
}

void awaitHolder(MappingTable &Table, const MapItem &Item) {
  if (Item.Size == sizeof(char *) && mayHaveHolder(Item))
    if (Mapping *Target = Table.match(Item.Begin))
      Table.addWaitingPointer(Item.Base, *Target);
}

namespace {

class Inference {
public:
  Inference(DataEnvironment &On, TransferPlan &Copies, uint64_t Construct)
      : On(On), Table(On.Table), Copies(Copies), Construct(Construct) {}

  void attachWaiting(const MapItem &Item);
  Error attachTogether(MutableArrayRef<MapItem> Hints, const MapList &Items);
  Error attachRoute(const MapItem &Start, const MapItem &Words,
                    const MapList &Items);
  void finish(MapList &Items);

private:
  struct Route {
    const char *Words;
    const char *Name;
    bool IsTied;
    ArrayRef<int64_t> Offsets;
  };

  Error walk(char *At, ArrayRef<PathStep> Steps, const Route &To,
             const MapList &Items);
  Error walkArray(char *At, ArrayRef<PathStep> Steps, const Route &To,
                  const MapList &Items);
  char *readIfPresent(char *Address, const MapList &Items);
  Expected<char *> readOnDevice(Range Pointer, Mapping &Holder);
  Mapping *findTarget(char *Value);
  Error attachFollowed(MapItem &Hint, Mapping *Target, const MapList &Items);
  void attach(char *Address, Mapping &Holder, Mapping &Target);
  Error checkNotCutOff(const MapItem &Hint, const MapList &Items);

  DataEnvironment &On;
  MappingTable &Table;
  TransferPlan &Copies;
  uint64_t Construct;
  /// Where this route has entered each array, by the number of steps left and
  /// the array's end. Many pointers may lead into one array.
  DenseMap<std::pair<size_t, char *>, char *> Walked;
  /// What has been read since the outermost array began.
  MappingTable::Search Read;
  /// The hints that routes have led to, for pointers in private copies.
  SmallVector<MapItem, 2> InPrivateCopies;
  /// Their copies are planned last, as each willCopyIn() searches the plan.
  SmallVector<std::pair<char *, Mapping *>, 8> Changed;
  /// The device's bytes of `FetchedPart`.
  SmallVector<char, 8> Fetched;
  Range FetchedPart = {};
};

/// Shorter arrays are searched at each launch.
constexpr int64_t MinRememberedCount = 64;

void extend(Range &Span, Range By) {
  Span = Span.Begin
             ? Range{std::min(Span.Begin, By.Begin), std::max(Span.End, By.End)}
             : By;
}

void Inference::attach(char *Address, Mapping &Holder, Mapping &Target) {
  char *Value = readPointer(Address);
  Table.Attached[Address] = {Target.translate(Value), Value, Target};
  Holder.HasAttachedPointers = true;
  Changed.emplace_back(Address, &Holder);
}

void Inference::finish(MapList &Items) {
  for (auto [Address, Holder] : Changed)
    Copies.add(TransferPlan::In, *Holder, getPointerRange(Address),
               Holder->Name);
  Items.append(InPrivateCopies);
}

/// One transfer also fetches the pointers of the next elements.
Expected<char *> Inference::readOnDevice(Range Pointer, Mapping &Holder) {
  constexpr size_t MaxFetched = 65536;
  if (!FetchedPart.contains(Pointer)) {
    size_t Wanted = Walked.empty() ? Pointer.size() : MaxFetched;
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

void Inference::attachWaiting(const MapItem &Item) {
  Mapping *Holder = Table.find(Item.getRange());
  if (!Holder || Holder->ExclusiveTo != Construct)
    return;
  Table.forEachWaitingPointer(Item.getRange().within(*Holder),
                              [&](char *Address, Mapping &Target) {
                                if (!Table.Attached.contains(Address))
                                  attach(Address, *Holder, Target);
                              });
}

/// The region would read the pointer from beyond the device's part of a struct.
Error Inference::checkNotCutOff(const MapItem &Hint, const MapList &Items) {
  for (const MapItem &Item : Items)
    if (Item.isStorage() && Item.getRange().contains(Hint.getMemberPointer()))
      if (Mapping *Part = Table.find(Item.getRange());
          Part && Table.match(readPointer(Hint.getMemberPointer().Begin)))
        return makeError(
            "the region follows a pointer in " + Item.describe() +
            ", of which only " +
            describeStorage(Part->Name, Part->Begin, Part->size()) +
            " is mapped; map the whole struct, or the pointer's section in the "
            "same directive as the other members");
  return Error::success();
}

/// A pointer may also mark the end of an array.
Mapping *Inference::findTarget(char *Value) {
  if (!Value)
    return nullptr;
  if (Mapping *Target = Table.match(Value))
    return Target;
  // Unless an allocation of the device happens to begin there.
  Mapping *Before = Table.find({Value - 1, Value});
  void *Base = nullptr;
  bool IsAllocation =
      Before && !olGetMemInfo(Value, OL_MEM_INFO_BASE, sizeof(Base), &Base) &&
      Base == Value;
  return IsAllocation ? nullptr : Before;
}

/// The item that gives the region a private copy of \p Pointer.
static const MapItem *findPrivate(Range Pointer, const MapList &Items) {
  const auto *Found = find_if(Items, [&](const MapItem &Item) {
    return (Item.is(OMP_MAP_PRIVATE) || Item.isCapture()) &&
           !Item.is(OMP_MAP_ATTACH) && Item.getRange().contains(Pointer);
  });
  return Found == Items.end() ? nullptr : Found;
}

/// A hint's address may be anything. Only what the program has given to the
/// device is surely the host's memory.
char *Inference::readIfPresent(char *Address, const MapList &Items) {
  Range Pointer = getPointerRange(Address);
  Mapping *Holder = Table.find(Pointer);
  extend(Read.Pointers, Pointer);
  if (!(Holder && Holder->contains(Pointer)) && !findPrivate(Pointer, Items))
    return nullptr;
  char *Value = readPointer(Address);
  if (Value)
    extend(Read.Values, {Value - 1, Value + 1});
  return Value;
}

/// A function may take the difference of such pointers, as a vector's size()
/// does. So one that lies beyond the mapped section moves with its neighbour.
Error Inference::attachTogether(MutableArrayRef<MapItem> Hints,
                                const MapList &Items) {
  auto GetValue = [&](const MapItem &Hint) {
    return readIfPresent(Hint.getMemberPointer().Begin, Items);
  };
  SmallVector<Mapping *, 4> Targets;
  for (const MapItem &Hint : Hints) {
    char *Value = GetValue(Hint);
    Mapping *&Target = Targets.emplace_back(findTarget(Value));
    if (Target || !Value)
      continue;
    for (const MapItem &Other : Hints)
      if (Mapping *Near = findTarget(GetValue(Other));
          Near && (!Target || std::abs(Value - Near->Begin) <
                                  std::abs(Value - Target->Begin)))
        Target = Near;
    // The device can follow these as they are.
    if (void *Base = nullptr;
        Target && !olGetMemInfo(Value, OL_MEM_INFO_BASE, sizeof(Base), &Base))
      Target = nullptr;
    if (Target && On.sharesMemory())
      return Error::success();
  }
  for (auto [Hint, Target] : zip(Hints, Targets))
    if (Error Err = attachFollowed(Hint, Target, Items))
      return Err;
  return Error::success();
}

Error Inference::attachRoute(const MapItem &Start, const MapItem &Words,
                             const MapList &Items) {
  // They are in a string, which need not be aligned.
  SmallVector<int64_t, 16> All(Words.Size / sizeof(int64_t));
  std::memcpy(All.data(), Words.Begin, Words.Size);
  ArrayRef<int64_t> Rest = ArrayRef(All).drop_front(2);
  SmallVector<PathStep, 4> Steps;
  for (int64_t I = 0; I < All[1]; ++I, Rest = Rest.drop_front(3))
    Steps.push_back({Rest[0], Rest[1], Rest[2]});
  Walked.clear();
  return walk(Start.Begin, Steps, {Words.Begin, Start.Name, All[0] != 0, Rest},
              Items);
}

Error Inference::walk(char *At, ArrayRef<PathStep> Steps, const Route &To,
                      const MapList &Items) {
  if (!At)
    return Error::success();
  if (!Steps.empty()) {
    At += Steps.front().Offset;
    return Steps.front().Stride
               ? walkArray(At, Steps, To, Items)
               : walk(readIfPresent(At, Items), Steps.drop_front(), To, Items);
  }
  SmallVector<MapItem, 4> Hints;
  for (int64_t Offset : To.Offsets)
    if (readIfPresent(At + Offset, Items))
      Hints.push_back(
          {At, At + Offset, sizeof(char *), MapMemberPointer, To.Name});
  for (size_t I = 0, Tied = To.IsTied ? Hints.size() : 1; I < Hints.size();
       I += Tied)
    if (Error Err = attachTogether({&Hints[I], Tied}, Items))
      return Err;
  copy_if(Hints, std::back_inserter(InPrivateCopies),
          [](const MapItem &Hint) { return Hint.Translated; });
  return Error::success();
}

Error Inference::walkArray(char *At, ArrayRef<PathStep> Steps, const Route &To,
                           const MapList &Items) {
  int64_t Stride = Steps.front().Stride, Count = Steps.front().Count;
  Range Present{At, At};
  const MapItem *Private = findPrivate({At, At + 1}, Items);
  if (Private)
    Present = Private->getRange();
  else if (Mapping *Whole =
               Count ? Table.find({At, At + Count * Stride}) : findTarget(At))
    Present = *Whole;
  if (!Present.size())
    return Error::success();
  if (!Count) {
    At += divideFloorSigned(Present.Begin - At, Stride) * Stride;
    Count = divideCeilSigned(Present.End - At, Stride);
  }

  char *End = At + Count * Stride;
  bool Remembers = Walked.empty() && !Private && Count >= MinRememberedCount;
  if (Remembers) {
    if (auto Known = Table.Searches.find({To.Words, End});
        Known != Table.Searches.end() && Known->second.Begin <= At &&
        none_of(Items,
                [](const MapItem &Item) { return Item.is(OMP_MAP_ALWAYS); }))
      return Error::success();
    Read = {At};
  }
  char *&Entered = Walked.try_emplace({Steps.size(), End}, End).first->second;
  char *Stop = std::exchange(Entered, std::min(Entered, At));
  for (; At < Stop; At += Stride)
    if (Error Err = walk(At, Steps.drop_front(), To, Items))
      return Err;
  if (Remembers && InPrivateCopies.empty())
    Table.Searches[{To.Words, End}] = Read;
  return Error::success();
}

Error Inference::attachFollowed(MapItem &Hint, Mapping *Target,
                                const MapList &Items) {
  Range Pointer = Hint.getMemberPointer();
  if (Target && findPrivate(Pointer, Items))
    Hint.Translated = Target->translate(readPointer(Pointer.Begin));
  Mapping *Holder = Table.find(Pointer);
  if (!Holder || !Holder->contains(Pointer))
    return checkNotCutOff(Hint, Items);
  auto Old = Table.Attached.find(Pointer.Begin);
  bool WasAttached = Old != Table.Attached.end();
  if (WasAttached && !Old->second.isInferred())
    return Error::success();
  char *Value = readPointer(Pointer.Begin);
  if (!Target || (WasAttached && Old->second.Host == Value &&
                  Old->second.Device == Target->translate(Value)))
    return Error::success();

  // The program may have set the device's pointer itself.
  if (Holder->ExclusiveTo != Construct && !Copies.willCopyIn(Pointer)) {
    if (auto Known = Table.Diverged.find(Pointer.Begin);
        Known != Table.Diverged.end() && Known->second == Value)
      return Error::success();
    char *Current = nullptr;
    if (Error Err = readOnDevice(Pointer, *Holder).moveInto(Current))
      return Err;
    if (WasAttached && Current == Old->second.Device)
      Current = Old->second.Host;
    if (Current != Value) {
      Table.Diverged[Pointer.Begin] = Value;
      return Error::success();
    }
  }
  attach(Pointer.Begin, *Holder, *Target);
  return Error::success();
}

} // namespace

Error inferAttachments(DataEnvironment &On, MapList &Items,
                       TransferPlan &Copies, uint64_t Construct,
                       bool ForRegion) {
  Inference Pointers(On, Copies, Construct);
  for (const MapItem &Item : Items)
    if (Item.isStorage() && Item.Size && On.Table.hasWaitingPointers())
      Pointers.attachWaiting(Item);
  for (MapItem *Next = Items.begin(); ForRegion && Next != Items.end();) {
    MapItem *First = Next++;
    if (First->is(MapPointerRoute))
      if (Error Err = Pointers.attachRoute(*First, *Next++, Items))
        return Err;
    if (!First->is(MapMemberPointer))
      continue;
    while (Next != Items.end() && Next->is(MapMemberPointer) &&
           Next->is(OMP_MAP_CLOSE))
      ++Next;
    if (Error Err = Pointers.attachTogether({First, Next}, Items))
      return Err;
  }
  Pointers.finish(Items);
  return Error::success();
}

} // namespace omptarget
