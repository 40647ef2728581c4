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

class StreamTy;

/// Returns nanoseconds of CLOCK_MONOTONIC.
inline uint64_t getHostTime() {
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
}

/// A device's clock, in nanoseconds. The base class reads the host's clock.
/// Thread-safe.
class ClockTy {
public:
  struct Moment {
    uint64_t Device, Host;
  };

  virtual ~ClockTy() = default;
  /// Does the slow part of getting ready to time commands, such as calibration.
  virtual Error prepare() { return Error::success(); }
  virtual Expected<Moment> read() {
    uint64_t Now = getHostTime();
    return Moment{Now, Now};
  }
  /// Returns the device's time minus the host's. The value is a recent one,
  /// because the two clocks drift apart.
  virtual Expected<int64_t> getLead() { return 0; }
};

/// When a command started and ended, on the device's clock.
struct Interval {
  uint64_t Start, End;
  /// Subtracting this gives times on the host's clock.
  int64_t Lead;
};

/// Sets the times of one stream's commands. Thread-safe.
class TimeSourceTy {
public:
  virtual ~TimeSourceTy() = default;
  /// Sets the times of the finished commands. It never waits for the device.
  virtual void collect() = 0;
};

/// The times of one command of a queue. It may outlive the queue and the
/// device. Thread-safe.
class CommandTimes {
public:
  /// Returns nothing while the command is unfinished, and fails if it failed.
  Expected<std::optional<Interval>> read() const;
  /// Whether read() would answer without asking the driver.
  bool isKnown() const { return IsSet.load(std::memory_order_acquire); }
  /// Returns when the command was submitted, on the host's clock.
  uint64_t getSubmitted() const { return Submitted; }

  /// Exactly one of these two is called, once.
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

/// Allocates CommandTimes in blocks. They are mostly freed by another thread,
/// which is slow with malloc. Not thread-safe.
class CommandTimesPool {
public:
  /// Returns the times for a command that is submitted to \p Stream now.
  std::shared_ptr<CommandTimes> acquire(StreamTy &Stream);

private:
  struct Block {
    std::weak_ptr<TimeSourceTy> Source;
    std::array<CommandTimes, 16> Times;
  };
  std::shared_ptr<Block> Current;
  size_t Taken = 0;
};

/// The first and the last of the commands whose times an event reports.
struct TimedRange {
  std::shared_ptr<CommandTimes> First, Last;
};

} // namespace offload

#endif
