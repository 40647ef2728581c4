//===- PointerSearch.cpp - Finds the pointers that a region uses ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerSearch.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {
namespace {

/// A search of fewer pointers is repeated at each launch.
constexpr size_t MinRememberedReads = 64;
/// Each new mapping is compared with all remembered searches.
constexpr size_t MaxRememberedSearches = 64;

class PointerSearch {
public:
  PointerSearch(MappingTable &Table, PointerAttacher &Attacher,
                const PointerEdge &Head, const MapList &Items)
      : Table(Table), Attacher(Attacher), Head(Head), Items(Items),
        Registry(reinterpret_cast<const PointerEdge *const *>(Head.Position),
                 reinterpret_cast<const PointerEdge *const *>(Head.Count)) {
    assert(Head.Kind == PointerEdge::Head && "a graph starts at its head");
  }

  Error run();

private:
  /// The objects that an edge leads to.
  struct Objects {
    const PointerEdge *Edge;
    char *First;
    int64_t Count;
  };

  Error checkNotCutOff(const ArgumentEdge &Argument) REQUIRES(Table.Mutex);
  Error searchRoot(const PointerEdge &Edge, char *At) REQUIRES(Table.Mutex);
  Error searchRemembering(Objects Start) REQUIRES(Table.Mutex);
  Error visitAll(Objects Array) REQUIRES(Table.Mutex);
  Error visit(const PointerEdge &Edge, char *Object) REQUIRES(Table.Mutex);
  void add(const PointerEdge &Edge, char *At) REQUIRES(Table.Mutex);
  void addDerived(char *Object) REQUIRES(Table.Mutex);

