//===- Stream.h - A device's side of a queue --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_STREAM_H
#define OFFLOAD_STREAM_H

#include "GenericProgram.h"
#include "Timing.h"
#include "support/RectCopy.h"

namespace offload {

/// A point in a stream that the host can wait for. Thread-safe.
class SignalTy {
public:
  virtual ~SignalTy() = default;
  /// Whether the point was passed. With \p Block, waits until it is.
  virtual Expected<bool> poll(bool Block) = 0;
  /// The driver's handle, if there is one.
  virtual void *getNative() const { return nullptr; }
};

/// Runs commands in order. Its queue makes one call at a time, poll() included:
/// at the end of a wait, Intel's driver recycles what the list's commands use
/// without a lock. Nothing appended here ever waits for the host, so waiting
/// for a stream cannot deadlock. Destruction waits for what is left.
class StreamTy {
public:
  struct TraitsTy {
    /// Each call does its work before it returns, on the calling thread.
    bool RunsOnHost = false;
    /// poll() is available, which saves a signal.
    bool CanPoll = false;

    /// The user asked that each command be waited for.
    bool Synchronous = false;
    /// The user may destroy what it appends to, once that is idle.
    bool Borrowed = false;
    /// A copy of pageable memory may wait for earlier commands during the call.
    bool BlocksOnPageable = false;
  };

  virtual ~StreamTy() = default;
  const TraitsTy &getTraits() const { return Traits; }

  virtual Error launch(GenericKernelTy &Kernel, const Launch &What) = 0;

  virtual Error copy(void *To, const void *From, size_t Size) = 0;
  /// As copy(), where no command is unfinished. It may be done during the call.
  virtual Error copyWhileIdle(void *To, const void *From, size_t Size) {
    return copy(To, From, Size);
  }
  virtual Error copyRect(const RectCopy &Rect) {
    return Rect.forEachRow(
        [&](char *To, char *From) { return copy(To, From, Rect.RowBytes); });
  }
  /// The pattern's size is a power of two within the device's limit, and
  /// divides both \p To and \p Size.
  virtual Error fill(void *To, StringRef Pattern, size_t Size) = 0;

  // A stream that runs on the host needs none of the rest.

  /// About managed memory. For devices with OLX_FEATURE_MEMORY_HINTS.
  virtual Error prefetch(const void *, size_t) { return lacks("prefetches"); }
  virtual Error advise(const void *, size_t, olx_advice_t) {
    return lacks("advice");
  }

  /// Times what \p Command appends, or if that is nothing, this point. Unless
  /// this fails, it takes \p Times, for the time source to set.
  virtual Error time(llvm::function_ref<Error(StreamTy &)> /*Command*/,
                     std::shared_ptr<CommandTimes> & /*Times*/) {
    return lacks("timer");
  }
  virtual std::shared_ptr<TimeSourceTy> getTimeSource() { return nullptr; }

  /// A signal for all that was appended so far. Keep it until a later command
  /// is complete, or the stream is gone.
  virtual Expected<std::shared_ptr<SignalTy>> signal() {
    return lacks("signals");
  }
  /// Holds later commands back until a signal from the same device.
  virtual Error wait(SignalTy &) { return lacks("signals"); }
  /// Whether all that was appended is complete. With \p Block, waits for that.
  virtual Expected<bool> poll([[maybe_unused]] bool Block) {
    return lacks("polling");
  }
  /// Appends several commands that count as one. If one fails, the queue knows
  /// nothing of those before it, so they are waited for.
  Error play(llvm::function_ref<Error(StreamTy &)> Commands) {
    Error Err = Commands(*this);
    if (Err)
      drain();
    return Err;
  }
  /// Waits for all that was appended, in whichever way there is. What follows
  /// destroys or reuses what that uses, so a wait that fails is tried again.
  void drain() {
    if (llvm::errorToBool(waitForAll()))
      llvm::consumeError(waitForAll());
  }

  /// The driver's handle. From now on, others may append to it between calls.
  virtual Expected<void *> share() { return lacks("native handle"); }
  /// For an idle stream: its signals may outlive the driver's handle from now
  /// on.
  virtual void detachSignals() {}

protected:
  TraitsTy Traits;

private:
  Error waitForAll() {
    if (Traits.CanPoll)
      return poll(/*Block=*/true).takeError();
    Expected<std::shared_ptr<SignalTy>> Last = signal();
    return Last ? (*Last)->poll(/*Block=*/true).takeError() : Last.takeError();
  }
  static Error lacks(StringRef What) {
    return makeError(OL_ERRC_UNSUPPORTED, "the device's stream has no " + What);
  }
};

/// Commands in the driver's hands, ready to run as one. Thread-safe.
class BatchTy {
public:
  /// Appends the commands to any stream. A batch may do so again later.
  using Source = std::function<Error(StreamTy &)>;

  virtual ~BatchTy() = default;
  virtual Error replay(StreamTy &Stream) = 0;
};

} // namespace offload

#endif
