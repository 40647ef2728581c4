//===- SubQueue.h - The in-order queues behind a UR queue -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// liboffload's queues run their commands in order. An in-order UR queue is one
// of them, and an out-of-order UR queue spreads its commands over several. We
// call each a sub-queue.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_ADAPTERS_UR_SUBQUEUE_H
#define OFFLOAD_ADAPTERS_UR_SUBQUEUE_H

#include "NativeWaits.h"
#include "Object.h"

#include "llvm/ADT/SetVector.h"

#include <deque>
#include <map>

namespace adapter {

/// One queue of liboffload, whose commands are numbered from 1. The mutex of
/// its Queue guards the members that change, except for the atomic ones.
struct SubQueue {
  /// Notes that the commands up to \p Number have succeeded.
  void markSucceeded(uint64_t Number);
  bool isIdle() const { return !IsShared && LastSucceeded >= LastSubmitted; }
  bool isBlocked() const { return LastSucceeded < LastBlocked; }
  NativeWaits getBlockers() const {
    return isBlocked() ? Blockers : NativeWaits();
  }

  OwnedQueue Offload;
  uint64_t LastSubmitted = 0;
  /// The last command that is known to have succeeded. It lags behind the
  /// device, as only waits and queries advance it.
  std::atomic<uint64_t> LastSucceeded = 0;
  /// The last command that waits for native events, and those events.
  uint64_t LastBlocked = 0;
  NativeWaits Blockers;
  /// How many of the Queue's barriers this has waited for.
  uint64_t BarriersSeen = 0;
  /// The last command's event, while that has no event of liboffload yet.
  Event *Unrecorded = nullptr;
  /// Whether the program may append to the native command list directly.
  std::atomic<bool> IsShared = false;
};

/// Owns the sub-queues of one Queue, and chooses among them in amortised
/// constant time, however many are blocked. Not thread-safe.
///
/// A few sub-queues are "open" and take any command. One that gets a blocked
/// command is set aside, and another opens in its place. Once it has finished,
/// it becomes a spare. The first sub-queue always stays open.
class SubQueueSet {
public:
  SubQueueSet(ol_device_handle_t Device, bool IsTimed)
      : Device(Device), IsTimed(IsTimed) {}

  /// Adds an open sub-queue, on \p Offload or else on a new queue.
  Expected<SubQueue &> add(OwnedQueue Offload = nullptr);
  /// Chooses a sub-queue for a command that waits for \p Blockers. The first is
  /// never chosen for a blocked command, since native commands need it.
  Expected<SubQueue &> choose(const NativeWaits &Blockers);
  /// Counts a new command of \p Target that waits for \p Blockers.
  void noteCommand(SubQueue &Target, NativeWaits Blockers);

  /// Returns the sub-queues that are not known to be idle.
  ArrayRef<SubQueue *> getBusy();
  /// Returns the sub-queues that a command must wait for in order to come after
  /// all earlier commands.
  ArrayRef<SubQueue *> getUnjoined() const { return Unjoined.getArrayRef(); }
  /// Notes that the last command of \p Target comes after all earlier commands.
  void noteJoined(SubQueue &Target);

private:
  /// Enough to overlap copies in both directions with kernels.
  static constexpr size_t MaxOpen = 4;

  /// Makes spares of the sub-queues that were set aside and have finished.
  Error reclaim();
  void removeFromIndex(SubQueue &Sub);

  const ol_device_handle_t Device;
  const bool IsTimed;
  std::deque<SubQueue> All;
  /// Each sub-queue is in one of these three.
  SmallVector<SubQueue *, MaxOpen> Open;
  std::vector<SubQueue *> SetAside, Spare;
  /// Finds a sub-queue of SetAside by its Blockers.
  std::map<NativeWaits, SubQueue *> ByBlockers;
  /// The size of SetAside at which reclaim() is next worth its queries.
  size_t NextReclaim = 1;
  size_t NextInTurn = 0;
  /// The first sub-queue is always in both, since it may be shared.
  llvm::SmallSetVector<SubQueue *, MaxOpen> MaybeBusy, Unjoined;
};

} // namespace adapter

#endif
