//===- GenericQueue.h - An ordered queue of commands ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A queue gives its commands straight to its stream for as long as it can. A
// command that needs the host, such as a host function or a wait for another
// device, starts a backlog, and later commands line up behind it. So no call
// blocks behind a host function, and no driver is asked to wait for the host,
// which can stall unrelated command lists that share an engine.
//
// This class decides where each command goes. Its parts do the rest:
//   QueueProgress      owns the stream, and learns what has completed
//   QueueBacklog       holds and plays the deferred commands
//   BacklogWorker      is the thread that plays when no other does
//   RetainedResources  keeps alive what unfinished commands use
//   CommandTimer       collects times for events
//
// docs/internals/queues.md explains the design, and gives the lock order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_GENERICQUEUE_H
#define OFFLOAD_GENERICQUEUE_H

#include "BacklogWorker.h"
#include "CommandTimer.h"
#include "GenericDevice.h"
#include "QueueCommand.h"
#include "RetainedResources.h"
#include "WorkTracker.h"

namespace offload {

/// A queue is kept alive by its user, by its events and, while it has work, by
/// the WorkTracker. When a command fails after its call has returned, every
/// later call reports that failure. Thread-safe.
class GenericQueueTy : public std::enable_shared_from_this<GenericQueueTy> {
public:
  /// \p Observer may be null. The application appends to a \p Shared stream
  /// too.
  GenericQueueTy(GenericDeviceTy &Device, WorkTracker &Tracker,
                 CommandObserverTy *Observer, std::unique_ptr<StreamTy> Stream,
                 bool Shared);

  GenericDeviceTy &getDevice() const { return Device; }
  TrackerEntry &getTrackerEntry() { return Entry; }

  /// Says that the caller will wait at once, so a stream that runs on the host
  /// may use the caller's thread.
  void setCallerWaits(bool Waits) { CallerWaits = Waits; }
  Error setTiming(bool On);
  /// Undoes the user's settings, before the queue is dropped or reused.
  void forgetUser();

  //===-- Commands --------------------------------------------------------===//

  Error launch(GenericKernelTy &Kernel, const Launch &What);
  /// What a copy does with host memory.
  struct HostUse {
    bool Writes = false;
    /// The source or the target is neither pinned nor registered.
    bool Pageable = false;
  };
  /// \p Hold is kept until the copy is complete.
  Error copy(void *To, const void *From, size_t Size, HostUse Host,
             StagingBuffer Hold = {});
  /// Copies to pageable memory by way of \p Staging, so that the device need
  /// not be idle first.
  Error readBack(void *To, const void *From, size_t Size,
                 StagingBuffer Staging);
  Error copyRect(const RectCopy &Rect, bool Pageable);
  Error fill(void *To, StringRef Pattern, size_t Size);
  /// Enqueues any other command, which may be recorded and run many times.
  /// \p What names the memory that it uses. \p Hold is kept until it completes.
  Error enqueue(const CommandInfo &What, StreamCommand Run,
                ResourceRef Hold = nullptr);
  Error launchHostFunction(ol_host_function_cb_t Callback, void *UserData);
  /// Runs \p Task on the host, after earlier commands and before later ones.
  Error runOnHost(const CommandInfo &What, llvm::unique_function<Error()> Task);

  //===-- Events ----------------------------------------------------------===//

  /// While timing is on, \p Times gets the commands since the last call that
  /// asked for times.
  Expected<GenericEventTy> createEvent(TimedRange *Times = nullptr);
  Error waitEvent(const GenericEventTy &Event);
  /// Returns the number of the first event that is not known to be complete,
  /// but at most \p Limit.
  uint64_t findNextEvent(uint64_t Limit);

  //===-- Native handles --------------------------------------------------===//

  /// Waits until the backlog is empty, and returns the stream's handle.
  Expected<void *> share(NativeAccessTy &Native);
  bool isShared() const { return Progress.isShared(); }
  /// Waits until the event \p Number has left the backlog, and returns a signal
  /// of the driver for it.
  Expected<std::shared_ptr<SignalTy>> getSignal(NativeAccessTy &Native,
                                                uint64_t Number);

  //===-- Recording -------------------------------------------------------===//

  /// Until endRecording(), commands are recorded instead of run, and calls that
  /// cannot be recorded are refused.
  Error beginRecording();
  Expected<std::shared_ptr<Recording>> endRecording();
  bool isRecording() const { return IsRecording; }
  Error replay(const std::shared_ptr<Recording> &Recorded);

  //===-- Waiting for the user --------------------------------------------===//
  // These report failures. They also release the resources of finished
  // commands, which can unload a program, so the caller must hold no lock.

