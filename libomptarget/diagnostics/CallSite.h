//===- CallSite.h - Names of constructs and variables -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_CALLSITE_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_CALLSITE_H

#include "Report.h"

namespace omptarget {

/// A construct or a call of a routine in the program's source, as far as the
/// compiler describes it.
struct CallSite {
  /// The kinds of construct have the values of OMPT's ompt_target_t.
  enum KindTy { Routine, Target, EnterData, ExitData, Update };

  /// The name of the directive or routine.
  const char *Directive;
  const Ident *Location = nullptr;
  /// The return address of the entry point.
  const void *Caller = nullptr;
  KindTy Kind = Routine;
  bool NoWait = false;
  /// A kernel's name has its function and line, even without debug information.
  StringRef KernelName = {};

  /// Returns "a.c:12:1", "line 12 in main" or an empty string.
  std::string getLocation() const;
  /// Returns a text such as "'target data' at a.c:12:1".
  std::string describe() const;
  /// Ends the program because this construct has failed on \p Device.
  [[noreturn]] void fail(const Twine &Device, Error Cause) const;
};

/// Returns the expression in \p Name, such as "a[0:n]", or an empty string.
/// \p Name is one of Clauses::Names, or null.
StringRef getVariableName(const char *Name);
/// Returns a text such as "'a[0:n]' (40 bytes at 0x1000)".
std::string describeStorage(const char *Name, const void *Begin, size_t Size);

} // namespace omptarget

#endif
