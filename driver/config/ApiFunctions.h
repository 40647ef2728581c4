//===- ApiFunctions.h - The role of each entry point ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CONFIG_APIFUNCTIONS_H
#define ZEP_CONFIG_APIFUNCTIONS_H

#include <cstdint>

namespace zep {

/// What strict mode and failure injection need to know about an API function.
enum class CallRole : uint8_t {
  Plain,
  /// Is neither counted, failed on request, nor checked by strict mode.
  Exempt,
  /// Starts the driver. A forked child may try this without breaking a rule.
  Initializes,
  /// Destroys an object or frees memory. It does so even when it is made to
  /// fail, so that any leak is the client's own.
  Releases,
  /// Changes a command list, which no other thread may use meanwhile.
  ChangesList,
  /// Waits for an immediate list, which no other thread may use meanwhile.
  WaitsForList,
  /// Changes a command list, and reads the state of a kernel.
  Launches,
  /// Changes a command list and the state of a kernel.
  SetsAndLaunches,
  /// Changes the state of a kernel, which no other thread may use meanwhile.
  ChangesKernel,
  /// Takes a slot of an event pool, which no other thread may do meanwhile.
  CreatesEvent,
};

struct ApiFunction {
  const char *Name;
  CallRole Role;
};

/// Every function that the driver implements.
inline constexpr ApiFunction ApiFunctions[] = {
#define ZEP_TABLE(Prefix, Name)                                                \
  {#Prefix "Get" #Name "ProcAddrTable", CallRole::Exempt},
#define ZEP_FUNCTION(Table, Slot, Minor, Name, Role) {#Name, CallRole::Role},
#define ZEP_VENDOR_FUNCTION(Name, Role) {#Name, CallRole::Role},
#include "Functions.def"
};

} // namespace zep

#endif
