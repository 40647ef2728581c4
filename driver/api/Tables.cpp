//===- Tables.cpp - The door for a loader ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loader passes a table of its own size, which may be larger or smaller than
// our headers' one. So a table is taken as an array of function pointers.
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
#define ZEP_FUNCTION(Table, Slot, Minor, Name)                                 \
  {#Table, Slot, Minor, reinterpret_cast<Function>(Name)},
#define ZEP_UNSUPPORTED ZEP_FUNCTION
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
