//===- UserEvents.h - Events that the application completes -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_USEREVENTS_H
#define OFFLOAD_USEREVENTS_H

#include "Stream.h"
#include "WeakList.h"
#include "support/Mutex.h"

#include "llvm/ADT/FunctionExtras.h"

namespace offload {

/// The signal of a user event. It is *settled* once it has been completed or
/// cancelled. Thread-safe.
class UserSignal final : public SignalTy {
public:
  /// Fails if the signal was cancelled.
  Expected<bool> poll(bool Block) override;
  /// Returns whether the signal was still pending.
  bool complete() { return settle(Complete); }
  void cancel() { settle(Cancelled); }
  /// Has the thread that settles the signal call \p Action. Returns false, and
  /// calls nothing, if the signal is settled already. One action can be
  /// pending.
  bool whenSettled(llvm::unique_function<void()> Action);

private:
  enum StateTy : uint32_t { Pending, Complete, Cancelled };
  bool settle(StateTy Outcome);

  std::atomic<StateTy> State = Pending;
  InlineMutex Mutex;
  llvm::unique_function<void()> OnSettled GUARDED_BY(Mutex);
};

/// Knows all user events, so that a shutdown can cancel them. Thread-safe.
class UserEvents {
public:
  std::shared_ptr<UserSignal> create();
  /// Cancels the pending events, so that the queues that wait for them finish.
  void cancelAll();

private:
  BlockingMutex Mutex;
  WeakList<UserSignal> Signals GUARDED_BY(Mutex);
};

} // namespace offload

#endif
