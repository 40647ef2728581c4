//===- L0Clock.h - A device's timer -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A device has a global counter, and one that stamps commands. They tick at one
// rate, but need not agree, and may have as few as 32 bits: minutes. So we
// measure their distance once, and read each stamp before it is a turn old.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0CLOCK_H
#define OFFLOAD_L0CLOCK_H

#include "L0Event.h"

#include <condition_variable>
#include <thread>

namespace offload {

class L0Device;
class L0Timeline;

/// Asks the driver nothing, and starts no thread, until it is used.
class L0Clock final : public ClockTy {
public:
  explicit L0Clock(L0Device &Device);
  ~L0Clock() override;

  bool isAvailable() const;
  Error prepare() override;
  Expected<Moment> read() override;
  Expected<int64_t> getLead() override;

  /// Events that take stamps.
  L0EventPool &getEvents() { return Events; }
  Expected<std::shared_ptr<L0Timeline>> createTimeline();
  /// One moment, by which many stamps are read.
  struct Present {
    uint64_t Ticks;
    int64_t Lead;
  };
  Expected<Present> getPresent();
  /// The times of \p Stamp, which ended within half a turn of \p Now, and
  /// started neither before \p Floor nor before the host's time \p Appended.
  Interval convert(ze_kernel_timestamp_data_t Stamp, Present Now,
                   uint64_t Floor, uint64_t Appended) const;

private:
  uint64_t toTime(uint64_t Count) const {
    return __uint128_t(Count) * TickLength >> 32;
  }
  uint64_t toTicks(uint64_t Time) const {
    return (__uint128_t(Time) << 32) / TickLength;
  }

  // These need the mutex.

  Error refresh();
  Error calibrate();
  void watch();

  L0Device &Device;
  L0Context &Context;
  L0EventPool Events;

  /// In nanoseconds, times 2^32. A double would lose the low bits of a time.
  const uint64_t TickLength;
  const uint32_t GlobalBits, StampBits;
  mutable std::once_flag Probed;
  mutable bool Available = false;

  std::mutex Mutex;
  /// The global counter, with all its bits, when it was last read.
  uint64_t Ticks = 0;
  Moment Anchor{};
  /// Added to a stamp, it gives the low bits of the global counter.
  std::optional<uint64_t> Distance;

  std::vector<std::weak_ptr<L0Timeline>> Timelines;
  std::thread Watcher;
  std::condition_variable Woken;
  bool Stopping = false;
};

/// The stamps of one list, which complete in order. Thread-safe.
class L0Timeline : public std::enable_shared_from_this<L0Timeline> {
public:
  explicit L0Timeline(L0Clock &Clock) : Clock(Clock) {}

  /// \p Event is from the clock's pool. It went into the list after the host's
  /// time \p Appended.
  std::shared_ptr<StampTy> add(std::shared_ptr<L0Event> Event,
                               uint64_t Appended);
  /// Reads the stamps that are ready, and lets go of their events.
  void collect();
  /// For an idle list. No stamp uses the clock or the driver afterwards.
  void close();

private:
  class Stamp;
  struct Unread {
    std::shared_ptr<Stamp> Result;
    std::shared_ptr<L0Event> Event;
    uint64_t Appended;
  };

  /// Needs ReadMutex.
  void readReady();

  L0Clock &Clock;
  /// For the list's thread, which must not wait while another one reads.
  SpinLock PendingLock;
  std::vector<Unread> Pending;
  std::mutex ReadMutex;
  /// The older ones, and the vector that Pending takes turns with.
  Fifo<Unread> Taken;
  std::vector<Unread> Spare;
  uint64_t LastEnd = 0;
};

} // namespace offload

#endif
