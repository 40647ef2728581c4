//===- Mappers.cpp - Drops flang's needless mappers -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"
#include "Mends.h"

using namespace llvm;

namespace offload::hlfir {

/// Whether \p Mapper is one that flang has made up for a type without
/// allocatable components.
static bool isShallow(Module &M, StringRef Mapper) {
  Operation *Declaration = M.findSymbol(Mapper.drop_front());
  bool Shallow = Declaration;
  if (Declaration)
    Declaration->walk([&](Operation &Info) {
      if (Info.Name != "omp.map.info")
        return;
      Map Item{Info, *Declaration, nullptr};
      Shallow = Shallow && Item.has("implicit") && !Item.isPointee() &&
                (!Info.has("mapper_id") || isShallow(M, Info.get("mapper_id")));
    });
  return Shallow;
}

/// flang maps an allocatable of any derived type through a mapper, which takes
/// each component of each element by itself. That is slow, and leaves out the
/// components that the dynamic type adds.
Error dropShallowMappers(Module &M) {
  for (const Map &Item : findMaps(M)) {
    if (!Item.Info.has("mapper_id"))
      continue;
    if (isShallow(M, Item.Info.get("mapper_id"))) {
      Item.Info.erase("mapper_id");
      continue;
    }
    if (!Item.getVariable().Type.starts_with("!fir.ref<!fir.class<"))
      continue;
    Operation *Use = nullptr;
    Item.Construct.walk([&](Operation &Op) {
      if (Op.Name == "fir.select_type" || Op.Name == "fir.dispatch")
        Use = &Op;
    });
    if (Use && Item.Construct.Name == "omp.target")
      return Use->refuse(
          "this depends on a dynamic type, but flang maps only the declared "
          "type of an allocatable with allocatable components; put the region "
          "into a SELECT TYPE construct");
  }
  return Error::success();
}

} // namespace offload::hlfir
