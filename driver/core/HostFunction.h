//===- HostFunction.h - Functions of the client in a list -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_HOSTFUNCTION_H
#define ZEP_CORE_HOSTFUNCTION_H

#include "Event.h"

#include <deque>

namespace zep {

/// Calls the host functions of one list in order, on a thread that ends
/// whenever none is left. Thread-safe.
class HostFunctionThread
    : public std::enable_shared_from_this<HostFunctionThread> {
public:
  /// The thread waits for Ready, calls Function, and then signals Done.
  struct Call {
    void (*Function)(void *);
    void *Data;
    Ref<Event> Ready, Done;
  };

  Error add(const Call &New);

private:
  void serve();

  offload::BlockingMutex Mutex;
  /// Not empty while the thread runs.
  std::deque<Call> Calls GUARDED_BY(Mutex);
};

} // namespace zep

#endif
