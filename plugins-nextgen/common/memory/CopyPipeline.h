//===- CopyPipeline.h - Large copies of pageable memory ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A discrete GPU can only copy pinned memory, and one thread cannot fill pinned
// memory as fast as the bus empties it. So several threads take pieces of the
// copy, each through two pinned buffers and a queue of its own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_COPYPIPELINE_H
#define OFFLOAD_COPYPIPELINE_H

#include "GenericQueue.h"
#include "support/Mutex.h"

#include "llvm/Support/ThreadPool.h"

namespace offload {

/// The pipeline of one device. Its threads and queues start with the first
/// copy. Thread-safe: copies take turns, because each saturates the bus.
class CopyPipeline {
public:
  /// The pipeline suits copies of \p Threshold bytes or more.
  CopyPipeline(GenericDeviceTy &Device, unsigned Threads, size_t Threshold)
      : Device(Device), Queues(Threads), Threshold(Threshold) {}

  bool suits(size_t Size) const { return Size >= Threshold; }
  /// Returns when the copy is complete.
  Error copy(char *To, const char *From, size_t Size, bool ToDevice);
  /// Destroys the queues. The next copy creates new ones.
  void dropQueues() {
    ScopedLock Lock(Mutex);
    llvm::fill(Queues, nullptr);
  }

private:
  struct Job;
  void startHelpers() REQUIRES(Mutex);
  Error work(GenericQueueTy &Queue, Job &Shared);

  GenericDeviceTy &Device;
  BlockingMutex Mutex;
  std::vector<std::shared_ptr<GenericQueueTy>> Queues GUARDED_BY(Mutex);
  const size_t Threshold;
  std::optional<llvm::DefaultThreadPool> Helpers GUARDED_BY(Mutex);
};

} // namespace offload

#endif