  MappingTable &Table;
  PointerAttacher &Attacher;
  const PointerEdge &Head;
  const MapList &Items;
  ArrayRef<const PointerEdge *> Registry;
  /// The objects that are still to be visited. A linked list would overflow the
  /// stack of a recursive search.
  SmallVector<Objects, 8> Open;
  /// From where on each array has been visited, by the edges of an element and
  /// the array's end. Many pointers may lead into one array, or in a circle.
  SmallDenseMap<std::pair<const PointerEdge *, char *>, char *, 8> Visited;
};

Error PointerSearch::run() {
  Table.assertLocked();
  for (const ArgumentEdge &Argument : getArgumentEdges(Items)) {
    if (Error Err = checkNotCutOff(Argument))
      return Err;
    if (Error Err = searchRoot(*Argument.Edge, Argument.Object))
      return Err;
  }
  SmallVector<const PointerEdge *> Graphs = {&Head};
  if (Head.Flags & PointerEdge::UsesAllVariables)
    append_range(Graphs, Registry);
  for (const PointerEdge *Graph : Graphs)
    for (const PointerEdge &Edge : Graph->children())
      if (Edge.Kind == PointerEdge::Variable)
        if (Error Err =
                searchRoot(Edge, reinterpret_cast<char *>(Edge.Position)))
          return Err;
  return Error::success();
}

/// If only some members of a struct are mapped, the region would read a pointer
/// from beyond the device's copy of them.
Error PointerSearch::checkNotCutOff(const ArgumentEdge &Argument) {
  const MapItem &Item = *Argument.Item;
  Mapping *Part =
      Item.isStorage() && Item.Size ? Table.find(Item.getRange()) : nullptr;
  if (!Part || Part->contains(Item.getRange()))
    return Error::success();
  for (const PointerEdge &Edge : Argument.Edge->children()) {
    Range Pointer = getPointerRange(Argument.Object + Edge.Position);
    if (!(Edge.Flags & PointerEdge::Dereferenced) || Part->contains(Pointer) ||
        !Item.getRange().contains(Pointer) ||
        !Table.match(readPointer(Pointer.Begin)))
      continue;
    std::string Text =
        " a pointer in " + Item.describe() + ", of which only " +
        describeStorage(Part->Name, Part->Begin, Part->size()) +
        " is mapped; map the whole struct, or the pointer's section in the "
        "same directive as the other members";
    if (Edge.Flags & PointerEdge::Named)
      return makeError("the region follows" + Text);
    if (Table.Warned.insert(&Edge).second)
      warn("a region may follow" + Text);
  }
  return Error::success();
}

/// A single root object is often mapped anew for each launch, while the data
/// behind it stays. So each of its edges starts a search of its own.
Error PointerSearch::searchRoot(const PointerEdge &Edge, char *At) {
  assert(Open.empty() && "the previous search has ended");
  add(Edge, At);
  if (!Open.empty() && Open.back().Count == 1)
    if (Error Err = visit(Edge, Open.pop_back_val().First))
      return Err;
  for (Objects Start : std::exchange(Open, {}))
    if (Error Err = searchRemembering(Start))
      return Err;
  return Error::success();
}

Error PointerSearch::searchRemembering(Objects Start) {
  if (Table.Searches.contains({Start.Edge, Start.First}) &&
      none_of(Items,
              [](const MapItem &Item) { return Item.is(OMP_MAP_ALWAYS); }))
    return Error::success();
  PointerAttacher::Log Read;
  // The number of objects depends on the mapping that they lie in.
  Read.Seen.Values.add(
      {Start.First, Start.First + Start.Count * Start.Edge->ObjectSize});
  Attacher.Recording = &Read;
  Visited.clear();
  for (Open = {Start}; !Open.empty();)
    if (Error Err = visitAll(Open.pop_back_val()))
      return Err;
  Attacher.Recording = nullptr;
  if (Read.IsTransient || Read.NumReads < MinRememberedReads)
    return Error::success();
  if (Table.Searches.size() == MaxRememberedSearches)
    Table.Searches.clear();
  Read.Seen.Pointers.sort();
  Read.Seen.Values.sort();
  Table.Searches[{Start.Edge, Start.First}] = std::move(Read.Seen);
  return Error::success();
}

Error PointerSearch::visitAll(Objects Array) {
  const PointerEdge &Edge = *Array.Edge;
  char *End = Array.First + Array.Count * Edge.ObjectSize;
  char *&From =
      Visited.try_emplace({Edge.children().data(), End}, End).first->second;
  char *Stop = std::exchange(From, std::min(From, Array.First));
  for (char *Next = Array.First; Next < Stop; Next += Edge.ObjectSize)
    if (Error Err = visit(Edge, Next))
      return Err;
  return Error::success();
}

Error PointerSearch::visit(const PointerEdge &Edge, char *Object) {
  if (Edge.Flags & PointerEdge::Polymorphic)
    addDerived(Object);
  for (ArrayRef<PointerEdge> Rest = Edge.children(); !Rest.empty();) {
    if (Rest.front().Kind == PointerEdge::Array) {
      const PointerEdge &Array = Rest.consume_front();
      add(Array, Object + Array.Position);
      continue;
    }
    assert(Rest.front().Kind == PointerEdge::Pointer && "a member's edge");
    size_t Size = 1;
    while (Size < Rest.size() &&
           (Rest[Size].Flags & PointerEdge::ComparedWithPrevious))
      ++Size;
    if (Error Err = Attacher.attachGroup(Object, Rest.take_front(Size)))
      return Err;
    for (const PointerEdge &Pointer : Rest.take_front(Size))
      if (Pointer.NumChildren || (Pointer.Flags & PointerEdge::Polymorphic))
        add(Pointer, Attacher.readIfPresent(Object + Pointer.Position));
    Rest = Rest.drop_front(Size);
  }
  return Error::success();
}

/// Notes the objects that \p Edge leads to, if it leads to the address \p At.
void PointerSearch::add(const PointerEdge &Edge, char *At) {
  if (!At)
    return;
  assert(Edge.ObjectSize > 0 && "an object with pointers has a size");
  char *First = At + Edge.Adjustment;
  if (Edge.Count)
    return Open.push_back({&Edge, First, Edge.Count});
  Range Present = {};
  if (const MapItem *Private = Attacher.findPrivate({At, At + 1}))
    Present = Private->getRange();
  else if (Mapping *Whole = Attacher.findTarget(At))
    Present = *Whole;
  // An index may be negative, but not in a flexible array member.
  if (Present.size() && Edge.Kind != PointerEdge::Array)
    First += divideFloorSigned(Present.Begin - First, Edge.ObjectSize) *
             Edge.ObjectSize;
  if (First < Present.End)
    Open.push_back(
        {&Edge, First, divideCeilSigned(Present.End - First, Edge.ObjectSize)});
}

/// Notes the complete object that has \p Object as a base. Its pointer to the
/// virtual table is only followed once it is known to point into such a table.
void PointerSearch::addDerived(char *Object) {
  // In the Itanium C++ ABI, the second word before the address in an object is
  // the offset to the start of the complete object.
  constexpr size_t OffsetToTop = 2 * sizeof(int64_t);
  char *Slots = Attacher.readIfPresent(Object);
  for (const PointerEdge *Graph : Registry)
    for (const PointerEdge &Class : Graph->children()) {
      auto *Start = reinterpret_cast<char *>(Class.Position);
      if (Class.Kind != PointerEdge::VirtualTable || !Start ||
          Slots < Start + OffsetToTop || Slots > Start + Class.Count)
        continue;
      int64_t Offset = 0;
      std::memcpy(&Offset, Slots - OffsetToTop, sizeof(Offset));
      return Open.push_back({&Class, Object + Offset, 1});
    }
}

} // namespace

SmallVector<ArgumentEdge, 4> getArgumentEdges(const MapList &Items) {
  SmallVector<const MapItem *, 16> Arguments;
  const PointerEdge *Head = nullptr;
  for (const MapItem &Item : Items)
    if (Item.is(OMP_MAP_TARGET_PARAM))
      Arguments.push_back(&Item);
    else if (Item.is(MapPointerGraph))
      Head = reinterpret_cast<const PointerEdge *>(Item.Begin);
  SmallVector<ArgumentEdge, 4> Found;
  for (const PointerEdge &Edge :
       Head ? Head->children() : ArrayRef<PointerEdge>()) {
    // If clang leaves out an argument, the launch reports that.
    if (Edge.Kind == PointerEdge::Variable ||
        size_t(Edge.Position) >= Arguments.size())
      continue;
    const MapItem &Item = *Arguments[Edge.Position];
    char *Object = Item.is(OMP_MAP_PRIVATE) ? Item.Base : Item.getOrigin();
    if (Object && !Item.is(OMP_MAP_LITERAL))
      Found.push_back({&Edge, &Item, Object});
  }
  return Found;
}

Error searchPointers(MappingTable &Table, PointerAttacher &Attacher,
                     const PointerEdge &Head, const MapList &Items) {
  return PointerSearch(Table, Attacher, Head, Items).run();
}

} // namespace omptarget
