//===- DeviceQueues.cpp - The queues of one device ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceQueues.h"

using namespace llvm;

namespace offload {

static constexpr size_t MaxIdleQueuesPerShard = 8;

Expected<DeviceQueues::QueueRef> DeviceQueues::create(bool ForCopies) {
  Expected<std::unique_ptr<StreamTy>> Stream = Device.createStream(ForCopies);
  if (!Stream)
    return Stream.takeError();
  return std::make_shared<GenericQueueTy>(Device, Services.Tracker,
                                          Services.Observer, std::move(*Stream),
                                          /*Shared=*/false);
}

DeviceQueues::QueueRef
DeviceQueues::wrapShared(std::unique_ptr<StreamTy> Stream) {
  return std::make_shared<GenericQueueTy>(Device, Services.Tracker,
                                          Services.Observer, std::move(Stream),
                                          /*Shared=*/true);
}

Expected<DeviceQueues::QueueRef> DeviceQueues::acquire() {
  if (Error Err = Device.checkAlive())
    return Err;
  QueueRef Queue;
  auto TakeFrom = [&](auto &Shard) {
    ScopedLock Lock(Shard);
    if (!Shard.Value.empty())
      Queue = Shard.Value.pop_back_val();
    return Queue != nullptr;
  };
  if (TakeFrom(Idle.own()) || any_of(Idle, TakeFrom))
    return Queue;
  return create(/*ForCopies=*/false);
}

void DeviceQueues::release(QueueRef Queue) {
  assert(&Queue->getDevice() == &Device && "the queue is another device's");
  Queue->forgetUser();
  if (!Queue->isShared() &&
      expectedToOptional(Queue->isEmpty()).value_or(false)) {
    auto &Shard = Idle.own();
    ScopedLock Lock(Shard);
    if (Shard.Value.size() < MaxIdleQueuesPerShard) {
      Shard.Value.push_back(std::move(Queue));
      return;
    }
  }
  Services.Tracker.abandon(std::move(Queue));
}

void DeviceQueues::dropIdle() {
  for (auto &Shard : Idle) {
    // Destroying a queue calls the driver, so that happens after the unlock.
    QueueList Dropped;
    ScopedLock Lock(Shard);
    std::swap(Dropped, Shard.Value);
  }
}

Error DeviceQueues::runNow(function_ref<Error(GenericQueueTy &)> Enqueue) {
  Expected<QueueRef> Queue = acquire();
  if (!Queue)
    return Queue.takeError();
  (*Queue)->setCallerWaits(true);
  Error Enqueued = Enqueue(**Queue);
  // Wait even after a failure: commands that did start use the caller's memory.
  Error Finished = (*Queue)->synchronize();
  (*Queue)->setCallerWaits(false);
  release(std::move(*Queue));
  if (!Enqueued)
    return Finished;
  consumeError(std::move(Finished));
  return Enqueued;
}

Error releaseProgram(std::shared_ptr<GenericProgramTy> Program) {
  Program->withdraw();
  WorkTracker &Tracker = Program->getDevice().getQueues().getServices().Tracker;
  // Any queued command may have been given the address of one of its variables.
  if (Program->hasExposedGlobals())
    if (Fence Work = Tracker.takeFence(Program->getDevice().getMemoryUsers());
        !Work.isPast())
      Work.hold(*Program);
  return GenericProgramTy::drop(std::move(Program));
}

} // namespace offload
