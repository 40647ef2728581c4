//===- IntelQuirks.h - What Intel's driver does unasked ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The specification forbids none of what these punish. A habit that would slow
// or stall a correct client shows only in the profiles of Intel's GPUs.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_INTELQUIRKS_H
#define ZEP_VALIDATION_INTELQUIRKS_H

#include "Command.h"

#include <deque>

namespace zep::strict {

/// Those of one immediate list. All but the waits are for the thread that
/// appends.
class ListHabits {
public:
  /// Call this before \p Next goes into \p List. It may wait for the list.
  Error beforeAppend(CommandList &List, const Command &Next);

  /// Changes what a wait for \p List reports of a lost device.
  Expected<bool> afterWait(const CommandList &List, Expected<bool> Outcome,
                           Deadline Limit);

  /// Whether the list has the copy-offload hint.
  bool OffloadsCopies = false;
  /// Whether a wait has hidden a loss, so the list seems busy for ever.
  std::atomic<bool> IsStuck = false;

private:
  void checkSource(const op::Copy &Copy) const;

  /// The latest ranges that copies have written, since the list was last idle.
  std::deque<Command::Access> Written;
  /// Whether the last command waits for another engine than its own.
  std::atomic<bool> EndsBehindOtherEngine = false;
};

/// The host has seen \p Subject signalled, or resets it.
void releaseFromList(Event &Subject);

/// Changes what a wait for an event reports of a lost device.
Expected<bool> afterWait(Event &Subject, Expected<bool> Outcome,
                         Deadline Limit);

} // namespace zep::strict

#endif
