//===- Components.cpp - Maps the components that a region uses ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Unless a variable has a mapper, flang maps only the allocatable components
// that a region names without a subscript or a descriptor in between. And once
// it maps a component, it leaves out the others.
//
// So this mend finds the components that a region uses, and writes mappers for
// those that are missing. Data constructs stay as they are: a program that maps
// each component by itself relies on their reference counts.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace llvm;

namespace offload::hlfir {
namespace {

/// What a region uses of an object, or of any element of an array.
struct Usage {
  /// Whether it is used as a whole, as by a call or an assignment.
  bool IsWhole = false;
  std::map<std::string, Usage, std::less<>> Components;

  /// Null if the component is not used.
  const Usage *find(StringRef Name) const {
    static const Usage Everything{true, {}};
    auto Found = Components.find(Name);
    if (IsWhole)
      return &Everything;
    return Found == Components.end() ? nullptr : &Found->second;
  }
};

/// Follows the objects of a target region through its operations.
class UseFinder {
public:
  UseFinder(Module &M, Operation &Target) : M(M), Target(Target) {}

  void follow(const Map &Item, Usage &Used) {
    Objects[Item.getArgument()->Name] = &Used;
  }
  void run();

private:
  void visit(Operation &Op);
  void visitSource(const Value &Result);

  Module &M;
  Operation &Target;
  /// The keys are the names of values, and the unique names of variables.
  StringMap<Usage *> Objects;
  SmallPtrSet<Operation *, 16> Sources;
};

void UseFinder::visit(Operation &Op) {
  if (is_contained<StringRef>({"fir.box_dims", "fir.box_elesize",
                               "fir.is_present", "fir.select_type",
                               "arith.cmpi"},
                              Op.Name))
    return;
  bool PassesOn = is_contained<StringRef>(
      {"hlfir.declare", "hlfir.designate", "fir.load", "fir.box_addr",
       "fir.convert", "fir.embox", "fir.rebox"},
      Op.Name);
  for (auto [Index, Operand] : enumerate(Op.Operands)) {
    Usage *Used = Objects.lookup(Operand.Name);
    if (!Used)
      continue;
    if (!PassesOn || Index) {
      Used->IsWhole = true;
      continue;
    }
    if (Op.has("component"))
      Used = &Used->Components[unquote(Op.get("component"))];
    if (Op.has("uniq_name"))
      Objects[Op.get("uniq_name")] = Used;
    Objects[Op.getResult(0)] = Used;
    Objects[Op.getResult(1)] = Used;
  }
}

/// Visits the operations that compute \p Result before the region.
void UseFinder::visitSource(const Value &Result) {
  Operation *Source = M.getDefinition(Result.Name);
  if (!Source || !Sources.insert(Source).second)
    return;
  if (Source->Name == "hlfir.declare") {
    Usage *Used = Objects.lookup(Source->get("uniq_name"));
    Objects[Source->getResult(0)] = Used;
    Objects[Source->getResult(1)] = Used;
    return;
  }
  auto VisitWithOperands = [&](Operation &Op) {
    for (const Value &Operand : Op.Operands)
      visitSource(Operand);
    visit(Op);
  };
  VisitWithOperands(*Source);
  Source->walk(VisitWithOperands);
}

void UseFinder::run() {
  Target.walk([&](Operation &Op) { visit(Op); });
  // The device computes the bounds of a loop in the region, and the host
  // before.
  for (const Value &Bound : Target.getGroup(HostValues))
    visitSource(Bound);
}

struct Component {
  StringRef Name, Type;

