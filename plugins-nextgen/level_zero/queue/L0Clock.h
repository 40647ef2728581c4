//===- L0Clock.h - A device's timer -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A device has a global counter, and another counter that stamps commands. They
// tick at the same rate but need not agree. Either may have as few as 32 bits,
// and then wraps around within minutes; that time is its period. So the clock
// measures the distance between the counters once, and has each timestamp read
// before it is a period old.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0CLOCK_H
#define OFFLOAD_L0CLOCK_H

#include "L0Event.h"
#include "WeakList.h"

#include <thread>

namespace offload {

struct L0QueueContext;

/// It calls no driver and starts no thread until it is used. Thread-safe.
class L0Clock final : public ClockTy {
public:
  explicit L0Clock(L0QueueContext &Queues);
  ~L0Clock() override;

  bool isAvailable() const;
  Error prepare() override;
  Expected<Moment> read() override;
  Expected<int64_t> getLead() override;

  /// Returns the pool of events that take timestamps.
  L0EventPool &getEvents() { return Events; }
  /// Calls prepare(). From now on, a thread has \p Reader collect its
  /// timestamps often enough that no counter wraps unseen.
  Error watch(std::weak_ptr<TimeSourceTy> Reader);
  /// Whether the stamp counter wraps so soon that a command may outlast a
  /// period.
  bool wraps() const;
  /// Returns the stamp counter's period in nanoseconds. Needs wraps().
  uint64_t getPeriod() const {
    assert(wraps() && "the period may not fit 64 bits");
    return toTime(uint64_t(1) << StampBits);
  }

  /// A recent reading of the global counter, by which timestamps are extended.
  struct Present {
    uint64_t Ticks;
    /// As in ClockTy::getLead().
    int64_t Lead;
    /// Adding this to a timestamp gives the low bits of the global counter.
    uint64_t Distance;
  };
  Expected<Present> getPresent();
  /// Returns the times of a command. It ended within half a period of \p Now,
  /// and started neither before the device time \p Floor nor before the host
  /// time \p Appended.
  Interval convert(ze_kernel_timestamp_data_t Stamp, Present Now,
                   uint64_t Floor, uint64_t Appended) const;

private:
  uint64_t toTime(uint64_t Count) const {
    return __uint128_t(Count) * TickLength >> 32;
  }
  uint64_t toTicks(uint64_t Time) const {
    return (__uint128_t(Time) << 32) / TickLength;
  }

  /// Reads the global counter into Ticks and Anchor.
  Error refresh() REQUIRES(Mutex);
  /// Measures Distance.
  Error calibrate() REQUIRES(Mutex);
  void collectRegularly() EXCLUDES(Mutex);

  L0QueueContext &Queues;
  L0DeviceCore &Device;
  L0Context &Context;
  L0EventPool Events;

  /// Nanoseconds per tick, times 2^32. A double would lose a time's low bits.
  const uint64_t TickLength;
  const uint32_t GlobalBits, StampBits;
  mutable std::once_flag Probed, Warned;
  mutable bool Available = false;

  BlockingMutex Mutex;
  /// The last reading of the global counter, extended to 64 bits.
  uint64_t Ticks GUARDED_BY(Mutex) = 0;
  /// The times of that reading.
  Moment Anchor GUARDED_BY(Mutex){};
  /// See Present. It is empty before the calibration.
  std::optional<uint64_t> Distance GUARDED_BY(Mutex);

  WeakList<TimeSourceTy> Readers GUARDED_BY(Mutex);
  bool Stopping GUARDED_BY(Mutex) = false;
  ConditionVariable Woken;
  std::thread Watcher;
};

} // namespace offload

#endif
