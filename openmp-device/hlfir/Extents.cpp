//===- Extents.cpp - Shows that arrays have the same shape ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For `real :: u(n, n), v(n, n)`, flang reads `n` four times, keeps each value
// in a temporary, and passes all four to a target region. The region then
// computes an index for each array, where one would do for all.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/StringSet.h"

#include <map>

using namespace llvm;

namespace offload::hlfir {
namespace {

/// Whether \p Op leaves memory as it is. This knows the operations that flang
/// writes for declarations.
bool writesNothing(const Operation &Op) {
  StringRef Name = Op.Name;
  return Name.starts_with("arith.") || Name.starts_with("fir.shape") ||
         is_contained<StringRef>({"fir.address_of", "fir.alloca", "fir.convert",
                                  "fir.embox", "fir.load", "hlfir.declare"},
                                 Name);
}

/// The variables of flang's own that are assigned once, and else only mapped.
StringSet<> findTemporaries(Module &M) {
  StringMap<unsigned> OtherUses;
  M.getRoot().walk([&](Operation &Op) {
    if (Op.Name != "omp.map.info")
      for (const Value &Operand : Op.Operands)
        ++OtherUses[Operand.Name];
  });
  StringSet<> Found;
  for (Operation *Variable : M.findAll("fir.alloca"))
    if (!Variable->has("bindc_name") && OtherUses[Variable->Results] == 1)
      Found.insert(Variable->Results);
  return Found;
}

/// Maps each temporary that holds a loaded value to the first load of that
/// value. Loads of a variable are the same if nothing is written between them.
StringMap<StringRef> findFirstLoads(Module &M) {
  StringSet<> Temporaries = findTemporaries(M);
  StringMap<StringRef> Held;
  for (Operation *Procedure : M.findAll("func.func")) {
    if (Procedure->Regions.front().empty())
      continue;
    // The first load of each variable, and of each loaded value.
    StringMap<StringRef> OfVariable, OfValue;
    for (Operation &Op : Procedure->getBody().Operations) {
      if (Op.Name == "fir.load" &&
          !StringRef(Op.Operands[0].Type).contains("volatile")) {
        OfValue[Op.Results] =
            OfVariable.try_emplace(Op.Operands[0].Name, Op.Results)
                .first->second;
      } else if (Op.Name == "fir.store" &&
                 Temporaries.contains(Op.Operands[1].Name)) {
        Held[Op.Operands[1].Name] = OfValue.lookup(Op.Operands[0].Name);
      } else if (!writesNothing(Op)) {
        OfVariable.clear();
        OfValue.clear();
      }
    }
  }
  return Held;
}

} // namespace

/// The host still passes all the values.
Error mergeExtents(Module &M) {
  if (!M.isForDevice())
    return Error::success();
  StringMap<StringRef> FirstLoads = findFirstLoads(M);
  std::map<std::pair<Operation *, StringRef>, StringRef> Arguments;
  for (const Map &Item : findMaps(M)) {
    StringRef Load = FirstLoads.lookup(Item.getVariable().Name);
    const Value *Own = Item.getArgument();
    if (Load.empty() || !Own || !Item.isByCopy())
      continue;
    if (auto [First, IsNew] =
            Arguments.try_emplace({&Item.Construct, Load}, Own->Name);
        !IsNew)
      Item.Construct.replaceUses(Own->Name, First->second);
  }
  return Error::success();
}

} // namespace offload::hlfir
