//===- LazyEngine.h - Runs commands as late as possible ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In strict mode, nothing runs until a wait or a query needs it, and then only
// what that wait needs. So a client that forgets to wait gets a wrong result
// every time. Schedules.cpp has the departures from this order.
//
// A command passes through three stages. It is queued until its waits are over,
// and commands leave that stage in order, as they do on a GPU. It is then
// started until something needs its result. Last, it is running on the stream
// until a wait has seen it end.
//
// Streams never wait for each other. The thread that needs a result waits for
// one stream at a time. So every command that the client can know to be
// finished has left the last stage, and the checks for objects in use raise no
// false alarm.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_LAZYENGINE_H
#define ZEP_VALIDATION_LAZYENGINE_H

#include "MemoryUsers.h"
#include "Scheduler.h"

#include <deque>
#include <map>

namespace zep::strict {

/// Says whether a goal has been reached and, if not, what is in its way.
struct Progress {
  bool Done = false;
  /// The engine whose running commands must end first. If null, the goal needs
  /// a signal that nothing has submitted.
  LazyEngine *Blocker = nullptr;
  /// Whether the missing signal is one that another list of the same hardware
  /// queue waits for.
  bool BehindNeighbour = false;
};

class LazyEngine final : public Engine {
public:
  LazyEngine(const HardwareQueue &Where,
             std::unique_ptr<backend::Stream> Stream)
      : Engine(*Where.Dev, std::move(Stream)), Where(Where) {}

  /// In strict mode, every engine is a lazy one.
  static LazyEngine &from(Engine &Any) {
    return static_cast<LazyEngine &>(Any);
  }

  Error submit(const Command &Next) override;
  Expected<bool> wait(Deadline Limit) override;
  Error waitForUsers(const Allocation &Memory) override;
  void abandon(Error Cause) override;

  /// Whether a command that no wait has covered may use \p Memory.
  bool isUsing(const Allocation &Memory) EXCLUDES(SchedulerMutex);
  /// Whether there is any command that no wait has covered.
  bool isBusy() EXCLUDES(SchedulerMutex);

  /// Runs the command \p Number, and only as many others as that takes.
  Progress pursueCommand(uint64_t Number) REQUIRES(SchedulerMutex);

  /// Drops the mutex while it waits for the running commands, and then retires
  /// them. Returns false if the time runs out.
  bool finishRunning(Deadline Limit) REQUIRES(SchedulerMutex);

  /// In the reversed schedule, finishes the commands that other lists got after
  /// this list's oldest command that has not run. The newest list goes first.
  void letOthersOvertake(Deadline Limit) REQUIRES(SchedulerMutex);

private:
  struct Entry {
    uint64_t Number;
    StoredCommand Work;
    size_t WaitsPassed = 0;
  };

  /// In the random schedule, may run commands of any list. Returns how long the
  /// appending thread is to pause.
  static std::chrono::microseconds advanceAtRandom() REQUIRES(SchedulerMutex);
  /// In the serial schedule, starts the commands that the other lists of this
  /// hardware queue got before this list's next command.
  Progress startNeighbours() REQUIRES(SchedulerMutex);

  /// Starts the queued commands up to and including \p Number.
  Progress startThrough(uint64_t Number) REQUIRES(SchedulerMutex);
  Progress startNext() REQUIRES(SchedulerMutex);
  void passWait(Entry &Next) REQUIRES(SchedulerMutex);
  /// Runs the started commands up to and including \p Through, newest first or,
  /// in the random schedule, shuffled.
  void runStarted(uint64_t Through) REQUIRES(SchedulerMutex);
  void run(Entry Next) REQUIRES(SchedulerMutex);
  /// Forgets the oldest running command, which has ended.
  void retire() REQUIRES(SchedulerMutex);

  const HardwareQueue Where;
  /// The number of the command that was submitted last.
  uint64_t Newest GUARDED_BY(SchedulerMutex) = 0;
  /// How many commands are queued or started.
  size_t Unrun GUARDED_BY(SchedulerMutex) = 0;
  std::deque<Entry> Queued GUARDED_BY(SchedulerMutex);
  std::map<uint64_t, Entry> Started GUARDED_BY(SchedulerMutex);
  std::deque<Entry> Running GUARDED_BY(SchedulerMutex);
  /// Has the commands of all three stages.
  MemoryUsers Unfinished GUARDED_BY(SchedulerMutex);
  /// How many commands have left Running.
  uint64_t Retired GUARDED_BY(SchedulerMutex) = 0;
  /// Set during startNext, so that a cycle of waits ends the recursion.
  bool Starting GUARDED_BY(SchedulerMutex) = false;
  StickyError Failed GUARDED_BY(SchedulerMutex);
  UnorderedAccesses Unordered GUARDED_BY(SchedulerMutex);
};

// The host's operations on an event.
Error signalLazily(Event &Subject) EXCLUDES(SchedulerMutex);
Error resetLazily(Event &Subject) EXCLUDES(SchedulerMutex);
Expected<bool> waitLazily(Event &Subject, Deadline Limit)
    EXCLUDES(SchedulerMutex);

} // namespace zep::strict

#endif
