//===- Stream.h - A device's side of a queue --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_STREAM_H
#define OFFLOAD_STREAM_H

#include "GenericProgram.h"

namespace offload {

/// A point in a stream that the host can wait for. Thread-safe.
class SignalTy {
public:
  virtual ~SignalTy() = default;
  /// Whether the point was passed. With \p Block, waits until it is.
  virtual Expected<bool> poll(bool Block) = 0;
};

/// Runs commands in order. Its queue makes one call at a time, except for
/// poll(). Nothing appended here ever waits for the host, so waiting for a
/// stream cannot deadlock. Destruction waits for what is left.
class StreamTy {
public:
  struct TraitsTy {
    /// Each call does its work before it returns, on the calling thread.
    bool RunsOnHost = false;
    /// poll() is available, which saves a signal.
    bool CanPoll = false;
    /// The user asked that each command be waited for.
    bool Synchronous = false;
  };

  virtual ~StreamTy() = default;
  const TraitsTy &getTraits() const { return Traits; }

  virtual Error launch(GenericKernelTy &Kernel, StringRef Arguments,
                       const LaunchShape &Shape) = 0;
  virtual Error copy(void *To, const void *From, size_t Size) = 0;
  /// The pattern's size is a power of two within the device's limit, and
  /// divides both \p To and \p Size.
  virtual Error fill(void *To, StringRef Pattern, size_t Size) = 0;

  // A stream that runs on the host needs none of the rest.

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

protected:
  TraitsTy Traits;

private:
  static Error lacks(StringRef What) {
    return makeError(OL_ERRC_UNSUPPORTED, "the device's stream has no " + What);
  }
};

} // namespace offload

#endif
