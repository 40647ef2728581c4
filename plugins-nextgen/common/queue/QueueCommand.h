//===- QueueCommand.h - A command on its way into a queue -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_QUEUECOMMAND_H
#define OFFLOAD_QUEUECOMMAND_H

#include "Recording.h"

namespace offload {

class GenericQueueTy;

/// Describes a command to an observer. It refers to the caller's memory.
struct CommandInfo {
  enum KindTy { Launch, Copy, Fill, Replay, Host, Wait, Other } Kind;
  /// A kernel's name, or a few words. The kinds Host and Other need them.
  StringRef Name;
  /// The memory that is written and read. A texture has no address.
  const void *To = nullptr, *From = nullptr;
  size_t Size = 0;
};

/// Sees every command that any queue accepts and does not record, including the
/// runtime's own commands.
class CommandObserverTy {
public:
  /// This is called on the submitting thread, with the queue's mutex held.
  /// \p Times is null if the device has no timer.
  virtual void observe(GenericQueueTy &Queue, const CommandInfo &What,
                       const std::shared_ptr<CommandTimes> &Times) = 0;

protected:
  ~CommandObserverTy() = default;
};

/// A command during the call that submits it. It lives on the stack and may
/// refer to the caller's memory, so submitting it allocates nothing. The queue
/// calls one of append(), save() and record().
class QueueCommand {
public:
  /// Gives the command to \p Stream now. \p IsIdle says that all earlier
  /// commands are known to be complete.
  virtual Error append(StreamTy &Stream, bool IsIdle) = 0;
  /// Returns a function that appends the command later, and owns its inputs.
  virtual StreamCommand save() = 0;
  /// Adds the command and its resources to a recording.
  virtual Error record(Recording &Into);

  const CommandInfo Info;

  // These are kept alive until the command is complete. Each may be empty.
  GenericProgramTy *Program = nullptr;
  ResourceRef Object;
  StagingBuffer Staging;

  /// If not null, Info.Size bytes of Staging are copied here afterwards.
  void *Delivery = nullptr;
  bool MayWriteHost = true;
  /// Whether appending the command may wait for the device.
  bool MayBlock = false;
  /// Whether the command may only be appended to an idle stream.
  bool NeedsIdleStream = false;

protected:
  explicit QueueCommand(const CommandInfo &Info) : Info(Info) {}
  ~QueueCommand() = default;
};

/// A command that is given as a function which owns its inputs.
template <typename RunFn> class FunctionCommand : public QueueCommand {
public:
  FunctionCommand(const CommandInfo &Info, RunFn Run)
      : QueueCommand(Info), Run(std::move(Run)) {}

  Error append(StreamTy &Stream, bool) override { return Run(Stream); }
  StreamCommand save() override { return std::move(Run); }

private:
  RunFn Run;
};

/// Returns the error for a call that a recording queue does not take.
Error makeRecordingError();

/// A command about the queue itself, such as a wait, which cannot be recorded.
class ControlCommand final : public FunctionCommand<StreamCommand> {
public:
  using FunctionCommand::FunctionCommand;
  Error record(Recording &) override { return makeRecordingError(); }
};

} // namespace offload

#endif
