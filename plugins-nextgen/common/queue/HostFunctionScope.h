//===- HostFunctionScope.h - Running the user's code ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTFUNCTIONSCOPE_H
#define OFFLOAD_HOSTFUNCTIONSCOPE_H

#include "OffloadError.h"

#include <atomic>

namespace offload {

/// Marks a thread of the runtime while it runs the user's code, or waits for an
/// event that the user completes.
class HostFunctionScope {
public:
  HostFunctionScope() {
    assert(!Inside && "host functions do not nest");
    Inside = true;
    ++Running;
  }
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

} // namespace offload

#endif
