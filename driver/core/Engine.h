//===- Engine.h - Runs the commands of one list or queue --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_ENGINE_H
#define ZEP_CORE_ENGINE_H

#include "Command.h"

namespace zep {

/// Feeds one stream of a back end. Thread-safe.
class Engine : public std::enable_shared_from_this<Engine> {
public:
  Engine(Device &Dev, std::unique_ptr<backend::Stream> Stream)
      : Dev(Dev), Stream(std::move(Stream)) {}
  virtual ~Engine() { consumeError(waitForRunning()); }

  virtual Error submit(const Command &Next) = 0;

  /// The stream, if a command that waits for no event may go straight to it.
  virtual backend::Stream *getClearStream() { return nullptr; }

  /// Waits for all commands that were submitted before this call.
  virtual Expected<bool> wait(Deadline Limit) = 0;

  /// Waits for at least the commands that may use \p Memory.
  virtual Error waitForUsers(const Allocation &Memory) = 0;

  /// Only strict mode knows of all unfinished commands.
  virtual bool isKnownToUse(const Allocation &Memory) = 0;
  virtual bool isKnownToBeBusy() = 0;

  /// Ends the commands that the back end does not have yet with \p Cause, and
  /// waits for the others.
  virtual void abandon(Error Cause) = 0;

  /// Goes on after an event that this waited for. Adds those whom that frees.
  virtual void resume(Waiters &) {}

  /// Waits only for what the back end already has, which always ends.
  Error waitForRunning() { return Stream->synchronize(); }

  Device &Dev;

protected:
  Expected<bool> waitForStream(Deadline Limit) {
    return Dev.watch(Limit.await(*Stream, &backend::Stream::synchronize,
                                 &backend::Stream::synchronizeUntil,
                                 &backend::Stream::isIdle));
  }

  const std::unique_ptr<backend::Stream> Stream;
};

/// An engine that hands each command to the stream as soon as it can.
std::shared_ptr<Engine>
makeEagerEngine(Device &Dev, std::unique_ptr<backend::Stream> Stream);

/// Resumes \p Woken and whom they wake in turn. Call it with no lock held.
inline void resumeAll(Waiters &Woken) {
  while (!Woken.empty())
    Woken.pop_back_val()->resume(Woken);
}

} // namespace zep

#endif
