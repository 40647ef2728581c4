//===- Maps.cpp - The maps of a construct, in HLFIR -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// Groups of the operands of `omp.target`. Its block has an argument for each
/// operand of these three, in this order, and then for the private variables.
enum TargetGroup { DeviceAddresses = 4, HostValues = 5, MapEntries = 9 };

size_t getFirstMapArgument(Operation &Target) {
  return Target.getGroup(DeviceAddresses).size() +
         Target.getGroup(HostValues).size();
}

} // namespace

bool Map::isOptional() const {
  return Declaration && Declaration->get("fortran_attrs").contains("optional");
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
      Operation *Variable = M.getDefinition(Info->Operands.front().Name);
      Found.push_back(
          {*Info, Op,
           Variable && Variable->Name == "hlfir.declare" ? Variable : nullptr});
    }
  });
  return Found;
}

std::string passToRegion(Module &M, Operation &Target, const Value &Scalar) {
  Builder B(M, Target);
  std::string Pointer = "!fir.ref<" + Scalar.Type + ">";
  std::string Copy = B.allocate(Scalar.Type), Argument = M.makeName();
  B.line("fir.store {0} to {1} : {2}", Scalar.Name, Copy, Pointer);
  std::vector<Value> Entries = Target.getGroup(MapEntries).vec();
  Block &Body = Target.getBody();
  Body.Label = "^bb0";
  Body.Arguments.insert(
      Body.Arguments.begin() +
          ptrdiff_t(getFirstMapArgument(Target) + Entries.size()),
      {Argument, Pointer + " " + Target.Location});
  Entries.push_back({B.value("omp.map.info var_ptr({0} : {1}, {2}) "
                             "map_clauses(implicit) capture(ByCopy) -> {1}",
                             Copy, Pointer, Scalar.Type),
                     Pointer});
  Target.setGroup(MapEntries, std::move(Entries));
  return Builder(M, Body.Operations.front())
      .value("fir.load {0} : {1}", Argument, Pointer);
}

} // namespace offload::hlfir
