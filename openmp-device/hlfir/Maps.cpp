//===- Maps.cpp - The maps of a construct, in HLFIR -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

size_t getFirstMapArgument(Operation &Target) {
  return Target.getGroup(DeviceAddresses).size() +
         Target.getGroup(HostValues).size();
}

/// For each private variable of \p Target, the index of its map, or -1.
SmallVector<StringRef> getPrivateMaps(const Operation &Target) {
  StringRef List = Target.get("private_maps").split(':').second;
  return splitList(List.rtrim('>'));
}

Map viewMap(Module &M, Operation &Info, Operation &Construct) {
  Operation *Variable = M.getDefinition(Info.Operands.front().Name);
  return {Info, Construct,
          Variable && Variable->Name == "hlfir.declare" ? Variable : nullptr};
}

} // namespace

bool Map::isOptional() const {
  return Declaration && Declaration->get("fortran_attrs").contains("optional");
}

Operation *Map::getGlobal(Module &M) const {
  if (!Declaration)
    return nullptr;
  // The group of the operands of `hlfir.declare` that names shared storage.
  ArrayRef<Value> Storage = Declaration->getGroup(4);
  Operation *Address = M.getDefinition(
      (Storage.empty() ? Declaration->Operands[0] : Storage[0]).Name);
  return Address && Address->Name == "fir.address_of"
             ? M.findSymbol(Address->get("symbol").drop_front())
             : nullptr;
}

bool Map::has(StringRef Flag) const {
  return is_contained(
      split(Info.get("map_type").rsplit(' ').second.drop_back(), '|'), Flag);
}

void Map::setByReference(StringRef Flags) const {
  Info.set("map_capture_type", "#omp<variable_capture_kind(ByRef)>");
  Info.set("map_type", "#omp<clause_map_flags " + Flags + ">");
}

// flang takes the first element from the lower bounds, and the size from the
// product of all ranges. So the first dimension may stand for the whole array.
void Map::setRange(Builder &B, StringRef First, StringRef Last) const {
  std::string Zero = B.index(0), One = B.index(1);
  auto Make = [&](StringRef Lower, StringRef Upper) {
    return Value{B.value("omp.map.bounds lower_bound({0} : index) "
                         "upper_bound({1} : index) extent({2} : index)",
                         Lower, Upper, One),
                 "!omp.map_bounds_ty"};
  };
  std::vector<Value> All(std::max<size_t>(Info.getGroup(Bounds).size(), 1),
                         Make(Zero, Zero));
  All.front() = Make(First, Last);
  Info.setGroup(Bounds, std::move(All));
}

const Value *Map::getArgument() const {
  if (Construct.Name != "omp.target")
    return nullptr;
  for (auto [Index, Entry] : enumerate(Construct.getGroup(MapEntries)))
    if (Entry.Name == Info.getResult())
      return &Construct.getBody()
                  .Arguments[getFirstMapArgument(Construct) + Index];
  return nullptr;
}

std::vector<Map> findMaps(Module &M) {
  std::vector<Map> Found;
  StringSet<> Seen;
  M.getRoot().walk([&](Operation &Op) {
    if (!StringRef(Op.Name).starts_with("omp.target"))
      return;
    for (const Value &Operand : Op.Operands) {
      Operation *Info = M.getDefinition(Operand.Name);
      if (!Info || Info->Name != "omp.map.info" ||
          !Seen.insert(Operand.Name).second)
        continue;
      Found.push_back(viewMap(M, *Info, Op));
    }
  });
  return Found;
}

std::vector<Map> findVariableMaps(Module &M, Operation &Target) {
  std::vector<Map> Found;
  StringSet<> Members;
  for (const Value &Entry : Target.getGroup(MapEntries))
    if (Operation *Info = M.getDefinition(Entry.Name)) {
      Found.push_back(viewMap(M, *Info, Target));
      for (const Value &Member : Info->getGroup(Map::Members))
        Members.insert(Member.Name);
    }
  std::vector<Map> Variables;
  copy_if(Found, std::back_inserter(Variables), [&](const Map &Item) {
    return !Members.contains(Item.Info.getResult());
  });
  return Variables;
}

