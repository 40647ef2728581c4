//===- RuntimeServices.cpp - What all queues share ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RuntimeServices.h"

#include "GenericQueue.h"

namespace offload {

void RuntimeServices::drain() {
  // A wait can unload a program, whose destructors are new work.
  while (true) {
    Events.cancelAll();
    WorkTracker::QueueList Queues = Tracker.takeAll();
    if (Queues.empty() && !Callbacks.finish())
      return;
    for (const std::shared_ptr<GenericQueueTy> &Queue : Queues)
      llvm::consumeError(Queue->synchronize(Queue->getEnqueued()));
  }
}

bool RuntimeServices::needsThreads() const {
  return BacklogWorker::hasAnyThread() || Callbacks.hasStartedThread();
}

} // namespace offload
