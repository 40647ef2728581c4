//===- Report.h - Errors, warnings and LIBOMPTARGET_INFO --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REPORT_H
#define OFFLOAD_LIBOMPTARGET_REPORT_H

#include "HostABI.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <OffloadAPI.h>
#include <atomic>

namespace omptarget {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

Error makeError(const Twine &Text);
inline Error check(ol_result_t Result) {
  return Result ? makeError(Result->Details) : Error::success();
}

void printError(const Twine &Text);
void warn(const Twine &Text);
/// Ends the process with status 1. Exit handlers do not run, as they may use
/// the device that failed.
[[noreturn]] void fatal(const Twine &Text);

inline void require(Error Err) {
  if (Err)
    fatal(toString(std::move(Err)));
}
template <typename T> T require(Expected<T> Value) {
  require(Value.takeError());
  return std::move(*Value);
}

/// The bits of LIBOMPTARGET_INFO.
enum class Info : uint32_t {
  Clauses = 0x1,
  MappingExists = 0x2,
  Table = 0x4,
  MappingChanged = 0x8,
  Launch = 0x10,
  Transfer = 0x20,
  NoMapping = 0x40,
};

inline std::atomic<uint32_t> InfoFlags = 0;
inline bool wants(Info Kind) {
  return InfoFlags.load(std::memory_order_relaxed) & uint32_t(Kind);
}
void inform(int Device, const Twine &Text);

/// Where a construct is written, as far as the compiler tells.
struct Site {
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
  std::string getPlace() const;
  /// "'target data' at a.c:12:1".
  std::string describe() const;
};

std::string formatAddress(const void *Address);

/// "a[0:n]" or nothing. \p Name is as in Clauses, or null.
StringRef getVariableName(const char *Name);
/// "'a[0:n]' (40 bytes at 0x1000)".
std::string describeStorage(const char *Name, const void *Begin, size_t Size);

} // namespace omptarget

#endif
