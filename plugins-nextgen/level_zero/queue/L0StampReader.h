//===- L0StampReader.h - The timestamps of one list -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The thread that appends also reads the timestamps, a few dozen at a time, so
// that the events stay few and in its cache. Other threads read only what it
// has left. Where the driver is slow to read timestamps, it leaves nearly all.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0STAMPREADER_H
#define OFFLOAD_L0STAMPREADER_H

#include "L0Clock.h"
#include "support/SpinLock.h"

namespace offload {

/// Reads the timestamps of one list's commands, which complete in order, and
/// sets the commands' times. Any thread may call collect(). The other functions
/// are for the thread that appends to the list.
class L0StampReader final : public TimeSourceTy,
                            public std::enable_shared_from_this<L0StampReader> {
public:
  explicit L0StampReader(L0Clock &Clock) : Clock(Clock) {}

  /// Call this before each command.
  Error prepare();
  /// Adds one of the appends that make up the current command. \p Event is from
  /// the clock's pool. If the clock wraps, \p Appended is a host time just
  /// before the append.
  void addPart(std::shared_ptr<L0Event> Event, uint64_t Appended);
  bool hasParts() const { return !Parts.empty(); }
  /// Ends the current command. If \p Times is null, the command's events are
  /// merely kept until they are signalled.
  void finish(std::shared_ptr<CommandTimes> Times);

  void collect() override;
  /// Sets all remaining times of an idle list. Afterwards the reader uses
  /// neither the clock nor the driver.
  void close();

private:
  struct Part {
    std::shared_ptr<L0Event> Event;
    uint64_t Appended;
    bool IsLast = false;
    /// Only the last part of a command has the times.
    std::shared_ptr<CommandTimes> Times;
  };

  void readReady() REQUIRES(ReadMutex);
  void take(Part &Done, Expected<Interval> Span) REQUIRES(ReadMutex);

  L0Clock &Clock;
  bool IsWatched = false;
  /// The parts of the current command.
  std::vector<Part> Parts;
  std::atomic<bool> ReadsAreSlow = false;

  BlockingMutex ReadMutex ACQUIRED_BEFORE(PendingLock);
  /// New parts wait under a lock of their own, so that the appending thread is
  /// not held up while another thread reads.
  SpinLock PendingLock;
  std::vector<Part> Pending GUARDED_BY(PendingLock);

  /// The unread parts that have left Pending, oldest first.
  Fifo<Part> Taken GUARDED_BY(ReadMutex);
  /// An empty vector that is swapped with Pending, to reuse its memory.
  std::vector<Part> Spare GUARDED_BY(ReadMutex);
  /// The start and the failure of the oldest command, as far as it was read.
  std::optional<uint64_t> Start GUARDED_BY(ReadMutex);
  std::optional<Failure> Failed GUARDED_BY(ReadMutex);
  /// The device time at which the last part that was read ended.
  uint64_t LastEnd GUARDED_BY(ReadMutex) = 0;
  /// The host time of the last reading. No unread timestamp is older.
  uint64_t LastLook GUARDED_BY(ReadMutex) = 0;
};

} // namespace offload

#endif
