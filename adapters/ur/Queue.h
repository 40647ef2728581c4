//===- Queue.h - Queues in and out of order ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_QUEUE_H
#define OFFLOAD_ADAPTERS_UR_QUEUE_H

#include "Context.h"
#include "Entry.h"
#include "Hold.h"

#include <deque>

namespace adapter {

class Storage;

/// One in-order queue of liboffload. It numbers its commands from 1. The mutex
/// of its Queue guards what is not atomic.
struct Lane {
  void advance(uint64_t Number);
  bool isIdle() const { return !IsShared && Past >= Last; }
  bool isHeld() const { return Past < HeldUntil; }
  Hold getHold() const { return isHeld() ? HeldBy : Hold(); }

  OwnedQueue Offload;
  uint64_t Last = 0;
  /// The last command that is known to have succeeded.
  std::atomic<uint64_t> Past = 0;
  /// The last command that waits for a native event.
  uint64_t HeldUntil = 0;
  Hold HeldBy;
  uint64_t BarriersSeen = 0;
  /// The last command's event, while liboffload has none for it.
  Event *Tail = nullptr;
  /// Whether the client may append to the native list.
  std::atomic<bool> IsShared = false;
};

/// An in-order queue has one lane. An out-of-order queue adds lanes, and keeps
/// a chain of dependent commands on one. Thread-safe.
class Queue : public Counted<Queue> {
public:
  /// \p Native is an immediate ze_command_list_handle_t, or null.
  static Expected<Ref<Queue>>
  create(Context &Owner, const Device &On, ur_queue_flags_t Flags,
         void *Native = nullptr,
         olx_ownership_t Ownership = OLX_OWNERSHIP_BORROW);

  using Body = llvm::function_ref<Error(ol_queue_handle_t)>;
  /// Lets \p Run give one command to a lane that has waited as \p When says.
  Error submit(ur_command_t Kind, const Order &When, Body Run = nullptr,
               bool Blocking = false);

  /// For a Body: whether its lane waits for a native event.
  bool isHeld(ol_queue_handle_t Offload) const;
  /// For a Body: says that its command writes the range.
  void noteWrite(Storage &Target, size_t Offset, size_t Count) {
    Written.push_back({&Target, Offset, Count});
  }

  /// With \p UnlessHeld, leaves out the lanes that wait for a native event.
  Error finish(bool UnlessHeld = false);
  Expected<bool> isEmpty();
  /// The list of the first lane, to which native commands go too.
  Error getNative(ur_native_handle_t &Out);

  /// For events: gives \p Pending an event of liboffload, or tells that it is
  /// going away.
  Error record(Event &Pending);
  void forget(Event &Dying);

  const Ref<Context> Owner;
  const Member &On;
  const ur_queue_flags_t Flags;

private:
  Queue(Context &Owner, const Member &On, ur_queue_flags_t Flags)
      : Owner(&Owner), On(On), Flags(Flags) {}

  bool isTimed() const { return Flags & UR_QUEUE_FLAG_PROFILING_ENABLE; }
  Expected<Lane &> addLane(OwnedQueue Offload = nullptr);
  Expected<Lane &> chooseLane(ur_command_t Kind, ArrayRef<Event *> Waits,
                              const Hold &By);
  /// What a command will wait for. \p ForAll makes that all earlier commands.
  Expected<Hold> findHold(ArrayRef<Event *> Waits, bool ForAll);
  Error seal(Lane &Which);
  Error enqueueWaits(Lane &Target, ArrayRef<Event *> Waits, bool ForAll);
  SmallVector<std::pair<Lane *, uint64_t>, 4>
  getBusyLanes(bool UnlessHeld = false);

  std::mutex Mutex;
  std::deque<Lane> Lanes;
  Lane *First = nullptr;
  bool HasOneLane = true;
  size_t NextLane = 0;
  /// The latest barrier, which each lane waits for before its next command.
  OwnedEvent Barrier;
  uint64_t NumBarriers = 0;
  Hold BarrierHold;
  /// What the command that is being submitted writes.
  SmallVector<std::tuple<Storage *, size_t, size_t>, 4> Written;
};

} // namespace adapter

#endif
