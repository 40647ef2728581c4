//===- EventCallbacks.h - Calling back after an event -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_EVENTCALLBACKS_H
#define OFFLOAD_EVENTCALLBACKS_H

#include "GenericEvent.h"
#include "JobRunner.h"

#include <map>
#include <unordered_map>

namespace offload {

/// The pending callbacks of a process. Thread-safe.
///
/// The callbacks of one *source*, which is a queue or an outside signal, are
/// usually set in the order in which their events complete. They then form a
/// sequence, and one thread waits for each event and calls back in turn. The
/// sequence of a user event needs no thread until the event is settled.
///
/// A callback for an earlier event than the sequence's last is a *straggler*.
/// It must not wait behind the sequence, whose events may depend on it. One
/// more thread waits for all stragglers of a queue.
class EventCallbacks {
public:
  using Callback = llvm::unique_function<void(Error)>;

  /// Calls \p Then with the outcome of \p Event, on a thread of the runtime.
  void add(GenericEventTy Event, Callback Then) EXCLUDES(Mutex);
  /// Waits for all callbacks but those of pending user events. Returns whether
  /// any has run since the last call.
  bool finish() { return Runner.finish(); }
  bool hasStartedThread() const { return Runner.hasStartedThread(); }

private:
  struct Waiter {
    GenericEventTy Event;
    Callback Then;
  };
  struct Sequence {
    uint64_t LastNumber = 0;
    std::deque<Waiter> Waiters;
  };
  struct Stragglers {
    /// The event that the thread waits for. All earlier events are complete.
    uint64_t Awaited = 0;
    std::multimap<uint64_t, Waiter> Waiters;
  };

  void serve(Waiter Next) EXCLUDES(Mutex);
  void postAlone(Waiter Ready);
  void startSequence(const void *Source, const GenericEventTy &First)
      REQUIRES(Mutex);
  void addStraggler(Waiter New) REQUIRES(Mutex);
  void serveSequence(const void *Source) EXCLUDES(Mutex);
  void serveStragglers(GenericQueueTy &Queue) EXCLUDES(Mutex);

  BlockingMutex Mutex;
  // An entry exists for as long as its job is pending or running.
  std::unordered_map<const void *, Sequence> Sequences GUARDED_BY(Mutex);
  std::unordered_map<const void *, Stragglers> Late GUARDED_BY(Mutex);
  /// The runner is destroyed first, as its jobs use the other members.
  JobRunner Runner;
};

} // namespace offload

#endif
