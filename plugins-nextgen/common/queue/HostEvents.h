//===- HostEvents.h - The host's part in events -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTEVENTS_H
#define OFFLOAD_HOSTEVENTS_H

#include "GenericQueue.h"

#include <deque>
#include <list>

namespace offload {

/// While one lives, its thread runs the user's code, or waits for the user.
class HostFunctionScope {
public:
  HostFunctionScope();
  HostFunctionScope(const HostFunctionScope &) = delete;
  ~HostFunctionScope();

  static bool isInside();
  static bool isAnyRunning();
  /// Such a thread may be what the wait is for.
  static Error refuseWait();
};

/// A signal that the user gives.
class UserSignal final : public SignalTy {
public:
  Expected<bool> poll(bool Block) override;
  /// Returns whether it was still pending.
  bool complete() { return settle(Complete); }
  void cancel() { settle(Cancelled); }

private:
  enum StateTy : uint32_t { Pending, Complete, Cancelled };
  bool settle(StateTy Outcome);

  std::atomic<StateTy> State = Pending;
};

/// The user events and the callbacks of a process. Thread-safe.
class HostEvents {
public:
  using Callback = llvm::unique_function<void(Error)>;

  std::shared_ptr<UserSignal> createSignal();
  /// Calls \p Then with the event's outcome, on a thread of ours.
  void await(GenericEventTy Event, Callback Then);

  /// Fails the user events that are pending, so that all queues can finish.
  void cancelSignals();
  /// Waits for the callbacks. Returns whether there were any.
  bool finishCallbacks();

private:
  /// Callbacks whose events complete in this order, so that one thread can wait
  /// for each in turn and keep none waiting.
  struct Lane {
    const void *Source;
    uint64_t LastNumber;
    std::deque<std::pair<GenericEventTy, Callback>> Waiting;
    std::thread Thread;
  };

  void serve(std::list<Lane>::iterator Own);

  std::mutex Mutex;
  std::vector<std::weak_ptr<UserSignal>> Signals;
  std::list<Lane> Lanes;
  /// The thread of the lane that ended last. The next to end joins it.
  std::thread Retired;
  std::condition_variable LaneEnded;
};

} // namespace offload

#endif
