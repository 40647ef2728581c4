//===- EventState.h - What strict mode knows of an event --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_EVENTSTATE_H
#define ZEP_VALIDATION_EVENTSTATE_H

#include "Wait.h"

#include <vector>

namespace zep::strict {

class LazyEngine;

/// Guarded by the scheduler's lock.
struct EventState {
  /// A command, by its engine and its number there.
  struct Position {
    LazyEngine *Engine = nullptr;
    uint64_t Number = 0;
    bool operator==(const Position &) const = default;
  };

  /// Signalled, or about to be by Running.
  bool Set = false;
  /// The command that signals this, while the back end has it.
  Position Running;
  /// The commands that will signal this, oldest first.
  std::vector<Position> Planned;
  uint32_t PendingWaits = 0, PendingResets = 0;
  Failure Failed;
};

} // namespace zep::strict

#endif
