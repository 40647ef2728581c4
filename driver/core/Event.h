//===- Event.h - Events and their pools -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_EVENT_H
#define ZEP_CORE_EVENT_H

#include "Context.h"
#include "StickyError.h"

#include <forward_list>

namespace zep {

/// The properties that the events of a pool share. It owns no memory for them.
/// Immutable.
class EventPool : public Object {
public:
  EventPool(Context &Owner, const ze_event_pool_desc_t &Desc, bool CounterBased)
      : Object(ObjectKind::EventPool, &Owner), Owner(Owner), Size(Desc.count),
        Timed(Desc.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
        HostVisible(Desc.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE),
        CounterBased(CounterBased) {}

  Context &Owner;
  const uint32_t Size;
  const bool Timed, HostVisible, CounterBased;
};

/// An event is clear, signalled or recorded. A recorded event counts as
/// signalled once a stream reaches the event's marker. An engine changes the
/// state when it submits a command, not when the command runs. Commands are
/// submitted in an order that agrees with their dependencies, so a client
/// without races cannot tell the difference. Thread-safe.
///
/// A counter-based event needs no reset. Each of its signals goes to a new
/// ordinary event, and a wait means the latest of those at the time when the
/// wait is submitted. So engines never see a counter-based event.
class Event : public Object {
public:
  /// Makes the event in slot Desc.index of \p Pool.
  static Expected<Ref<Event>> create(EventPool &Pool,
                                     const ze_event_desc_t &Desc);
  /// Makes an event for the driver's own use, such as the one behind a fence.
  explicit Event(Context &Owner, bool Timed = false)
      : Object(ObjectKind::Event), Owner(Owner), Timed(Timed) {}

  ze_event_handle_t handle() {
    return reinterpret_cast<ze_event_handle_t>(static_cast<Object *>(this));
  }

  Error hostSignal();
  Error hostReset();
  /// Returns false if the time runs out before the event is signalled.
  Expected<bool> hostWait(Deadline Limit);

  /// Makes \p Stream wait for this event, and returns true. If the event is
  /// clear, returns false instead, and has \p Waiter resumed once that changes.
  Expected<bool> makeStreamWait(backend::Stream &Stream, Engine &Waiter);

  /// Calls \p Submit, which gives \p Stream the command that signals this
  /// event, and records the event after that command. The caller must resume
  /// the engines that are appended to \p Woken.
  Error record(Device &Dev, backend::Stream &Stream,
               llvm::function_ref<Error()> Submit, Waiters &Woken);

  /// Signals the event at once. Every wait for it reports \p Outcome.
  void signal(const StickyError &Outcome, Waiters &Woken);
  void clear();

  /// Waits for a recorded event, and returns the times of its command. An event
  /// in any other state has times of zero.
  Expected<ze_kernel_timestamp_result_t> times();
  /// Returns whether the event is signalled and, if so, puts its times in
  /// \p Out.
  Expected<bool> pollTimes(ze_kernel_timestamp_result_t &Out);

  /// Returns the ordinary event that this counter-based one now stands for.
  Ref<Event> latest();
  /// Makes a clear, ordinary event for the next signal of this counter-based
  /// one.
  Ref<Event> makeNext();
  /// Makes this counter-based event stand for \p Next, a result of makeNext.
  void setLatest(Ref<Event> Next);

  Context &Owner;
  const bool Timed, CounterBased = false, HostVisible = true;
  /// Whether the client gave the event a scope that includes the host.
  const bool HostScope = true;
  const uint32_t Slot = 0; ///< The event's index in its pool.

private:
  enum class State { Clear, Recorded, Signalled };

  /// A marker works with only one device, so an event has one marker for each
  /// device that has signalled it.
  struct DeviceMarker {
    Device *Dev = nullptr;
    std::unique_ptr<backend::Marker> Point;
  };

  /// Owns at most one ordinary event that a counter-based event has used, and
  /// that nothing refers to any more. Reusing it saves making an event and a
  /// marker for each signal.
  struct SpareSlot {
    ~SpareSlot() { delete Idle.load(); }
    std::atomic<Event *> Idle = nullptr;
  };

  Event(EventPool &Pool, const ze_event_desc_t &Desc)
      : Object(ObjectKind::Event, &Pool), Owner(Pool.Owner), Timed(Pool.Timed),
        CounterBased(Pool.CounterBased), HostVisible(Pool.HostVisible),
        HostScope((Desc.signal | Desc.wait) & ZE_EVENT_SCOPE_FLAG_HOST),
        Slot(Desc.index) {}

  Expected<DeviceMarker &> findMarker(Device &Dev);
  static Expected<bool> readTimes(DeviceMarker &From,
                                  ze_kernel_timestamp_result_t &Out);
  void wake(State New, Waiters &Woken) REQUIRES(Mutex);
  void close() override;
  void dispose() override;

  offload::BlockingMutex Mutex;
  Notifier Changed GUARDED_BY(Mutex);
  State Now GUARDED_BY(Mutex) = State::Clear;
  StickyError Failed GUARDED_BY(Mutex);
  /// A marker lives as long as the event, because threads wait for it without
  /// the mutex.
  std::forward_list<DeviceMarker> Markers GUARDED_BY(Mutex);
  /// The marker that was recorded last. It is written under Mutex.
  std::atomic<DeviceMarker *> Current = nullptr;
  const backend::Stream *RecordedOn GUARDED_BY(Mutex) = nullptr;
  Waiters Held GUARDED_BY(Mutex);

  Ref<Event> Latest GUARDED_BY(Mutex);
  /// Null unless this event is counter-based or stands behind such an event.
  std::shared_ptr<SpareSlot> Spare;
};

} // namespace zep

#endif
