//===- RuntimeServices.h - What all queues share ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIMESERVICES_H
#define OFFLOAD_RUNTIMESERVICES_H

#include "EventCallbacks.h"
#include "QueueCommand.h"
#include "UserEvents.h"
#include "WorkTracker.h"

namespace offload {

/// The services that the queues of all devices share. The runtime has one of
/// these, which outlives its plugins. Thread-safe.
struct RuntimeServices {
  /// Cancels the pending user events, waits for all work and all callbacks, and
  /// lets go of every queue. Only that work and those callbacks may add more.
  void drain();
  /// Whether queues or callbacks rely on threads, which a forked child lacks.
  /// This takes no lock.
  bool needsThreads() const;

  /// Null unless commands are traced.
  CommandObserverTy *const Observer = nullptr;
  WorkTracker Tracker;
  UserEvents Events;
  EventCallbacks Callbacks;
};

} // namespace offload

#endif
