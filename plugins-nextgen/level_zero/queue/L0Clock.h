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
  /// Prepares, and from now on has \p Stamps collect before they are too old.
  Error watch(std::weak_ptr<TimeSourceTy> Stamps);
  /// Whether a counter turns often enough for a command to outlast a turn.
  bool wraps() const;
  /// In nanoseconds, if it wraps.
  uint64_t getTurn() const { return toTime(uint64_t(1) << StampBits); }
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
  void collectRegularly();

  L0Device &Device;
  L0Context &Context;
  L0EventPool Events;

  /// In nanoseconds, times 2^32. A double would lose the low bits of a time.
  const uint64_t TickLength;
  const uint32_t GlobalBits, StampBits;
  mutable std::once_flag Probed, Warned;
  mutable bool Available = false;

  std::mutex Mutex;
  /// The global counter, with all its bits, when it was last read.
  uint64_t Ticks = 0;
  Moment Anchor{};
  /// Added to a stamp, it gives the low bits of the global counter.
  std::optional<uint64_t> Distance;

  std::vector<std::weak_ptr<TimeSourceTy>> Timelines;
  std::thread Watcher;
  std::condition_variable Woken;
  bool Stopping = false;
};

} // namespace offload

#endif
