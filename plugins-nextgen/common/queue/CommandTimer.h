//===- CommandTimer.h - Timing the commands of a queue ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_COMMANDTIMER_H
#define OFFLOAD_COMMANDTIMER_H

#include "Stream.h"

#include <utility>

namespace offload {

/// Hands out the times of a queue's commands, and collects them for the queue's
/// next event while the user has timing turned on. Not thread-safe.
class CommandTimer {
public:
  bool isOn() const { return On; }
  /// A change forgets the commands that no event reports yet.
  void setOn(bool Value) {
    if (std::exchange(On, Value) != Value)
      Unreported = {};
  }

  /// Returns the times for a command that is submitted now. While timing is on,
  /// the next event reports them if \p IsReported.
  std::shared_ptr<CommandTimes> add(StreamTy &Stream, bool IsReported);
  /// Whether timing is on, but the next event would have no command to report.
  bool lacksCommand() const { return On && !Unreported.Last; }
  /// Returns the range of the reported commands since the last call.
  TimedRange takeRange() { return std::exchange(Unreported, {}); }

private:
  bool On = false;
  TimedRange Unreported;
  CommandTimesPool Pool;
};

/// Runs \p Command and sees to it that \p Times is set. A command \p OnHost is
/// timed with \p Clock, and any other command by \p Stream.
Error runTimed(ClockTy &Clock, StreamTy &Stream,
               llvm::function_ref<Error(StreamTy &)> Command, bool OnHost,
               std::shared_ptr<CommandTimes> Times);

} // namespace offload

#endif
