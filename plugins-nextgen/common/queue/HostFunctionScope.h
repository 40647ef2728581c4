//===- HostFunctionScope.h - Running the user's code ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTFUNCTIONSCOPE_H
#define OFFLOAD_HOSTFUNCTIONSCOPE_H

#include "OffloadError.h"
#include "QueueMonitor.h"

#include <atomic>

namespace offload {

/// Marks a thread of the runtime while it runs the user's code, or waits for an
/// event that the user completes.
class HostFunctionScope {
public:
  HostFunctionScope() EXCLUDES(QueueMutex);
  HostFunctionScope(const HostFunctionScope &) = delete;
  ~HostFunctionScope() {
    --Running;
    Inside = false;
  }

  static bool isInside() { return Inside; }
  static bool isAnyRunning() { return Running; }
  /// A marked thread may not wait for deferred work, because that work may be
  /// waiting for the thread. This returns the error for such a wait.
  static Error refuseWait() {
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "a host function may not wait for a queue or an event");
  }

private:
  static inline thread_local bool Inside = false;
  static inline std::atomic<unsigned> Running = 0;
};

/// While this object lives, each new HostFunctionScope notifies a queue's
/// monitor, so that a thread can wait there until a host function starts.
class HostFunctionWatch {
public:
  explicit HostFunctionWatch(QueueMonitor &Monitor) EXCLUDES(QueueMutex);
  HostFunctionWatch(const HostFunctionWatch &) = delete;
  ~HostFunctionWatch() EXCLUDES(QueueMutex);

private:
  QueueMonitor &Monitor;
};

} // namespace offload

#endif
