//===- Engine.h - Runs the commands of one list or queue --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_ENGINE_H
#define ZEP_CORE_ENGINE_H

#include "AddressMap.h"
#include "Deadline.h"

#include "llvm/ADT/SmallVector.h"

namespace zep {

struct Command;
class Engine;

/// Engines that hold a command back until the signal of an event is submitted.
using Waiters = llvm::SmallVector<std::shared_ptr<Engine>, 1>;

/// Names one queue of one of a device's queue groups.
struct HardwareQueue {
  Device *Dev = nullptr;
  uint32_t Ordinal = 0, Index = 0;
  bool operator==(const HardwareQueue &) const = default;
};

/// An engine decides when the commands of an immediate list or of a queue go to
/// its stream of the back end. One thread at a time submits. All else is
/// thread-safe.
class Engine : public std::enable_shared_from_this<Engine> {
public:
  Engine(Device &Dev, std::unique_ptr<backend::Stream> Stream)
      : Dev(Dev), Stream(std::move(Stream)) {}
  virtual ~Engine() { consumeError(waitForRunning()); }

  virtual Error submit(const Command &Next) = 0;

  /// Returns the stream if a command that waits for no event may bypass submit,
  /// and null otherwise.
  virtual backend::Stream *getDirectStream() { return nullptr; }

  /// Whether submit takes an op::RunBatch in place of the commands in it.
  virtual bool acceptsBatches() const { return false; }

  /// Waits for all commands that were submitted before this call. Returns false
  /// if the time runs out first.
  virtual Expected<bool> wait(Deadline Limit) = 0;

  /// Waits for at least the commands that may use \p Memory.
  virtual Error waitForUsers(const Allocation &Memory) = 0;

  /// Fails the commands that have not reached the stream with \p Cause, and
  /// waits for the commands that have.
  virtual void abandon(Error Cause) = 0;

  /// Continues after the signal of an event that this engine waited for was
  /// submitted. Appends the engines that this releases in turn.
  virtual void resume(Waiters &) {}

  /// Waits only for the commands that have reached the stream. Those depend on
  /// nothing else, so the wait ends.
  Error waitForRunning() { return Stream->synchronize(); }

  Device &Dev;

protected:
  Expected<bool> waitForStream(Deadline Limit) {
    return Dev.noteLoss(Limit.await(*Stream));
  }

  const std::unique_ptr<backend::Stream> Stream;
};

/// Resumes the engines in \p Woken, and all that they release in turn. The
/// caller must hold no lock. A loop, rather than recursion, keeps a long chain
/// of events from overflowing the stack.
inline void resumeAll(Waiters &Woken) {
  while (!Woken.empty())
    Woken.pop_back_val()->resume(Woken);
}

} // namespace zep

#endif
