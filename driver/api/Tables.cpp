//===- Tables.cpp - The dispatch tables that a loader asks for ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// A loader passes a table of the size that its own headers give, which may
// differ from ours. So a table is treated as an array of function pointers, and
// only the slots of the loader's API version are written.
//
//===----------------------------------------------------------------------===//

#include "DriverSettings.h"
#include "Entry.h"

using namespace zep;

namespace {

using Function = void (*)();

struct Row {
  llvm::StringRef Table;
  uint32_t Slot, APIMinor;
  Function Address;
};

Error fillTable(llvm::StringRef Name, ze_api_version_t Version, void *Table) {
  if (ZE_MAJOR_VERSION(Version) != 1)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_VERSION,
                     "the loader is not of major version 1");
  static const Row Rows[] = {
#define ZEP_FUNCTION(Table, Slot, Minor, Name, Role)                           \
  {#Table, Slot, Minor, reinterpret_cast<Function>(Name)},
#define ZEP_UNSUPPORTED(Table, Slot, Minor, Name)                              \
  ZEP_FUNCTION(Table, Slot, Minor, Name, Plain)
#include "Functions.def"
  };
  for (const Row &Entry : Rows)
    if (Entry.Table == Name && Entry.APIMinor <= ZE_MINOR_VERSION(Version) &&
        offersAPI(Entry.APIMinor))
      static_cast<Function *>(Table)[Entry.Slot] = Entry.Address;
  return Error::success();
}

} // namespace

#define ZEP_TABLE(Prefix, Name)                                                \
  extern "C" ze_result_t Prefix##Get##Name##ProcAddrTable(                     \
      ze_api_version_t Version, void *Table) {                                 \
    return enter(__func__, {Table},                                            \
                 [&] { return fillTable(#Prefix #Name, Version, Table); });    \
  }
#include "Functions.def"