  bool isAllocatable() const {
    return unwrapDescriptor(Type).starts_with("!fir.heap<");
  }
  bool isPointer() const {
    return unwrapDescriptor(Type).starts_with("!fir.ptr<");
  }
};

StringRef getElementType(StringRef Type) {
  consumeExtents(Type);
  return Type;
}

/// The indices that lead from a variable to a member of its map. The index 0
/// also leads from a descriptor to its data.
using Path = SmallVector<unsigned, 4>;

bool isBelow(ArrayRef<unsigned> Inner, ArrayRef<unsigned> Outer) {
  return Inner.size() > Outer.size() && Inner.take_front(Outer.size()) == Outer;
}

/// Completes the maps of one variable of a target region.
class ComponentMapper {
public:
  ComponentMapper(Module &M, const Map &Root, unsigned &NumAdded);
  Error run(const Usage &Used);

private:
  SmallVector<Component> getComponents(StringRef Type);
  /// Whether \p Used reaches an allocatable component in an element of \p Type.
  bool isDeep(StringRef Type, const Usage &Used);
  /// Adds a mapper whose items \p Fill adds, and returns its symbol. \p Fill
  /// gets the address of an element.
  std::string addMapper(StringRef Type,
                        function_ref<void(Builder &, const Value &)> Fill);
  std::string addDeepMapper(StringRef Type, const Usage &Used);
  void addItem(Builder &B, const Value &Address, StringRef Type,
               StringRef Flags, const Twine &Clauses = "");
  void mapInside(Builder &B, const Value &Address, const Component &Part,
                 const Usage &Used);
  void deepen(const Map &Item, const Usage &Used);
  using PartVisitor =
      function_ref<void(ArrayRef<Component>, const Usage *Missing)>;
  void visitParts(StringRef Type, const Usage &Used, const Path &At,
                  SmallVector<Component> Route, PartVisitor Visit);
  void mapOthers(const Usage &Used);

