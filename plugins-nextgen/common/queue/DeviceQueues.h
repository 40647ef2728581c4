//===- DeviceQueues.h - The queues of one device ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEQUEUES_H
#define OFFLOAD_DEVICEQUEUES_H

#include "GenericQueue.h"
#include "RuntimeServices.h"
#include "support/Locks.h"

namespace offload {

/// The part of a device that creates its queues. Streams are costly to create,
/// so idle queues are kept and handed out again. Thread-safe.
class DeviceQueues {
public:
  using QueueRef = std::shared_ptr<GenericQueueTy>;

  DeviceQueues(GenericDeviceTy &Device, RuntimeServices &Services)
      : Device(Device), Services(Services) {}

  RuntimeServices &getServices() const { return Services; }

  /// Creates a new queue. A queue \p ForCopies may be unable to run kernels.
  Expected<QueueRef> create(bool ForCopies);
  /// Creates a queue on a stream that the application appends to as well.
  QueueRef wrapShared(std::unique_ptr<StreamTy> Stream);
  /// Returns an idle queue, or a new one.
  Expected<QueueRef> acquire();
  /// Takes a queue back from its user. Its unfinished work goes on.
  void release(QueueRef Queue);
  /// Destroys the idle queues.
  void dropIdle();

  /// Calls \p Enqueue with a queue of its own, and waits for the commands.
  Error runNow(llvm::function_ref<Error(GenericQueueTy &)> Enqueue);

private:
  using QueueList = SmallVector<QueueRef, 2>;

  GenericDeviceTy &Device;
  RuntimeServices &Services;
  Sharded<QueueList> Idle;
};

/// Gives up the user's share of \p Program, which stays loaded while queued
/// commands may use it. If it is unloaded now, returns its destructors'
/// failure.
Error releaseProgram(std::shared_ptr<GenericProgramTy> Program);

} // namespace offload

#endif
