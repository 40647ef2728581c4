//===- Report.h - The messages of strict mode -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_REPORT_H
#define ZEP_VALIDATION_REPORT_H

#include "llvm/ADT/Twine.h"

namespace zep::strict {

/// The API function that this thread is in, or was in last.
inline thread_local const char *CurrentCall = "";

/// Writes to stderr that the API function \p Call breaks \p Rule.
void report(const char *Rule, const char *Call, const llvm::Twine &Text);

/// Reports a mistake that the specification tolerates, or one that is found too
/// late to refuse the call.
inline void warn(const char *Rule, const llvm::Twine &Text,
                 const char *Call = CurrentCall) {
  report(Rule, Call, "warning: " + Text);
}

/// Returns the seed of the random schedule, which every report repeats.
uint64_t getScheduleSeed();

} // namespace zep::strict

#endif
