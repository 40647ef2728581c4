//===- CommandChecks.h - The objects and memory of a command ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_COMMANDCHECKS_H
#define ZEP_VALIDATION_COMMANDCHECKS_H

#include "CommandList.h"

namespace zep::strict {

/// Checks that \p List may use the objects and the memory that \p Next names.
Error checkCommand(const CommandList &List, const Command &Next);

/// Checks that the host may wait for \p Subject, and will then see what the
/// event's command wrote.
Error checkHostWait(Event &Subject);

} // namespace zep::strict

#endif
