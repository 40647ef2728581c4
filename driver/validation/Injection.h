//===- Injection.h - Failures on request ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_INJECTION_H
#define ZEP_VALIDATION_INJECTION_H

#include "Error.h"

namespace zep {

/// Counts a call, and returns the failure that ZE_PORTABLE_FAIL has for it.
/// Once the device is lost, no work is left when this returns. Thread-safe.
Error injectFailure(llvm::StringRef Call);

/// Whether ZE_PORTABLE_FAIL will lose the device, and whether it has.
bool mayInjectLoss();
bool hasInjectedLoss();
Error injectedLoss();

/// Tells if the failure was never reached.
void reportMissedFailure();

} // namespace zep

#endif
