//===- CommonBlocks.cpp - Tells a block's members apart -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"
#include "Mends.h"

using namespace llvm;

namespace offload::hlfir {

/// flang writes a kernel with the host's addresses, and then replaces those by
/// the kernel's parameters. For a member of a common block or an equivalence
/// the address is a constant, so an element's address folds into one that is
/// taken for another member's. On the device the address only names the
/// parameter, and so that of any variable will do.
Error separateMembers(Module &M) {
  if (!M.isForDevice())
    return Error::success();
  // The group of the operands of `hlfir.declare` that names shared storage.
  constexpr unsigned Storage = 4;
  for (const Map &Item : findMaps(M)) {
    if (!Item.Declaration || !Item.getArgument() || Item.isPointee() ||
        !Item.Info.getGroup(Map::Members).empty() ||
        Item.Declaration->getGroup(Storage).empty())
      continue;
    Operation *Block = Item.getGlobal(M);
    if (!Block || StringRef(Block->Attributes).contains("omp.declare_target"))
      continue;
    Builder B(M, Item.Info);
    Item.getVariable().Name = B.convert({B.allocate("i64"), "!fir.ref<i64>"},
                                        Item.getVariable().Type);
  }
  return Error::success();
}

} // namespace offload::hlfir
