//===- Stream.h - A device's side of a queue --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_STREAM_H
#define OFFLOAD_STREAM_H

#include "GenericProgram.h"
#include "Timing.h"
#include "support/RectCopy.h"

namespace offload {

/// A point in a stream that the host can wait for, or an event from outside the
/// runtime's queues. Thread-safe.
class SignalTy : public Resource {
public:
  /// Returns whether the point has been passed. With \p Block, waits for that.
  virtual Expected<bool> poll(bool Block) = 0;
  /// Returns the driver's handle, or null if the signal has none.
  virtual void *getNative() const { return nullptr; }
};

/// The part of a stream that is needed because its commands run after their
/// calls have returned: waiting and timing. See StreamTy for the threading.
class StreamSyncTy {
public:
  /// Appends a signal that follows all commands so far. The caller keeps it
  /// until a later command is complete, or until the stream is destroyed.
  virtual Expected<std::shared_ptr<SignalTy>> signal() = 0;
  /// Holds later commands back until \p Signal, which is from the same device.
  virtual Error wait(SignalTy &Signal) = 0;
  /// Returns whether all commands are complete. With \p Block, waits for that.
  /// Needs the trait CanPoll.
  virtual Expected<bool> poll(bool Block) = 0;
  /// Lets the signals of an idle stream outlive the driver's handle for it.
  virtual void detachSignals() = 0;

  /// Times the commands that \p Command appends or, if there are none, this
  /// point. On success it takes \p Times, which the time source sets later.
  virtual Error time(llvm::function_ref<Error(StreamTy &)> Command,
                     std::shared_ptr<CommandTimes> &Times) = 0;
  virtual std::shared_ptr<TimeSourceTy> getTimeSource() = 0;

protected:
  ~StreamSyncTy() = default;
};

/// A plugin's sequence of commands, which run in the order of their calls.
///
/// Only one thread at a time may call a stream, even to wait for it: at the end
/// of a wait, Intel's driver recycles the list's resources without a lock. No
/// command in a stream waits for the host, so waiting for a stream cannot
/// deadlock. The destructor waits for unfinished commands.
class StreamTy {
public:
  /// Properties that are fixed when the stream is created.
  struct TraitsTy {
    /// StreamSyncTy::poll() is available, which saves a signal for each wait.
    bool CanPoll = false;
    /// The user has asked that each command be waited for.
    bool Synchronous = false;
    /// The application owns the driver's handle, and may destroy it once idle.
    bool Borrowed = false;
    /// A copy of pageable memory may wait for earlier commands during its call.
    bool BlocksOnPageable = false;
  };

  virtual ~StreamTy() = default;
  const TraitsTy &getTraits() const { return Traits; }
  /// Returns null for a stream that does each command's work during the call.
  StreamSyncTy *getSync() const { return Sync; }
  /// Whether the next command may have to wait for room in the stream.
  bool isFull() const { return Full; }

  virtual Error launch(GenericKernelTy &Kernel, const Launch &What) = 0;
  virtual Error copy(void *To, const void *From, size_t Size) = 0;
  /// Like copy(), where the caller knows that all earlier commands are
  /// complete. The driver may then make the copy during the call.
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
  /// These two are hints about managed memory, which a stream may ignore.
  virtual Error prefetch(const void *, size_t) { return Error::success(); }
  virtual Error advise(const void *, size_t, olx_advice_t) {
    return Error::success();
  }

  /// Appends several commands that the queue counts as one. If one fails, this
  /// waits for those before it, because the queue does not know of them.
  Error play(llvm::function_ref<Error(StreamTy &)> Commands);
  /// Waits for all commands and ignores failures. Callers go on to destroy or
  /// reuse what the commands use, so a wait that fails is tried once more.
  void drain();

protected:
  TraitsTy Traits;
  StreamSyncTy *Sync = nullptr;
  bool Full = false;

private:
  Error waitForAll();
};

/// Recorded commands that the driver has prepared to run as one. Thread-safe.
class BatchTy {
public:
  /// Appends the commands to a stream. A batch may call this again later.
  using Source = std::function<Error(StreamTy &)>;

  virtual ~BatchTy() = default;
  /// May wait for an earlier replay to finish.
  virtual Error replay(StreamTy &Stream) = 0;
};

} // namespace offload

#endif
