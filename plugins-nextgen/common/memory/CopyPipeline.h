//===- CopyPipeline.h - Large copies of pageable memory ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A discrete GPU reaches only pinned memory, and one thread cannot fill that as
// fast as the bus empties it. So several threads take pieces of the copy, each
// through two pinned buffers and a queue of its own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_COPYPIPELINE_H
#define OFFLOAD_COPYPIPELINE_H

#include "OffloadError.h"

#include "llvm/Support/ThreadPool.h"

#include <mutex>

namespace offload {

class GenericDeviceTy;
class GenericQueueTy;

/// One for each device that gains by it. Thread-safe; copies take turns, as
/// each fills the bus. Threads and queues start with the first copy.
class CopyPipeline {
public:
  /// For copies of \p Threshold bytes or more.
  CopyPipeline(GenericDeviceTy &Device, unsigned Threads, size_t Threshold)
      : Device(Device), Queues(Threads), Threshold(Threshold) {}

  bool suits(size_t Size) const { return Size >= Threshold; }
  /// Returns when the copy is complete.
  Error copy(char *To, const char *From, size_t Size, bool ToDevice);
  /// The next copy makes new ones.
  void dropQueues() {
    std::lock_guard Lock(Mutex);
    llvm::fill(Queues, nullptr);
  }

private:
  struct Job;
  void startHelpers();
  Error work(GenericQueueTy &Queue, Job &Shared);

  GenericDeviceTy &Device;
  std::mutex Mutex;
  std::vector<std::shared_ptr<GenericQueueTy>> Queues;
  const size_t Threshold;
  std::optional<llvm::DefaultThreadPool> Helpers;
};

} // namespace offload

#endif
