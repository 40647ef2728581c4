//===- Deadline.h - Waits with a time limit ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_DEADLINE_H
#define ZEP_CORE_DEADLINE_H

#include "Backend.h"
#include "support/Mutex.h"

namespace zep {

/// The moment at which a Level Zero timeout ends.
class Deadline {
public:
  explicit Deadline(uint64_t Nanoseconds = UINT64_MAX) {
    // A query reads no clock. A timeout of over a century could overflow the
    // clock's type, and counts as no limit.
    if (Nanoseconds == 0)
      End = Past;
    else if (Nanoseconds < uint64_t(1) << 62)
      End = Clock::now() + std::chrono::nanoseconds(Nanoseconds);
  }

  bool isNever() const { return !End; }
  /// Whether the timeout is zero, so that the caller only asks for the state.
  bool isQuery() const { return End == Past; }

  /// Waits until \p Stream is idle. Returns false if the time runs out first.
  Expected<bool> await(backend::Stream &Stream) const {
    if (isNever())
      return trueUnless(Stream.synchronize());
    return isQuery() ? Stream.isIdle() : Stream.synchronizeUntil(*End);
  }

  /// Waits until \p Marker is reached. Returns false if the time runs out
  /// first.
  Expected<bool> await(backend::Marker &Marker) const {
    if (isNever())
      return trueUnless(Marker.wait());
    return isQuery() ? Marker.isReached() : Marker.waitUntil(*End);
  }

private:
  friend class Notifier;
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point Past{};

  static Expected<bool> trueUnless(Error Err) {
    if (Err)
      return Err;
    return true;
  }

  std::optional<Clock::time_point> End;
};

/// A condition variable whose waits end at a Deadline, or when interruptSleeps
/// is called. It costs nothing until a thread sleeps on it. All calls need the
/// mutex that protects the condition.
class Notifier {
public:
  /// Drops \p Mutex and sleeps until the next notifyAll. Returns false if the
  /// time ran out or the sleep was interrupted.
  bool sleep(offload::BlockingMutex &Mutex, Deadline Limit) REQUIRES(Mutex);

  void notifyAll() {
    if (!Sleepers)
      return;
    ++Notifications;
    Changed->notify_all();
  }

private:
  uint32_t Sleepers = 0, Notifications = 0;
  /// Made by the first sleeper, because making one allocates memory.
  std::optional<std::condition_variable_any> Changed;
};

/// Ends every present and future Notifier::sleep. Once the device is lost, the
/// signals that those threads wait for may never come.
void interruptSleeps();

} // namespace zep

#endif
