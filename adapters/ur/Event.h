//===- Event.h - The end of a command ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_EVENT_H
#define OFFLOAD_ADAPTERS_UR_EVENT_H

#include "Queue.h"

namespace adapter {

/// A command of a lane, or a native event. Thread-safe.
class Event : public Counted<Event> {
public:
  /// For the last command of \p Where.
  Event(Queue &Source, Lane &Where, ur_command_t Kind, bool IsTimed)
      : Source(&Source), OnLane(&Where), Number(Where.Last), Kind(Kind),
        IsTimed(IsTimed), HeldBy(Where.getHold()) {}
  Event(Context &Owner, OwnedEvent Imported)
      : HeldBy(Hold::create()), Offload(Imported.release()), Importer(&Owner) {}
  ~Event();

  Context &getContext() const { return Source ? *Source->Owner : *Importer; }
  /// Whether it is known to have succeeded. This asks no driver.
  bool isPast() const { return OnLane && OnLane->Past >= Number; }
  /// Makes sure that there is an event of liboffload.
  Error record() { return Offload ? Error::success() : Source->record(*this); }
  Error wait();
  Expected<bool> isComplete();

  /// Null for a native event.
  const Ref<Queue> Source;
  Lane *const OnLane = nullptr;
  const uint64_t Number = 0;
  const ur_command_t Kind = UR_COMMAND_EVENTS_WAIT;
  const bool IsTimed = false;
  const Hold HeldBy;
  /// Owned. The queue sets it once, at the latest before the lane's next
  /// command.
  std::atomic<ol_event_handle_t> Offload = nullptr;

private:
  const Ref<Context> Importer;
};

} // namespace adapter

#endif
