//===- CopyPipeline.cpp - Large copies of pageable memory -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CopyPipeline.h"
#include "DeviceMemory.h"
#include "support/Thread.h"

#include "llvm/ADT/ScopeExit.h"

#include <cstring>
#include <future>

using namespace llvm;

namespace offload {

/// Smaller pieces cost too many calls, and larger ones overflow a core's cache.
static constexpr size_t MinPiece = size_t(256) << 10;
static constexpr size_t MaxPiece = size_t(2) << 20;

struct CopyPipeline::Job {
  char *To;
  const char *From;
  size_t Size, Piece;
  bool ToDevice;
  std::atomic<size_t> Next = 0;
};

/// Copies pieces until none is left. While the device copies one buffer, this
/// thread fills or empties the other.
Error CopyPipeline::work(GenericQueueTy &Queue, Job &Shared) {
  struct Stage {
    StagingBuffer Buffer;
    size_t Offset = 0, Size = 0;
    std::optional<GenericEventTy> Done;
  } Stages[2];

  auto Start = [&](Stage &Own) -> Error {
    if (!Own.Buffer.get())
      if (Error Err = Device.getMemory()
                          .getManager()
                          .allocateStaging(Device, Shared.Piece)
                          .moveInto(Own.Buffer))
        return Err;
    char *Pinned = Own.Buffer.get();
    if (Shared.ToDevice)
      std::memcpy(Pinned, Shared.From + Own.Offset, Own.Size);
    if (Error Err =
            Shared.ToDevice
                ? Queue.copy(Shared.To + Own.Offset, Pinned, Own.Size, {})
                : Queue.copy(Pinned, Shared.From + Own.Offset, Own.Size,
                             {.Writes = true}))
      return Err;
    return Queue.createEvent().moveInto(Own.Done);
  };
  auto Finish = [&](Stage &Own) -> Error {
    if (!Own.Done)
      return Error::success();
    if (Error Err = Queue.synchronize(std::exchange(Own.Done, {})->Number))
      return Err;
    if (!Shared.ToDevice)
      std::memcpy(Shared.To + Own.Offset, Own.Buffer.get(), Own.Size);
    return Error::success();
  };
  auto Run = [&]() -> Error {
    for (unsigned Turn = 0;; Turn ^= 1) {
      Stage &Own = Stages[Turn];
      if (Error Err = Finish(Own))
        return Err;
      Own.Offset = Shared.Next.fetch_add(Shared.Piece);
      if (Own.Offset >= Shared.Size)
        return Finish(Stages[Turn ^ 1]);
      Own.Size = std::min(Shared.Piece, Shared.Size - Own.Offset);
      if (Error Err = Start(Own))
        return Err;
    }
  };

  Error Err = Run();
  if (Err) {
    Shared.Next = Shared.Size;
    // The copies that did start still use the buffers.
    consumeError(Queue.synchronize());
  }
  return Err;
}

void CopyPipeline::startHelpers() {
  // The pool starts a thread whenever a task finds none idle. These tasks wait
  // for each other, so all threads start here, inside the scope.
  ThreadStartScope Scope;
  Helpers.emplace(hardware_concurrency(Queues.size()));
  std::promise<void> AllQueued;
  llvm::scope_exit Release([&] { AllQueued.set_value(); });
  std::shared_future<void> Go = AllQueued.get_future();
  for (size_t I = 0; I < Queues.size(); ++I)
    Helpers->async([Go] { Go.wait(); });
}

Error CopyPipeline::copy(char *To, const char *From, size_t Size,
                         bool ToDevice) {
  ScopedLock Lock(Mutex);
  Job Shared{
      To, From, Size,
      std::clamp(bit_floor(Size / Queues.size() / 4), MinPiece, MaxPiece),
      ToDevice};
  auto Used =
      MutableArrayRef(Queues).take_front(divideCeil(Size, Shared.Piece));
  for (std::shared_ptr<GenericQueueTy> &Queue : Used)
    if (!Queue)
      if (Error Err =
              Device.getQueues().create(/*ForCopies=*/true).moveInto(Queue))
        return Err;

  BlockingMutex FailedMutex;
  std::optional<Failure> Failed;
  auto RunOn = [&](GenericQueueTy &Queue) {
    if (Error Err = work(Queue, Shared)) {
      ScopedLock Own(FailedMutex);
      Failed = Failure::take(std::move(Err));
    }
  };
  if (!Helpers)
    startHelpers();
  for (std::shared_ptr<GenericQueueTy> &Queue : Used.drop_front())
    Helpers->async([&] { RunOn(*Queue); });
  RunOn(*Used.front());
  Helpers->wait();
  if (!Failed)
    return Error::success();

  // A queue that has failed stays failed, so the next copy needs new queues.
  for (std::shared_ptr<GenericQueueTy> &Queue : Used)
    Device.getMemory().getManager().getTracker().abandon(std::move(Queue));
  return Failed->toError();
}

} // namespace offload
