//===- Scheduler.h - What all lazy engines share ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_SCHEDULER_H
#define ZEP_VALIDATION_SCHEDULER_H

#include "DriverSettings.h"
#include "Hazards.h"
#include "ObjectState.h"
#include "Report.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <random>
#include <thread>

namespace zep::strict {

class LazyEngine;

/// Protects the scheduler, all lazy engines and all event states. It is taken
/// before any other mutex of the driver.
inline offload::BlockingMutex SchedulerMutex;

inline bool usesSchedule(ScheduleChoice Choice) {
  return settings().Schedule == Choice;
}

/// An event as the lazy engines see it. They use the core's state of an event
/// only for its timestamps.
struct EventState : ObjectState {
  /// Identifies a command by its engine and its number.
  struct Position {
    LazyEngine *Engine = nullptr;
    uint64_t Number = 0;
    bool operator==(const Position &) const = default;
  };

  void clear() {
    Set = false;
    Running = {};
    Failed.clear();
  }

  /// Whether the event is signalled, or will be when Running ends.
  bool Set = false;
  /// The command that signals the event, while that command is running.
  Position Running;
  /// The commands that will signal the event and have not run, oldest first.
  std::vector<Position> Planned;
  /// The submitted commands that have yet to wait for, or to reset, the event.
  uint32_t PendingWaits = 0, PendingResets = 0;
  StickyError Failed;
};

inline EventState &eventState(const Event &Subject) REQUIRES(SchedulerMutex) {
  return stateOf<EventState>(Subject);
}

struct Scheduler {
  /// Call this at the start of each operation that the client has asked for.
  void noteCaller() {
    std::thread::id Caller = std::this_thread::get_id();
    ManyThreads |= LastCaller != std::thread::id() && LastCaller != Caller;
    LastCaller = Caller;
  }

  /// Returns a random number below \p Bound. The standard distributions would
  /// give other numbers for the same seed with another C++ library.
  uint64_t draw(uint64_t Bound) { return Random() % Bound; }

  /// Notified when an event is signalled, or a command that signals one is
  /// submitted.
  Notifier SignalsChanged;
  /// Commands are numbered in the order of submission, across all engines.
  uint64_t LastNumber = 0;
  /// The engines with commands that have not run. The lazy schedule does not
  /// need this set, and leaves it empty.
  llvm::SetVector<LazyEngine *> Backlogged;
  std::mt19937_64 Random{getScheduleSeed()};
  /// The events that a command waits for, and that no command is going to
  /// signal. While there are any, the host may know that a command has not
  /// begun, and so may rightly touch that command's memory.
  llvm::DenseSet<const Event *> Gates;
  size_t RunningCommands = 0;
  CopySources Sources;
  std::thread::id LastCaller;
  /// Whether more than one thread has used lists or events.
  bool ManyThreads = false;
};

inline Scheduler &scheduler() REQUIRES(SchedulerMutex) {
  static auto *const Instance = new Scheduler;
  return *Instance;
}

} // namespace zep::strict

#endif
