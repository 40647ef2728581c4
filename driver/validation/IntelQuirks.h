//===- IntelQuirks.h - Pitfalls of Intel's driver ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Intel's driver does things that the specification allows, but that a client
// may not expect. Strict mode imitates them. A quirk that would slow or stall a
// correct client applies only in the profiles of Intel's GPUs.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_INTELQUIRKS_H
#define ZEP_VALIDATION_INTELQUIRKS_H

#include "CommandList.h"

namespace zep::strict {

/// Call this before \p Next is submitted to the immediate \p List. It may wait
/// for the list, as Intel's driver does before some copies.
Error applyQuirksToAppend(CommandList &List, const Command &Next);

/// Waits for the immediate \p List. Hides the loss of the device where Intel's
/// driver would.
Expected<bool> waitWithQuirks(CommandList &List, Deadline Limit);
/// Waits for \p Subject. Hides the loss of the device where Intel's driver
/// would.
Expected<bool> waitWithQuirks(Event &Subject, Deadline Limit);

/// Whether a wait for \p List has hidden a loss, so that the list seems busy
/// for ever.
bool isStuck(const CommandList &List);

/// Call this when the host has seen \p Subject signalled, or resets it. Intel's
/// driver then writes to the list that signalled the event, so this warns if
/// that list is destroyed.
void detachFromSignaller(Event &Subject);

} // namespace zep::strict

#endif
