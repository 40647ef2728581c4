//===- GenericQueue.h - In-order queues and events --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A queue numbers its commands, and gives them straight to its stream for as
// long as it can. A command that needs the host (a host function, a wait for
// another device) starts a backlog, which a worker thread plays in order. So no
// call blocks behind a host function, and no driver is ever asked to wait for
// the host, which can stall unrelated lists that share an engine.
//
// A copy of pageable memory joins the backlog too, unless the stream is idle,
// as drivers make it during the call. A wait usually follows at once, so a
// thread that waits plays such a backlog itself, and the worker leaves it time
// to.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_GENERICQUEUE_H
#define OFFLOAD_GENERICQUEUE_H

#include "DeviceUse.h"
#include "Fifo.h"
#include "MemoryPool.h"
#include "Recording.h"

#include "llvm/ADT/FunctionExtras.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <thread>

namespace offload {

class GenericQueueTy;
class WorkTracker;

/// The completion of a queue's commands up to a number, or else a signal that
/// no queue of ours gives.
struct GenericEventTy {
  std::shared_ptr<GenericQueueTy> Queue;
  uint64_t Number;
  std::shared_ptr<SignalTy> Outside;

  /// Whether it is complete. With \p Block, waits until it is.
  Expected<bool> poll(bool Block) const;
};

/// Thread-safe. Kept alive by its user, its events and, while it has work, the
/// WorkTracker. After a command fails unseen, every later call reports that.
class GenericQueueTy : public std::enable_shared_from_this<GenericQueueTy> {
public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  GenericQueueTy(GenericDeviceTy &Device, WorkTracker &Tracker,
                 std::unique_ptr<StreamTy> Stream, bool Shared = false);
  ~GenericQueueTy();

  GenericDeviceTy &getDevice() const { return Device; }

  /// Lets a stream that runs on the host do so on the caller's thread.
  void setCallerWaits(bool Waits) { CallerWaits = Waits; }

  //===-- Commands --------------------------------------------------------===//

  Error launch(GenericKernelTy &Kernel, const Launch &What);
  /// What a copy does with host memory.
  struct HostUse {
    bool Writes = false;
    /// An end is neither pinned nor registered.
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
  /// Any other command, which may be recorded and run many times. \p Hold is
  /// kept until it is complete, and \p What says which memory it uses.
  Error enqueue(const CommandInfo &What, StreamCommand Command,
                std::shared_ptr<void> Hold = nullptr);
  Error launchHostFunction(ol_host_function_cb_t Callback, void *UserData);
  /// Runs \p Task on the host, after earlier commands and before later ones.
  Error runOnHost(const CommandInfo &What, llvm::unique_function<Error()> Task);
  Error waitEvent(const GenericEventTy &Event);
  /// While timing is on, \p Times gets the commands since the last call with
  /// it.
  Expected<GenericEventTy> createEvent(TimedRange *Times = nullptr);
  Error setTiming(bool On);
  /// Undoes what a user has set, before the queue is dropped or reused.
  void forgetUser();
  /// The stream's native handle, once the backlog is gone.
  Expected<void *> share();
  bool isShared() const { return Shared; }
  /// A signal of the driver for an event's number, once the backlog is past it.
  Expected<std::shared_ptr<SignalTy>> getSignal(uint64_t Number);

  //===-- Recording -------------------------------------------------------===//

  /// Until the end, commands are kept and not run, and the rest is refused.
  Error beginRecording();
  Expected<std::shared_ptr<Recording>> endRecording();

  bool isRecording() const { return IsRecording; }
  Error replay(const std::shared_ptr<Recording> &Recorded);

  //===-- Progress --------------------------------------------------------===//

  /// These also let go of what finished commands held, which can unload a
  /// program: call them without a lock.
  Error synchronize();
  Error synchronize(uint64_t Number) { return synchronize(Number, !Shared); }
  Expected<bool> isEmpty() { return isComplete(getLast()); }
  Expected<bool> isComplete(uint64_t Number);

  /// Whether commands up to \p Number no longer use any memory. Never blocks.
  bool isPast(uint64_t Number);
  /// Waits for that. \p Limit applies only to waiting for host functions.
  void waitUntilPast(uint64_t Number, Deadline Limit);
  void holdUntilPast(uint64_t Number, GenericProgramTy &Program);
  /// Waits for the commands that the stream has, but not for the backlog.
  void waitForStream();
  /// Whether a command is not known to be complete.
  bool mayBeBusy() const { return Enqueued > Completed; }
  /// Whether an unfinished command may yet write host memory.
  bool mayWriteHost() const { return Shared || LastHostWrite > Completed; }

private:
  friend class WorkTracker;
  using Lock = std::unique_lock<InlineMutex>;

  /// How many signals or buffers pile up before a queue that nobody waits for
  /// looks at its own progress.
  static constexpr size_t PollInterval = 64;

  /// How a command of the backlog is played.
  enum class Step {
    /// Given to the stream.
    Append,
    /// Given to the stream once that is idle, without the mutex.
    AppendWhenIdle,
    /// Run on the host once the stream is idle. It waits for nothing.
    BriefOnHost,
    /// The same, but it may take any time, so only the worker runs it.
    OnHost
  };
  struct Deferred {
    llvm::unique_function<Error(StreamTy &)> Run;
    Step How;
    std::shared_ptr<CommandTimes> Times;
    bool WantsCheckpoint = false;
  };
  template <typename T> struct Numbered {
    uint64_t Number;
    std::shared_ptr<T> Object;
  };

