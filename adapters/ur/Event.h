//===- Event.h - The end of a command ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_EVENT_H
#define OFFLOAD_ADAPTERS_UR_EVENT_H

#include "Queue.h"

namespace adapter {

/// The completion of a command, or an imported native event. Thread-safe.
class Event : public Counted<Event> {
public:
  /// Makes the event of the last command of \p Sub.
  Event(Queue &Source, SubQueue &Sub, ur_command_t Kind, bool IsTimed)
      : Source(&Source), Sub(&Sub), Number(Sub.LastSubmitted), Kind(Kind),
        IsTimed(IsTimed), Blockers(Sub.getBlockers()) {}
  Event(Context &Owner, OwnedEvent Imported)
      : Blockers(NativeWaits::forNewEvent()), Offload(Imported.release()),
        Importer(&Owner) {}
  ~Event();

  Context &getContext() const { return Source ? *Source->Owner : *Importer; }
  /// Whether the command is known to have succeeded. This asks no driver.
  bool hasSucceeded() const { return Sub && Sub->LastSucceeded >= Number; }
  /// Makes sure that Offload is set.
  Error record() { return Offload ? Error::success() : Source->record(*this); }
  Error wait();
  Expected<bool> isComplete();

  /// The command's queue and sub-queue, which are null for a native event, and
  /// its number there.
  const Ref<Queue> Source;
  SubQueue *const Sub = nullptr;
  const uint64_t Number = 0;
  const ur_command_t Kind = UR_COMMAND_EVENTS_WAIT;
  const bool IsTimed = false;
  const NativeWaits Blockers;
  /// The event of liboffload, which this object owns. The queue sets it once,
  /// at the latest before the sub-queue's next command.
  std::atomic<ol_event_handle_t> Offload = nullptr;

private:
  const Ref<Context> Importer;
};

} // namespace adapter

#endif
