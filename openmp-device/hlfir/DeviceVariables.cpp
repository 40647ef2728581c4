//===- DeviceVariables.cpp - Mends uses of declare target variables -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"
#include "Mends.h"

using namespace llvm;

namespace offload::hlfir {

/// The clause, `to` or `link`, with which the source puts \p Global on the
/// device. Empty if it does not.
static StringRef getOwnClause(const Operation &Global) {
  StringRef Text = Global.Attributes;
  if (!Text.contains("omp.declare_target") ||
      Text.contains("device_type = (host)"))
    return "";
  return Text.contains("capture_clause = (link)") ? "link" : "to";
}

Expected<DeviceVariables> findDeviceVariables(StringRef Text) {
  DeviceVariables Found;
  if (!Text.contains("omp.declare_target"))
    return Found;
  Expected<std::unique_ptr<Module>> M = Module::parse(Text);
  if (!M)
    return M.takeError();
  for (Operation *Global : (*M)->findAll("fir.global"))
    if (StringRef Clause = getOwnClause(*Global); !Clause.empty())
      Found[unquote(Global->get("sym_name"))] = Clause;
  return Found;
}

bool isDeviceVariable(Module &M, const Map &Item) {
  Operation *Global = Item.getGlobal(M);
  return Global &&
         (!getOwnClause(*Global).empty() ||
          M.Shared->Imported.contains(unquote(Global->get("sym_name"))));
}

/// flang passes a `declare target` scalar by value if it comes from a module
/// file or is in a common block. Its map finds the device's variable instead.
Error bindDeviceVariables(Module &M) {
  // Device code reaches a variable of `link` through a pointer, which only the
  // maps of a marked variable set.
  for (Operation *Global : M.findAll("fir.global")) {
    if (M.Shared->Imported.lookup(unquote(Global->get("sym_name"))) != "link" ||
        !getOwnClause(*Global).empty())
      continue;
    std::string &Text = Global->Attributes;
    Text = "{omp.declare_target = #omp.declaretarget<device_type = (any), "
           "capture_clause = (link), automap = false>" +
           (Text.empty() ? "}" : ", " + Text.substr(1));
  }
  for (const Map &Item : findMaps(M))
    if (Item.getArgument() && Item.has("implicit") && !Item.isPointee() &&
        Item.Info.getGroup(Map::Members).empty() &&
        (Item.isByCopy() || Item.has("to")) && isDeviceVariable(M, Item))
      Item.setByReference("to|from|implicit");
  return Error::success();
}

} // namespace offload::hlfir
