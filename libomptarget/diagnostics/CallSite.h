//===- CallSite.h - Names of constructs and variables -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_CALLSITE_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_CALLSITE_H

#include "Report.h"

namespace omptarget {

/// Where a construct is written, as far as the compiler tells.
struct CallSite {
  /// The values of constructs are OMPT's.
  enum KindTy { Routine, Target, EnterData, ExitData, Update };

  const char *Directive;
  const Ident *Location = nullptr;
  /// Where the entry point returns to.
  const void *Caller = nullptr;
  KindTy Kind = Routine;
  bool NoWait = false;
  /// Holds the function and the line, even without debug information.
  StringRef KernelName = {};

  bool hasLocation() const;
  /// "a.c:12:1", "line 12 in main" or nothing.
  std::string getLocation() const;
  /// "'target data' at a.c:12:1".
  std::string describe() const;
};

/// "a[0:n]" or nothing. \p Name is as in Clauses, or null.
StringRef getVariableName(const char *Name);
/// "'a[0:n]' (40 bytes at 0x1000)".
std::string describeStorage(const char *Name, const void *Begin, size_t Size);

} // namespace omptarget

#endif
