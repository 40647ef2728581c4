//===- Timing.h - When commands ran -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TIMING_H
#define OFFLOAD_TIMING_H

#include "OffloadError.h"

#include <array>
#include <atomic>
#include <chrono>
#include <memory>

namespace offload {

class GenericQueueTy;
class StreamTy;

/// Nanoseconds of CLOCK_MONOTONIC.
inline uint64_t getHostTime() {
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
}

/// A device's clock, in nanoseconds. This one is the host's. Thread-safe.
class ClockTy {
public:
  struct Moment {
    uint64_t Device, Host;
  };

  virtual ~ClockTy() = default;
  /// Does the slow part of getting ready to time commands.
  virtual Error prepare() { return Error::success(); }
  virtual Expected<Moment> read() {
    uint64_t Now = getHostTime();
    return Moment{Now, Now};
  }
  /// The device's time less the host's, lately. Clocks drift.
  virtual Expected<int64_t> getLead() { return 0; }
};

/// On the device's clock.
struct Interval {
  uint64_t Start, End;
  /// Subtract this for the host's clock.
  int64_t Lead;
};

/// Sets the times of one stream's commands. Thread-safe.
class TimeSourceTy {
public:
  virtual ~TimeSourceTy() = default;
  /// Does so for those that have finished. Never waits for the device.
  virtual void collect() = 0;
};

/// The times of one command of a queue. Thread-safe, and may outlive all else.
class CommandTimes {
public:
  /// Nothing while the command is unfinished. Fails if the command did.
  Expected<std::optional<Interval>> read() const;
  /// Whether read() would answer without asking the driver.
  bool isKnown() const { return IsSet.load(std::memory_order_acquire); }
  /// On the host's clock.
  uint64_t getSubmitted() const { return Submitted; }

  /// Call one of these, once.
  void set(Expected<Interval> Result);
  void setNotRun();

private:
  friend class CommandTimesPool;

  const std::weak_ptr<TimeSourceTy> *Source = nullptr;
  uint64_t Submitted = 0;
  Interval Known{};
  std::unique_ptr<Failure> Failed;
  std::atomic<bool> IsSet = false;
};

/// Makes a queue's times in blocks. Mostly another thread lets go of them, and
/// malloc is slow for memory that goes back that way. Not thread-safe.
class CommandTimesPool {
public:
  /// For a command that is submitted now.
  std::shared_ptr<CommandTimes> acquire(StreamTy &Stream);

private:
  struct Block {
    std::weak_ptr<TimeSourceTy> Source;
    std::array<CommandTimes, 16> Times;
  };
  std::shared_ptr<Block> Current;
  size_t Taken = 0;
};

/// What an event of a timed queue spans.
struct TimedRange {
  std::shared_ptr<CommandTimes> First, Last;
};

/// What a command does, for an observer. It owns nothing.
struct CommandInfo {
  enum KindTy { Launch, Copy, Fill, Replay, Host, Wait, Other } Kind;
  /// A kernel's name; or a few words, which Host and Other need.
  StringRef Name;
  /// A copy's end is null if it is an image.
  const void *To = nullptr, *From = nullptr;
  size_t Size = 0;
};

/// Sees every command that any queue takes and does not record, the runtime's
/// own included. It is called on the submitting thread, under the queue's lock.
/// \p Times is null if the device has no timer.
using CommandObserver = void(GenericQueueTy &Queue, const CommandInfo &What,
                             const std::shared_ptr<CommandTimes> &Times);
/// Set it before the first queue is made.
inline CommandObserver *ObserveCommand = nullptr;

} // namespace offload

#endif
