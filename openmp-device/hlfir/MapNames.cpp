//===- MapNames.cpp - Names the variables of implicit maps ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime gets the name of a mapped variable from the map's location, which
// has one only if a clause lists the variable.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

using namespace llvm;

namespace offload::hlfir {

/// \p Name is in quotes. The map of a descriptor's data has none of its own.
static void nameMap(Module &M, Operation &Info, StringRef Name) {
  if (StringRef Own = Info.get("name"); Own.size() > 2)
    Name = Own;
  // A name is followed by a location in brackets, and a file by its line.
  StringRef Old = StringRef(Info.Location).drop_front(strlen("loc("));
  bool IsNamed =
      Old.starts_with("\"") && Old.substr(1).split('"').second.starts_with("(");
  if (!IsNamed && !Name.empty()) {
    StringRef Shown = Name.drop_front().drop_back();
    Shown.consume_back(".implicit_map");
    // The maps of a `do concurrent` have a symbol, such as `_QFsolveEx`.
    if (Shown.starts_with("_Q"))
      Shown = Shown.substr(Shown.rfind('E') + 1);
    Info.Location = ("loc(\"" + Shown + "\"(" + Old + ")").str();
  }
  for (const Value &Member : Info.getGroup(Map::Members))
    if (Operation *Inner = M.getDefinition(Member.Name))
      nameMap(M, *Inner, Name);
}

Error nameMaps(Module &M) {
  if (!M.isForDevice())
    for (Operation *Info : M.findAll("omp.map.info"))
      nameMap(M, *Info, "");
  return Error::success();
}

} // namespace offload::hlfir
