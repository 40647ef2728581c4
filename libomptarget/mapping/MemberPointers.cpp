//===- MemberPointers.cpp - Pointers and references in structs ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemberPointers.h"

#include "PointerSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

/// The item for all mapped members of the struct that `Items[Index]` is in.
static const MapItem *findParent(ArrayRef<MapItem> Items, size_t Index) {
  uint16_t Number = getParentIndex(Items[Index].Type);
  // A mapper numbers the parent among all items, modulo 2^16. clang numbers it
  // among the construct's own items.
  if (Items[Index].Index < 0) {
    uint16_t Distance = Index - Number;
    return Distance <= Index ? &Items[Index - Distance] : nullptr;
  }
  const auto *Found =
      find_if(Items, [&](const MapItem &Item) { return Item.Index == Number; });
  return Found == Items.end() ? nullptr : Found;
}

// The parent item spans the reference, and the reference holds the address of
// the member's own item. clang gives an array section the right base.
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
  // For a reference to a pointer, clang allocates the pointer but neither
  // copies nor attaches it.
  if (IsLocated && Member.is(OMP_MAP_IMPLICIT) &&
      !Member.is(OMP_MAP_TO | OMP_MAP_FROM) && Member.Size == sizeof(char *)) {
    Items[Index].Type |= OMP_MAP_TO;
    Items.push_back({Member.Begin, Member.Begin, Member.Size, MapMemberPointer,
                     Member.Name});
  }
}

/// The members of \p Object that are or hold pointers which the region follows.
static SmallVector<Range, 4> getFollowed(const PointerEdge &Edge,
                                         char *Object) {
  SmallVector<Range, 4> Found;
  // A type that the region casts to may not be the object's.
  if (Edge.Flags & PointerEdge::Cast)
    return Found;
  for (const PointerEdge &Member : Edge.children()) {
    char *Start = Object + Member.Position;
    if (Member.Kind == PointerEdge::Array && Member.Count)
      Found.push_back({Start, Start + Member.Count * Member.ObjectSize});
    else if (Member.Flags & PointerEdge::Followed)
      Found.push_back(getPointerRange(Start));
  }
  return Found;
}

void addOptionalStructs(MapList &Items) {
  SmallVector<MapItem, 2> Structs;
  for (auto [Edge, Item, Object] : getArgumentEdges(Items)) {
    if (Edge->Kind != PointerEdge::PointerArgument || Item->Size ||
        getFollowed(*Edge, Object).empty())
      continue;
    MapType Type = MapIfNeeded | OMP_MAP_IMPLICIT | OMP_MAP_TO;
    if (!(Edge->Flags & PointerEdge::ReadOnly))
      Type |= OMP_MAP_FROM;
    Structs.push_back(
        {Object, Object, size_t(Edge->ObjectSize), Type, Item->Name});
  }
  Items.append(Structs);
}

/// Whether the optional \p Struct must be mapped. Only if a clause has named
/// one of its \p Pointers is its address surely the host's.
static bool isNeeded(MappingTable &Table, const MapItem &Struct,
                     ArrayRef<Range> Pointers, const MapList &Items)
    REQUIRES(Table.Mutex) {
  auto IsNamed = [&](Range Member) REQUIRES(Table.Mutex) {
    bool IsWaiting = false;
    Table.forEachWaitingPointer(Member,
                                [&](char *, Mapping &) { IsWaiting = true; });
    return IsWaiting || any_of(Items, [&](const MapItem &Item) {
             return Item.is(OMP_MAP_ATTACH) &&
                    Member.contains(getPointerRange(Item.Base));
           });
  };
  // Another region may have mapped the struct, and end before this one.
  if (Mapping *Whole = Table.find(Struct.getRange()))
    return Whole->contains(Struct.getRange());
  return none_of(Items,
                 [&](const MapItem &Item) {
                   return Item.isStorage() && Item.Size &&
                          Item.getRange().overlaps(Struct.getRange());
                 }) &&
         any_of(Pointers, IsNamed);
}

/// The used pointers of the struct that \p Members is a part of.
static SmallVector<Range, 4>
findPointersBeside(const MapItem &Members, ArrayRef<ArgumentEdge> Arguments,
                   ArrayRef<Range> Structs, const MapList &Items) {
  for (auto [Edge, Item, First] : Arguments) {
    if (First != Members.Base || (Edge->Flags & PointerEdge::Cast))
      continue;
    int64_t Size = Edge->ObjectSize;
    char *Object =
        First + divideFloorSigned(Members.Begin - First, Size) * Size;
    if (Members.Size < size_t(Size) &&
        Range{Object, Object + Size}.contains(Members.getRange()))
      return getFollowed(*Edge, Object);
  }
  SmallVector<Range, 4> Found;
  for (Range Struct : Structs)
    if (Struct.contains(Members.getRange()))
      for (const MapItem &Item : Items)
        if (Item.is(OMP_MAP_ATTACH) &&
            Struct.contains(getPointerRange(Item.Base)))
          Found.push_back(getPointerRange(Item.Base));
  return Found;
}

