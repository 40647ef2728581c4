//===- StrictMode.h - The hooks of strict mode ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_STRICTMODE_H
#define ZEP_VALIDATION_STRICTMODE_H

#include "Hooks.h"

namespace zep::strict {

/// Makes the hooks that enforce the rules in docs/reference/bundled-driver.md.
/// They are never destroyed.
Hooks &createHooks();

} // namespace zep::strict

#endif
