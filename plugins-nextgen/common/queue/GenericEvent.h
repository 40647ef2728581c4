//===- GenericEvent.h - A point that others can wait for --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_GENERICEVENT_H
#define OFFLOAD_GENERICEVENT_H

#include "Stream.h"

namespace offload {

class GenericQueueTy;

/// An event is either the completion of a queue's commands up to a number, or a
/// signal from outside the queues: a user event or an imported native event.
struct GenericEventTy {
  std::shared_ptr<GenericQueueTy> Queue;
  uint64_t Number;
  std::shared_ptr<SignalTy> Outside;

  /// Returns whether the event is complete. With \p Block, waits until it is.
  Expected<bool> poll(bool Block) const;
};

} // namespace offload

#endif
