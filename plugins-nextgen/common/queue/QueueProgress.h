//===- QueueProgress.h - Following the commands of a stream -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_QUEUEPROGRESS_H
#define OFFLOAD_QUEUEPROGRESS_H

#include "Checkpoints.h"
#include "CommandCounters.h"

namespace offload {

/// Owns a queue's stream, and learns which of the started commands have
/// completed or failed.
///
/// Only one thread at a time may call the stream. That is usually the thread
/// that holds the mutex. A thread that may block in the stream *borrows* it
/// instead and drops the mutex, so that the queue stays usable meanwhile.
///
/// Unless its comment says otherwise, a function that is not const may drop the
/// mutex for a while.
class QueueProgress {
public:
  /// The application may append to a \p Shared stream between our calls.
  QueueProgress(std::unique_ptr<StreamTy> Stream, bool Shared)
      : Shared(Shared), Stream(std::move(Stream)) {}

  QueueMonitor Monitor;
  CommandCounters Counters;

  //===-- The stream ------------------------------------------------------===//

  StreamTy &getStream() const { return *Stream; }
  bool runsOnHost() const { return !Stream->getSync(); }
  bool isShared() const { return Shared; }
  void markShared() REQUIRES(QueueMutex) { Shared = true; }

  /// While this is true, no other thread may call the stream.
  bool isBorrowed() const REQUIRES(QueueMutex) { return Borrowed; }
  /// Waits until no thread has borrowed the stream.
  void awaitStream() REQUIRES(QueueMutex);
  /// Borrows the stream to call \p Append, which may block in it.
  Error appendUnlocked(llvm::function_ref<Error()> Append) REQUIRES(QueueMutex);
  /// A queue is contended once a command has found the stream borrowed. From
  /// then on waits use checkpoints, which cost an append but borrow nothing.
  void setContended(bool Value) REQUIRES(QueueMutex) { Contended = Value; }

  //===-- Checkpoints -----------------------------------------------------===//

  const CheckpointList &getCheckpoints() const REQUIRES(QueueMutex) {
    return Checkpoints;
  }
  /// Whether the last started command is unfinished and has no checkpoint.
  bool lacksCheckpoint() const REQUIRES(QueueMutex);
  /// Adds that checkpoint, if it is lacking. This never drops the mutex.
  Error addCheckpoint() REQUIRES(QueueMutex);
  /// Completes the commands whose checkpoints have passed.
  void pollCheckpoints() REQUIRES(QueueMutex);

  //===-- Completion ------------------------------------------------------===//

  /// Finds out whether the started command \p Number is complete. With
  /// \p Block, waits until it is.
  void advance(uint64_t Number, bool Block) REQUIRES(QueueMutex);
  /// Waits for all started commands.
  void awaitStarted() REQUIRES(QueueMutex) {
    advance(Counters.getStarted(), /*Block=*/true);
  }
  /// Waits for the checkpoint behind the last completed command, if there is
  /// one. The next completion frees its signal.
  void awaitLastSignal() REQUIRES(QueueMutex);
  /// Starts and completes the next command, which has run on the host.
  void completeOnHost() REQUIRES(QueueMutex);
  /// Asks an idle stream itself whether it is idle. Only that makes a driver
  /// print the output of kernels and recycle their resources.
  void settle() REQUIRES(QueueMutex);

  //===-- Failure ---------------------------------------------------------===//

  /// If \p Err is a failure, drains the stream and completes all started
  /// commands. Every command that was unfinished reports the first failure.
  void fail(Error Err) REQUIRES(QueueMutex);
  bool hasFailed() const REQUIRES(QueueMutex) { return Failed.has_value(); }
  Error statusOf(uint64_t Number) const REQUIRES(QueueMutex) {
    return Failed && Number > Failed->LastGood ? Failed->Cause.toError()
                                               : Error::success();
  }

private:
  struct QueueFailure {
    Failure Cause;
    /// The last command that was complete before the failure.
    uint64_t LastGood;
  };

  template <typename UseFn> auto borrowStream(UseFn Use) REQUIRES(QueueMutex);
  bool isLockedOut(uint64_t Number) const REQUIRES(QueueMutex);
  bool shouldAskStream(uint64_t Number, bool Block) const REQUIRES(QueueMutex);
  void askStream(bool Block) REQUIRES(QueueMutex);
  void askCheckpoint(uint64_t Number, bool Block) REQUIRES(QueueMutex);
  bool notePoll(Expected<bool> Passed, uint64_t Number) REQUIRES(QueueMutex);
  void complete(uint64_t Number) REQUIRES(QueueMutex);

  std::atomic<bool> Shared;
  bool Borrowed GUARDED_BY(QueueMutex) = false;
  bool Contended GUARDED_BY(QueueMutex) = false;
  /// How many threads wait for a command and need the borrowed stream for that.
  unsigned LockedOut GUARDED_BY(QueueMutex) = 0;
  /// The last command that a poll of the stream itself has covered.
  uint64_t Settled GUARDED_BY(QueueMutex) = 0;
  std::optional<QueueFailure> Failed GUARDED_BY(QueueMutex);
  CheckpointList Checkpoints GUARDED_BY(QueueMutex);
  /// The stream is destroyed first, which waits for the checkpoints' signals.
  const std::unique_ptr<StreamTy> Stream;
};

} // namespace offload

#endif