std::vector<std::pair<Map, size_t>> findFirstPrivates(Module &M,
                                                      Operation &Target) {
  std::vector<std::pair<Map, size_t>> Found;
  SmallVector<StringRef> Recipes =
      splitList(Target.get("private_syms").trim("[]"));
  for (auto [Index, Text] : enumerate(getPrivateMaps(Target))) {
    size_t Entry = 0;
    if (Text.getAsInteger(10, Entry) ||
        !M.findSymbol(Recipes[Index].drop_front())
             ->get("data_sharing_type")
             .contains("firstprivate"))
      continue;
    Found.push_back(
        {{*M.getDefinition(Target.getGroup(MapEntries)[Entry].Name), Target,
          M.getDefinition(Target.getGroup(Privates)[Index].Name)},
         Index});
  }
  return Found;
}

void dropPrivateCopy(Module &M, const Map &Item, size_t Index) {
  Operation &Target = Item.Construct;
  std::vector<Value> Variables = Target.getGroup(Privates).vec();
  std::vector<Value> &Arguments = Target.getBody().Arguments;
  auto Copy = Arguments.end() - ptrdiff_t(Variables.size() - Index);
  std::string Original = Item.getArgument()->Name;
  // A variable of an assumed length is mapped as a pair of address and length.
  if (Variables[Index].Type != Item.getVariable().Type)
    Original =
        Builder(M, Target.getBody().Operations.front())
            .value("fir.load {0} : {1}", Original, Item.getVariable().Type);
  Target.replaceUses(Copy->Name, Original);
  Arguments.erase(Copy);

  auto Without = [&](auto List) {
    List.erase(List.begin() + ptrdiff_t(Index));
    return List;
  };
  std::string Maps = join(Without(getPrivateMaps(Target)), ", ");
  std::string Recipes =
      join(Without(splitList(Target.get("private_syms").trim("[]"))), ", ");
  Target.setGroup(Privates, Without(Variables));
  Target.set("private_maps", "array<i64: " + Maps + ">");
  Target.set("private_syms", "[" + Recipes + "]");
  if (Maps.empty()) {
    Target.erase("private_maps");
    Target.erase("private_syms");
  }
}

std::string mapToRegion(Module &M, Operation &Target, const Value &Address,
                        StringRef Flags, StringRef Capture, StringRef Clauses) {
  std::string Argument = M.makeName();
  std::vector<Value> Entries = Target.getGroup(MapEntries).vec();
  Block &Body = Target.getBody();
  Body.Label = "^bb0";
  Body.Arguments.insert(
      Body.Arguments.begin() +
          ptrdiff_t(getFirstMapArgument(Target) + Entries.size()),
      {Argument, Address.Type + " " + Target.Location});
  Entries.push_back(
      {Builder(M, Target).value("omp.map.info var_ptr({0} : {1}, {2}) "
                                "map_clauses({3}) capture({4}){5} -> {1}",
                                Address.Name, Address.Type,
                                unwrap(Address.Type, "!fir.ref"), Flags,
                                Capture, Clauses),
       Address.Type});
  Target.setGroup(MapEntries, std::move(Entries));
  return Argument;
}

std::string passToRegion(Module &M, Operation &Target, const Value &Scalar) {
  Builder B(M, Target);
  Value Copy{B.allocate(Scalar.Type), "!fir.ref<" + Scalar.Type + ">"};
  B.line("fir.store {0} to {1} : {2}", Scalar.Name, Copy.Name, Copy.Type);
  return Builder(M, Target.getBody().Operations.front())
      .value("fir.load {0} : {1}",
             mapToRegion(M, Target, Copy, "implicit", "ByCopy"), Copy.Type);
}

} // namespace offload::hlfir