  Module &M;
  const Map &Root;
  /// Counts the parameters that new maps add to the kernel.
  unsigned &NumAdded;
  std::vector<Path> Paths;
  /// Inside itself, a recursive type is only a name. These are the full texts.
  StringMap<StringRef> Types;
  /// The types and items of the mappers that are being written.
  SmallVector<std::pair<StringRef, std::vector<Value>>> Open;
  /// Whether the region needs the components of a polymorphic array. A mapper
  /// cannot step through its elements.
  bool NeedsPolymorphic = false;
};

ComponentMapper::ComponentMapper(Module &M, const Map &Root, unsigned &NumAdded)
    : M(M), Root(Root), NumAdded(NumAdded) {
  for (StringRef List :
       splitList(Root.Info.get("members_index").substr(1).rsplit(']').first)) {
    Path &Indices = Paths.emplace_back();
    for (StringRef Index : splitList(List.trim("[]")))
      Index.consumeInteger(10, Indices.emplace_back());
  }
}

SmallVector<Component> ComponentMapper::getComponents(StringRef Type) {
  auto [Name, List] = unwrap(getElementType(Type), "!fir.type").split('{');
  SmallVector<Component> Found;
  for (StringRef Text :
       splitList(Types.try_emplace(Name, List).first->second.rsplit('}').first))
    Found.push_back({Text.split(':').first, Text.split(':').second});
  return Found;
}

bool ComponentMapper::isDeep(StringRef Type, const Usage &Used) {
  return any_of(getComponents(Type), [&](const Component &Part) {
    const Usage *Inner = Used.find(Part.Name);
    return Inner && !Part.isPointer() &&
           (Part.isAllocatable() || isDeep(Part.Type, *Inner));
  });
}

StringRef getTypeName(StringRef Type) {
  return unwrap(getElementType(Type), "!fir.type").split('{').first;
}

/// The clause of a map that covers \p Count elements.
std::string getBoundsClause(Builder &B, StringRef Count) {
  std::string Last = B.value("arith.subi {0}, {1} : index", Count, B.index(1));
  return formatv(" bounds({0})",
                 B.value("omp.map.bounds lower_bound({0} : index) "
                         "upper_bound({1} : index) extent({2} : index)",
                         B.index(0), Last, Count));
}

/// The address in the descriptor \p Box, and the number of its elements, which
/// is 0 if there is no address.
std::pair<Value, std::string> readDescriptor(Builder &B, const Value &Box) {
  Value Data{
      B.value("fir.box_addr {0} : ({1}) -> !fir.ref<none>", Box.Name, Box.Type),
      "!fir.ref<none>"};
  std::string Count = B.value("arith.index_castui {0} : i1 to index",
                              B.value("arith.cmpi ne, {0}, {1} : index",
                                      B.convert(Data, "index"), B.index(0)));
  StringRef Type = Box.Type;
  for (size_t Dim : seq(consumeExtents(Type).size())) {
    std::string Triple = B.M.makeName();
    B.line("{0}:3 = fir.box_dims {1}, {2} : ({3}, index) -> (index, index, "
           "index)",
           Triple, Box.Name, B.index(int64_t(Dim)), Box.Type);
    Count = B.value("arith.muli {0}, {1}#1 : index", Count, Triple);
  }
  return {Data, Count};
}

Value locateComponent(Builder &B, const Value &Object, const Component &Part) {
  std::string Type = formatv("!fir.ref<{0}>", Part.Type);
  return {B.value("fir.coordinate_of {0}, {1} : ({2}) -> {3}", Object.Name,
                  Part.Name, Object.Type, Type),
          Type};
}

std::string
ComponentMapper::addMapper(StringRef Type,
                           function_ref<void(Builder &, const Value &)> Fill) {
  std::string Symbol = "_QQ" + M.makeName().substr(1);
  M.declare(Symbol, "}");
  Builder B(M, *M.findSymbol(Symbol));
  Value Element{M.makeName(), formatv("!fir.ref<{0}>", Type)};
  B.line("omp.declare_mapper @{0} : {1} {{\n^bb0({2}: {3}):", Symbol, Type,
         Element.Name, Element.Type);
  Open.push_back({getTypeName(Type), {}});
  Fill(B, Element);
  SmallVector<StringRef> Names, Addresses;
  for (const Value &Item : Open.back().second) {
    Names.push_back(Item.Name);
    Addresses.push_back(Item.Type);
  }
  B.line("omp.declare_mapper.info map_entries({0} : {1})", join(Names, ", "),
         join(Addresses, ", "));
  Open.pop_back();
  return "@" + Symbol;
}

void ComponentMapper::addItem(Builder &B, const Value &Address, StringRef Type,
                              StringRef Flags, const Twine &Clauses) {
  Open.back().second.push_back(
      {B.value("omp.map.info var_ptr({0} : {1}, {2}) map_clauses({3}) "
               "capture(ByRef){4} -> {1} {5}",
               Address.Name, Address.Type, Type, Flags, Clauses.str(),
               Root.Info.Location),
       Address.Type});
}

std::string ComponentMapper::addDeepMapper(StringRef Type, const Usage &Used) {
  Type = getElementType(Type);
  return addMapper(Type, [&](Builder &B, const Value &Element) {
    addItem(B, Element, Type, "implicit, tofrom");
    for (const Component &Part : getComponents(Type))
      if (const Usage *Inner = Used.find(Part.Name))
        mapInside(B, locateComponent(B, Element, Part), Part, *Inner);
  });
}

/// Maps what the component at \p Address owns outside its own storage.
void ComponentMapper::mapInside(Builder &B, const Value &Address,
                                const Component &Part, const Usage &Used) {
  if (Part.isPointer())
    return;
  StringRef Element = Part.Type;
  size_t Rank = consumeExtents(Element).size();
  // A mapper cannot name itself, so a whole list ends at its second node.
  bool IsDeep = isDeep(Element, Used) &&
                !(Used.IsWhole && Part.isAllocatable() &&
                  is_contained(make_first_range(Open), getTypeName(Element)));
  if (IsDeep && Rank && Part.Type.starts_with("!fir.class<")) {
    IsDeep = false;
    NeedsPolymorphic |= !Used.IsWhole;
  }
  std::string Mapper =
      IsDeep ? " mapper(" + addDeepMapper(Element, Used) + ")" : "";
  if (!Part.isAllocatable()) {
    if (IsDeep)
      addItem(B, Address, Part.Type, "implicit, tofrom", Mapper);
    return;
  }

  Value Box{B.value("fir.load {0} : {1}", Address.Name, Address.Type),
            Part.Type.str()};
  std::string Count = readDescriptor(B, Box).second;
  std::string Pointer =
      formatv("!fir.llvm_ptr<!fir.ref<{0}>>",
              unwrap(unwrapDescriptor(Part.Type), "!fir.heap"));
  Pointer = formatv(" var_ptr_ptr({0} : {1})",
                    B.value("fir.box_offset {0} base_addr : ({1}) -> {2}",
                            Address.Name, Address.Type, Pointer),
                    Pointer);
  std::string Bytes = B.value(
      "arith.muli {0}, {1} : index", Count,
      B.value("fir.box_elesize {0} : ({1}) -> index", Box.Name, Box.Type));
  addItem(B, Address, "i8", "implicit, tofrom",
          Pointer + getBoundsClause(B, Bytes));
  // The device may have a descriptor from before the allocation. This item
  // copies the header and the dimensions whenever the data is newly mapped.
  constexpr size_t HeaderSize = 24, DimensionSize = 24;
  addItem(B, Address, "i8", "attach",
          Pointer + getBoundsClause(B, B.index(int64_t(HeaderSize +
                                                       Rank * DimensionSize))));
  if (IsDeep)
    addItem(B, Address, Element, "implicit, tofrom",
            Pointer + Mapper + getBoundsClause(B, Count));
}

/// Has the map \p Item, which has no members, take in allocatable components.
void ComponentMapper::deepen(const Map &Item, const Usage &Used) {
  StringRef Type = Item.getVariable().Type;
  StringRef Box = unwrap(Type, "!fir.ref");
  bool IsArray = !consumeExtents(Type).empty();
  if (Item.Info.has("mapper_id") || !isDeep(Type, Used) ||
      Item.isPointee() == unwrapDescriptor(Box).empty())
    return;
  // Without `to`, the device would not get the descriptors.
  if (!Item.has("to") && !Item.has("always") && !Item.has("present"))
    Item.setByReference(Item.has("from") ? "to|from" : "to");
  if (!Box.starts_with("!fir.class<")) {
    Item.Info.set("mapper_id", addDeepMapper(Type, Used));
    return;
  }
  if (IsArray) {
    NeedsPolymorphic |= !Used.IsWhole;
    return;
  }
  // A mapper knows only the declared type, so it gets a map of its own.
  Builder B(M, Item.Construct);
  auto [Data, Count] =
      readDescriptor(B, {B.value("fir.load {0} : {1}", Item.getVariable().Name,
                                 Item.getVariable().Type),
                         Box.str()});
  std::string Address = formatv("!fir.ref<{0}>", Type);
  mapToRegion(M, Item.Construct, {B.convert(Data, Address), Address},
              Item.has("from") ? "implicit, tofrom" : "implicit, to", "ByRef",
              " mapper(" + addDeepMapper(Type, Used) + ")" +
                  getBoundsClause(B, Count));
  ++NumAdded;
}

/// Visits the used components of the object at \p At, in the order of their
/// addresses. \p Visit gets the route to each, and its uses if it has no map.
void ComponentMapper::visitParts(StringRef Type, const Usage &Used,
                                 const Path &At, SmallVector<Component> Route,
                                 PartVisitor Visit) {
  for (auto [Index, Part] : enumerate(getComponents(Type))) {
    const Usage *Inner = Used.find(Part.Name);
    if (!Inner)
      continue;
    Path Here = At;
    Here.push_back(Index);
    Route.push_back(Part);
    bool IsMember = is_contained(Paths, Here);
    bool HasMembers =
        any_of(Paths, [&](const Path &Other) { return isBelow(Other, Here); });
    if (!IsMember && HasMembers && Part.Type.starts_with("!fir.type<"))
      visitParts(Part.Type, *Inner, Here, Route, Visit);
    else
      Visit(Route, IsMember || HasMembers ? nullptr : Inner);
    Route.pop_back();
  }
}

/// Maps the used components that are not among the members of a partial map.
void ComponentMapper::mapOthers(const Usage &Used) {
  const Value &Variable = Root.getVariable();
  StringRef Type = unwrap(Variable.Type, "!fir.ref");
  bool IsMissing = false;
  visitParts(Type, Used, {}, {}, [&](auto, const Usage *Missing) {
    IsMissing |= Missing != nullptr;
  });
  if (!IsMissing || (isDeviceVariable(M, Root) && !isDeep(Type, Used)))
    return;
  auto Fill = [&](Builder &B, const Value &Object) {
    Value First, Last;
    visitParts(Type, Used, {}, {},
               [&](ArrayRef<Component> Route, const Usage *Missing) {
                 Last = Object;
                 for (const Component &Part : Route)
                   Last = locateComponent(B, Last, Part);
                 if (First.Name.empty())
                   First = Last;
                 if (!Missing)
                   return;
                 addItem(B, Last, Route.back().Type, "implicit, tofrom");
                 mapInside(B, Last, Route.back(), *Missing);
               });
    if (Used.IsWhole)
      return;
    // The runtime refuses this item if an earlier construct has mapped only
    // some of the components, which leaves no room for the others.
    std::string Distance =
        B.value("arith.subi {0}, {1} : index", B.convert(Last, "index"),
                B.convert(First, "index"));
    addItem(B, First, "i8", "storage",
            getBoundsClause(B, B.value("arith.addi {0}, {1} : index", Distance,
                                       B.index(1))));
  };
  // The new maps take the construct's location, and the runtime's messages take
  // a variable's name from there.
  SaveAndRestore Named(Root.Construct.Location, Root.Info.Location);
  // The first map makes room for the whole variable.
  mapToRegion(M, Root.Construct, Variable, "implicit", "ByRef");
  bool IsOnlyTo = Root.has("implicit") && Root.has("to") && !Root.has("from");
  mapToRegion(M, Root.Construct, Variable, IsOnlyTo ? "to" : "tofrom", "ByRef",
              " mapper(" + addMapper(Type, Fill) + ")");
  // flang gives a kernel no parameter for a variable that it knows to be
  // `declare target`.
  Operation *Global = Root.getGlobal(M);
  if (!Global || !StringRef(Global->Attributes).contains("omp.declare_target"))
    NumAdded += 2;
}

Error ComponentMapper::run(const Usage &Used) {
  StringRef Whole = unwrap(Root.getVariable().Type, "!fir.ref");
  if (Paths.empty())
    deepen(Root, Used);
  for (auto [Member, Indices] : zip(Root.Info.getGroup(Map::Members), Paths)) {
    if (any_of(Paths,
               [&](const Path &Other) { return isBelow(Other, Indices); }))
      continue;
    const Usage *Inner = &Used;
    StringRef Type = Whole;
    for (unsigned Index : Indices) {
      if (StringRef Data = unwrapDescriptor(Type); !Data.empty()) {
        Type = Data;
        continue;
      }
      SmallVector<Component> Parts = getComponents(Type);
      Inner = Index < Parts.size() ? Inner->find(Parts[Index].Name) : nullptr;
      if (!Inner)
        break;
      Type = Parts[Index].Type;
    }
    if (Inner)
      deepen({*M.getDefinition(Member.Name), Root.Construct, nullptr}, *Inner);
  }
  if (Root.Info.get("partial_map") == "true" && Whole.starts_with("!fir.type<"))
    mapOthers(Used);
  if (!NeedsPolymorphic)
    return Error::success();
  return Root.Construct.refuse(
      "cannot map the allocatable components of the elements of a polymorphic "
      "array in '" +
      Root.getName() + "'; declare the array with TYPE instead of CLASS");
}

} // namespace

Error mapComponents(Module &M) {
  for (Operation *Target : M.findAll("omp.target")) {
    Operation *Function = Target->findOwner("func.func");
    unsigned &Added =
        M.Shared->AddedParameters[(Function->get("sym_name") + Target->Location)
                                      .str()];
    // flang chooses other members for the device's maps, where they mean
    // nothing.
    if (M.isForDevice()) {
      for (unsigned I = 0; I < Added; ++I)
        mapToRegion(M, *Target,
                    {Builder(M, *Target).allocate("i8"), "!fir.ref<i8>"},
                    "implicit", "ByRef");
      continue;
    }
    std::vector<Map> Roots;
    for (const Map &Item : findVariableMaps(M, *Target))
      if (!Item.isByCopy() && !Item.Info.has("mapper_id") &&
          StringRef(Item.getVariable().Type).contains("!fir.type<"))
        Roots.push_back(Item);
    std::vector<Usage> Uses(Roots.size());
    UseFinder Finder(M, *Target);
    for (auto [Item, Used] : zip(Roots, Uses)) {
      Finder.follow(Item, Used);
      // A map without a name is for a private copy, which reads everything.
      Used.IsWhole = !Item.Info.has("name");
    }
    Finder.run();
    for (auto [Item, Used] : zip(Roots, Uses))
      if (Error Err = ComponentMapper(M, Item, Added).run(Used))
        return Err;
  }
  return Error::success();
}

} // namespace offload::hlfir