void includeWholeObject(MappingTable &Table, MapList &Items) {
  auto *Hint = find_if(Items, [](const MapItem &Item) {
    return Item.is(MapStructHint) && Item.is(OMP_MAP_TO);
  });
  if (Hint == Items.end())
    return;
  Range Object = Hint->getRange();
  Items.erase(Hint);
  if (Mapping *Part = Table.find(Object); Part && !Part->contains(Object))
    return;

  // The parent item of several members only allocates, so it names nothing.
  auto IsParent = [&](const MapItem &Item) {
    return any_of(Items, [&](const MapItem &Member) {
      return Member.Index >= 0 && Member.is(OMP_MAP_MEMBER_OF) &&
             getParentIndex(Member.Type) == Item.Index;
    });
  };
  SmallVector<std::pair<char *, char *>, 8> Named = {{Object.End, Object.End}};
  for (const MapItem &Item : Items)
    if (Item.Index >= 0 && (Item.isStorage() || Item.OnlyAddress) &&
        Item.Size && Object.contains(Item.getRange()) &&
        (Item.is(OMP_MAP_TO | OMP_MAP_FROM) || !IsParent(Item)))
      Named.emplace_back(Item.Begin, Item.Begin + Item.Size);
  sort(Named);
  const char *Name = ";this[:1];;0;0;;";
  Items.insert(Items.begin(), {Object.Begin, Object.Begin, Object.size(),
                               OMP_MAP_IMPLICIT, Name});
  char *Next = Object.Begin;
  for (auto [Begin, End] : Named) {
    if (Next < Begin)
      Items.push_back(
          {Object.Begin, Next, size_t(Begin - Next),
           OMP_MAP_IMPLICIT | OMP_MAP_TO | OMP_MAP_FROM | makeMemberOf(0),
           Name});
    Next = std::max(Next, End);
  }
}

void includeMemberPointers(MappingTable &Table, MapList &Items) {
  SmallVector<ArgumentEdge, 4> Arguments = getArgumentEdges(Items);
  SmallVector<Range, 2> Structs;
  for (MapItem &Struct : Items) {
    if (Struct.is(MapStructHint))
      Structs.push_back(Struct.getRange());
    if (Struct.is(MapIfNeeded) &&
        any_of(Arguments, [&](const ArgumentEdge &One) REQUIRES(Table.Mutex) {
          return One.Object == Struct.Begin &&
                 isNeeded(Table, Struct, getFollowed(*One.Edge, One.Object),
                          Items);
        }))
      Struct.Type &= ~MapIfNeeded;
  }

  for (size_t I = 0; I < Items.size(); ++I) {
    MapItem &Members = Items[I];
    if (Members.Index < 0 || !Members.isStorage() || !Members.Size ||
        Members.is(OMP_MAP_MEMBER_OF | OMP_MAP_PTR_AND_OBJ | OMP_MAP_PRESENT))
      continue;
    Range Wider = Members.getRange();
    for (Range Used : findPointersBeside(Members, Arguments, Structs, Items))
      Wider = {std::min(Wider.Begin, Used.Begin),
               std::max(Wider.End, Used.End)};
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

/// Whether the base pointer of \p Item may lie in a struct or an array. A plain
/// pointer variable is rarely mapped itself, so it does not wait for that.
static bool mayHaveHolder(const MapItem &Item) {
  // A plain variable gives a name such as ";P[0:N];..." or ";*P;...".
  const char *Stop = Item.Name ? std::strpbrk(Item.Name + 1, ".>];") : nullptr;
  return !Stop || Stop[*Stop == ']'] != ';';
}

void awaitHolder(MappingTable &Table, const MapItem &Item) {
  if (Item.Size == sizeof(char *) && mayHaveHolder(Item))
    if (Mapping *Target = Table.match(Item.Begin))
      Table.addWaitingPointer(Item.Base, *Target);
}

Error inferAttachments(DataEnvironment &On, MapList &Items,
                       TransferPlan &Copies, uint64_t Construct,
                       bool ForRegion) {
  On.Table.assertLocked();
  PointerAttacher Attacher(On, Items, Copies, Construct);
  if (On.Table.hasWaitingPointers())
    for (const MapItem &Item : Items)
      if (Item.isStorage() && Item.Size)
        Attacher.attachWaiting(Item);
  for (const MapItem &Item : Items) {
    if (ForRegion && Item.is(MapMemberPointer))
      if (Error Err = Attacher.attachGroup(
              Item.Begin,
              PointerEdge{PointerEdge::Pointer, PointerEdge::Followed}))
        return Err;
    if (Item.is(MapPointerGraph))
      if (Error Err = searchPointers(
              On.Table, Attacher,
              *reinterpret_cast<const PointerEdge *>(Item.Begin), Items))
        return Err;
  }
  Attacher.finish(Items);
  return Error::success();
}

} // namespace omptarget
