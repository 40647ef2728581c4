//===- L0Timeline.h - The stamps of one list --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The thread that appends also reads the stamps, a few dozen at a time. Their
// events then stay few, and in its cache. Others read only what it has left,
// which is nearly all where the driver is slow to read them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0TIMELINE_H
#define OFFLOAD_L0TIMELINE_H

#include "L0Clock.h"

namespace offload {

/// The stamps complete in order. Only collect() is for other threads than the
/// list's.
class L0Timeline final : public TimeSourceTy,
                         public std::enable_shared_from_this<L0Timeline> {
public:
  explicit L0Timeline(L0Clock &Clock) : Clock(Clock) {}

  /// Call this before each command.
  Error prepare();
  /// A command may run in several parts. \p Event is from the clock's pool, and
  /// went into the list after the host's time \p Appended, if the clock wraps.
  void addPart(std::shared_ptr<L0Event> Event, uint64_t Appended);
  bool hasParts() const { return !Parts.empty(); }
  /// Ends the command. Without \p Times, its events are only kept until done.
  void finish(std::shared_ptr<CommandTimes> Times);

  void collect() override;
  /// For an idle list. Nothing uses the clock or the driver afterwards.
  void close();

private:
  struct Part {
    std::shared_ptr<L0Event> Event;
    uint64_t Appended;
    bool IsLast = false;
    std::shared_ptr<CommandTimes> Times;
  };

  // These need ReadMutex.
  void readReady();
  void take(Part &Done, Expected<Interval> Span);

  L0Clock &Clock;
  bool IsWatched = false;
  std::vector<Part> Parts;
  std::atomic<bool> ReadsAreSlow = false;

  /// For the list's thread, which must not wait while another one reads.
  SpinLock PendingLock;
  std::vector<Part> Pending;

  std::mutex ReadMutex;
  /// The older ones, and the vector that Pending takes turns with.
  Fifo<Part> Taken;
  std::vector<Part> Spare;
  /// What the parts of the oldest command have shown so far.
  std::optional<uint64_t> Start;
  std::optional<Failure> Failed;
  uint64_t LastEnd = 0;
  /// The host's time before which no unread stamp was taken.
  uint64_t LastLook = 0;
};

} // namespace offload

#endif
