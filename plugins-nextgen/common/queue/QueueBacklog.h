//===- QueueBacklog.h - Commands that wait on the host ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_QUEUEBACKLOG_H
#define OFFLOAD_QUEUEBACKLOG_H

#include "QueueProgress.h"

#include "llvm/ADT/FunctionExtras.h"

namespace offload {

/// A command that could not go to the stream when it was enqueued.
struct DeferredCommand {
  enum KindTy {
    /// It is appended to the stream.
    Append,
    /// It is appended to the stream, and that call may block.
    BlockingAppend,
    /// It is appended once the stream is idle, and that call may block.
    AppendWhenIdle,
    /// It runs on the host once the stream is idle, and waits for nothing.
    BriefOnHost,
    /// It runs on the host once the stream is idle, and may take any time. Only
    /// the queue's worker plays such a command.
    OnHost
  };

  llvm::unique_function<Error(StreamTy &)> Run;
  KindTy Kind;
  /// Null unless the command is timed.
  std::shared_ptr<CommandTimes> Times;
  /// Whether an event ends with this command.
  bool WantsCheckpoint = false;
};

/// The commands of a queue that are enqueued but not started, oldest first. To
/// *play* a command is to append it to the stream, or to run it on the host.
/// Any thread may play, but only one at a time.
class QueueBacklog {
public:
  /// \p Clock times the commands that run on the host.
  QueueBacklog(QueueProgress &Progress, ClockTy &Clock)
      : Progress(Progress), Clock(Clock) {}

  bool empty() const REQUIRES(QueueMutex) { return Commands.empty(); }
  size_t size() const REQUIRES(QueueMutex) { return Commands.size(); }
  bool isPlaying() const REQUIRES(QueueMutex) { return Playing; }

  /// Enqueues \p Command, which gets the next number.
  void push(DeferredCommand Command) REQUIRES(QueueMutex);
  /// Asks for a checkpoint behind the last command, once that is played.
  void requestCheckpoint() REQUIRES(QueueMutex) {
    Commands.back().WantsCheckpoint = true;
  }
  /// Returns the first command that has asked for one, but at most \p Limit.
  uint64_t findCheckpointRequest(uint64_t Limit) const REQUIRES(QueueMutex);

  /// Plays the first command. After a failure, commands are skipped.
  ///
  /// The mutex is dropped during calls that may block. A plain append keeps it,
  /// which holds new commands back so that the backlog can empty. With
  /// \p AlwaysUnlock, a plain append drops it too.
  void playNext(bool AlwaysUnlock = false) REQUIRES(QueueMutex);
  /// Plays the commands up to \p Number, or waits for the thread that does. It
  /// stops early at a command that only the worker may play.
  void playThrough(uint64_t Number, bool AlwaysUnlock = false)
      REQUIRES(QueueMutex);

private:
  Error run(DeferredCommand &Command, bool OnHost, bool Skip);
  void playOnHost(DeferredCommand &Command) REQUIRES(QueueMutex);
  void playOnStream(DeferredCommand &Command, bool AlwaysUnlock)
      REQUIRES(QueueMutex);

  QueueProgress &Progress;
  ClockTy &Clock;
  Fifo<DeferredCommand> Commands GUARDED_BY(QueueMutex);
  /// Whether a thread is playing the first command.
  bool Playing GUARDED_BY(QueueMutex) = false;
};

} // namespace offload

#endif