  Error synchronize();
  Error synchronize(uint64_t Number) {
    return synchronize(Number, /*OwnsStream=*/!isShared());
  }
  Expected<bool> isEmpty() { return isComplete(countForeignCommands()); }
  Expected<bool> isComplete(uint64_t Number);

  //===-- Waiting for the runtime -----------------------------------------===//
  // These only ask whether commands still use memory, and release nothing.

  /// Returns the number of the last command.
  uint64_t getEnqueued() const { return Progress.Counters.getEnqueued(); }
  /// Returns the last command that is known to be complete, without any call.
  uint64_t getCompleted() const { return Progress.Counters.getCompleted(); }
  bool mayBeBusy() const { return getEnqueued() > getCompleted(); }
  /// Whether an unfinished command may still write to host memory.
  bool mayWriteHost() const {
    return isShared() || Progress.Counters.mayWriteHost();
  }
  /// Whether the commands up to \p Number have ended. It does not wait for
  /// them.
  bool isPast(uint64_t Number);
  /// Waits until they have. With \p UnlessHostHolds, it stops waiting for the
  /// backlog once any thread is in a HostFunctionScope.
  void waitUntilPast(uint64_t Number, bool UnlessHostHolds = false);
  /// Keeps \p Program loaded until the commands up to \p Number have ended.
  void holdUntilPast(uint64_t Number, GenericProgramTy &Program);
  /// Whether the commands in the stream have ended, whatever the backlog holds.
  bool isStreamIdle();
  /// Waits for the commands that the stream has, but not for the backlog.
  void waitForStream();

private:
  InlineMutex &mutex() RETURN_CAPABILITY(QueueMutex) {
    return Progress.Monitor.mutex();
  }

  bool needsIdleStream(bool Pageable) const;
  Error submit(QueueCommand &Command) EXCLUDES(QueueMutex);
  uint64_t countForeignCommands() EXCLUDES(QueueMutex);
  Error synchronize(uint64_t Number, bool OwnsStream) EXCLUDES(QueueMutex);

  Error statusOf(uint64_t Number) const REQUIRES(QueueMutex);
  Error checkUsable() const REQUIRES(QueueMutex);
  std::shared_ptr<CommandTimes> announce(const CommandInfo &What)
      REQUIRES(QueueMutex);
  void track();
  void countStarted() REQUIRES(QueueMutex);
  bool canAppendNow(const QueueCommand &Command) const REQUIRES(QueueMutex);
  Error appendNow(QueueCommand &Command, std::shared_ptr<CommandTimes> &Times)
      REQUIRES(QueueMutex);
  Error appendTimedOrBlocking(QueueCommand &Command,
                              std::shared_ptr<CommandTimes> &Times, bool IsIdle,
                              bool MayBlock) REQUIRES(QueueMutex);
  void defer(QueueCommand &Command, std::shared_ptr<CommandTimes> &Times)
      REQUIRES(QueueMutex);
  void defer(DeferredCommand Command) REQUIRES(QueueMutex);
  void deferDelivery(const QueueCommand &Command) REQUIRES(QueueMutex);
  bool retain(QueueCommand &Command) REQUIRES(QueueMutex);
  void limitBacklog() REQUIRES(QueueMutex);
  void limitResources(bool MayWait) REQUIRES(QueueMutex);
  Error releaseAndReport(uint64_t Number) REQUIRES(QueueMutex);
  Error requestCheckpoint() REQUIRES(QueueMutex);
  bool awaitBacklog(uint64_t Number, bool UnlessHostHolds = false)
      REQUIRES(QueueMutex);
  void takeFinished(RetainedResources::Batch &Out) REQUIRES(QueueMutex);

  GenericDeviceTy &Device;
  DeviceUse Use{Device, DeviceUse::Queue};
  WorkTracker &Tracker;
  TrackerEntry Entry;
  CommandObserverTy *const Observer;
  std::atomic<bool> CallerWaits = false;
  /// Mirrors ActiveRecording for threads that do not hold the mutex.
  std::atomic<bool> IsRecording = false;
  std::shared_ptr<Recording> ActiveRecording GUARDED_BY(QueueMutex);

  // The parts are destroyed from the bottom up: the worker empties the backlog,
  // the stream waits for its commands, and only then their resources go.
  RetainedResources Retained GUARDED_BY(QueueMutex);
  CommandTimer Timer GUARDED_BY(QueueMutex);
  QueueProgress Progress;
  QueueBacklog Backlog;
  BacklogWorker Worker{Progress, Backlog};
};

} // namespace offload

#endif
