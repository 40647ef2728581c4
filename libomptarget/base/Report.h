//===- Report.h - Errors, warnings and LIBOMPTARGET_INFO --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_REPORT_H
#define OFFLOAD_LIBOMPTARGET_BASE_REPORT_H

#include "HostABI.h"
#include "support/CodedError.h"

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

using offload::makeError;

/// Turns the result of an ol* function into an Error.
inline Error check(ol_result_t Result) {
  return Result ? makeError(Result->Details) : Error::success();
}

std::string formatAddress(const void *Address);

// These print one line on stderr.
void printError(const Twine &Text);
void warn(const Twine &Text);
/// Exit handlers do not run, as they may use a device that has failed.
[[noreturn]] void endProcess(int Status);
/// Prints the line, and calls endProcess with status 1.
[[noreturn]] void fatal(const Twine &Text);

/// Ends the process if \p Err is a failure.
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
/// Whether LIBOMPTARGET_INFO asks for messages of this kind.
inline bool wants(Info Kind) {
  return InfoFlags.load(std::memory_order_relaxed) & uint32_t(Kind);
}
/// Prints a message of LIBOMPTARGET_INFO.
void inform(int Device, const Twine &Text);

} // namespace omptarget

#endif
