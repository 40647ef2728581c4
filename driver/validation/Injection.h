//===- Injection.h - The failures of ZE_PORTABLE_FAIL -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_INJECTION_H
#define ZEP_VALIDATION_INJECTION_H

#include "Error.h"

namespace zep {

/// Counts a call of the API function \p Call, and returns the failure that
/// ZE_PORTABLE_FAIL asks of it. When it returns the loss of the device, no
/// command is pending or running any more. Thread-safe.
Error injectFailure(llvm::StringRef Call);

/// Whether ZE_PORTABLE_FAIL has made the device lost.
bool hasInjectedLoss();
Error makeInjectedLoss();

/// Prints a line if the program made too few calls to reach the failure.
void reportMissedFailure();

} // namespace zep

#endif