  /// What a command needs until it is complete.
  struct Needed {
    uint64_t Number;
    std::shared_ptr<void> Object;
    StagingBuffer Buffer;
  };

  /// The number of the last command, counting what others may have appended.
  uint64_t getLast();
  /// \p OwnsStream unless the user of a shared stream may be appending to it.
  Error synchronize(uint64_t Number, bool OwnsStream);

  // All of these need the mutex. Those that take the lock may drop it a while.
  template <typename NowFn, typename LaterFn, typename KeepFn,
            typename RecordFn>
  Error submit(const CommandInfo &What, NowFn Now, LaterFn MakeLater,
               KeepFn Keep, RecordFn Record, bool WhenIdle = false);
  /// Calls \p Use, which may block in the stream, without the mutex.
  template <typename UseFn> auto lendStream(Lock &Held, UseFn Use) {
    Lent = true;
    Held.unlock();
    auto Result = Use();
    Held.lock();
    Lent = false;
    if (Sleepers)
      Progressed.notify_all();
    return Result;
  }
  /// Sleeps until \p Done, which may depend on Lent, Playing and Started.
  template <typename DoneFn> void sleepUntil(DoneFn Done) {
    for (; !Done(); --Sleepers) {
      ++Sleepers;
      Progressed.wait(Mutex);
    }
  }
  bool needsIdleStream(bool Pageable) const {
    return Pageable && Stream->getTraits().BlocksOnPageable && !Shared;
  }
  bool isWatched() const { return Timing || ObserveCommand; }
  /// Null unless the command is to be timed.
  std::shared_ptr<CommandTimes> announce(const CommandInfo &What);
  /// Needs no mutex for a command \p OnHost.
  Error runTimed(llvm::function_ref<Error(StreamTy &)> Command, bool OnHost,
                 std::shared_ptr<CommandTimes> Times);
  static Error makeRecordingError();
  Error checkUsable() const;
  uint64_t countCommand();
  void track() noexcept;
  void defer(Deferred Command);
  bool keepProgram(GenericProgramTy &Program, uint64_t Number);
  Error addCheckpoint();
  Error requestCheckpoint();
  const Numbered<SignalTy> *findCheckpoint(uint64_t Number) const;
  void pollCheckpoints();
  void advance(Lock &Held, uint64_t Number, bool Block);
  void settle();
  bool awaitBacklog(Lock &Held, uint64_t Number, Deadline Limit);
  void complete(uint64_t Number);
  void fail(Error Err);
  Error statusOf(uint64_t Number) const;
  void unlockAndRelease(Lock &Held);
  void hurryWorker();
  void playNext(Lock &Held);
  void playThrough(Lock &Held, uint64_t Number);
  void work();

  GenericDeviceTy &Device;
  DeviceUse Use{Device, DeviceUse::Queue};
  WorkTracker &Tracker;
  std::unique_ptr<StreamTy> Stream;

  std::atomic<bool> CallerWaits = false;
  std::atomic<bool> Shared;
  /// Whether the tracker lists this queue.
  std::atomic<bool> Tracked = false;
  /// Where it does, under the tracker's mutex.
  size_t TrackedAt = 0;

  /// Completed <= Started <= Enqueued. Written under the mutex.
  std::atomic<uint64_t> Enqueued = 0, Completed = 0, LastHostWrite = 0;
  uint64_t Started = 0;
  /// The last command that a wait of the stream itself has covered.
  uint64_t Settled = 0;

  InlineMutex Mutex;
  /// Commands Started + 1 to Enqueued.
  Fifo<Deferred> Backlog;
  /// Whether a thread is playing the backlog's first command.
  bool Playing = false;
  /// Whether a thread is in the stream without the mutex. Meanwhile no other
  /// may use the stream, and new commands join the backlog.
  bool Lent = false;
  /// Set once that has happened to a command. Waits then take a signal, which
  /// costs an append but leaves the stream free.
  bool Contended = false;
  Fifo<Numbered<SignalTy>> Checkpoints;
  Fifo<Needed> Kept;
  SmallVector<Numbered<GenericProgramTy>, 2> Programs;

  std::shared_ptr<Recording> Recorder;
  std::atomic<bool> IsRecording = false;
  bool Timing = false;
  /// The timed commands that no event has yet.
  TimedRange Untold;
  CommandTimesPool SpareTimes;
  /// Commands after LastGood report Failed.
  std::optional<Failure> Failed;
  uint64_t LastGood = 0;

  std::condition_variable_any Progressed, WorkerWoken;
  unsigned Sleepers = 0;
  std::thread Worker;
  /// The worker plays the commands up to this one without delay.
  uint64_t Due = 0;
  /// How many commands have joined the backlog.
  uint64_t Deferrals = 0;
  /// Whether the worker sleeps without a time limit.
  bool WorkerIsParked = false;
  bool Stopping = false;
};

inline uint64_t GenericQueueTy::countCommand() {
  uint64_t Number = Enqueued.load(std::memory_order_relaxed) + 1;
  Enqueued = Number;
  if (!Tracked) [[unlikely]]
    track();
  return Number;
}

} // namespace offload

#endif
