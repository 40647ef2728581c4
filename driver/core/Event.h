//===- Event.h - Events and their pools -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_EVENT_H
#define ZEP_CORE_EVENT_H

#include "Context.h"
#include "EventState.h"
#include "Wait.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

#include <forward_list>

namespace zep {

/// Engines that hold a command back until an event's signal is submitted.
using Waiters = llvm::SmallVector<std::shared_ptr<Engine>, 1>;

/// Thread-safe.
class EventPool : public Object {
public:
  EventPool(Context &Owner, const ze_event_pool_desc_t &Desc, bool CounterBased)
      : Object(ObjectKind::EventPool, &Owner), Owner(Owner), Size(Desc.count),
        Timed(Desc.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
        HostVisible(Desc.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE),
        CounterBased(CounterBased) {}

  Error takeSlot(uint32_t Index);
  void freeSlot(uint32_t Index);

  Context &Owner;
  const uint32_t Size;
  const bool Timed, HostVisible, CounterBased;

private:
  std::mutex Mutex;
  llvm::DenseSet<uint64_t> Taken; ///< Only strict mode tracks slots.
};

/// Clear, signalled, or recorded: as good as signalled once a marker is
/// reached. An engine changes the state when it submits a command, not when the
/// command runs. Commands are submitted in an order that agrees with their
/// dependencies, so a client without races cannot tell. Thread-safe.
class Event : public Object {
public:
  Event(EventPool &Pool, const ze_event_desc_t &Desc)
      : Object(ObjectKind::Event, &Pool), Owner(Pool.Owner), Timed(Pool.Timed),
        CounterBased(Pool.CounterBased), HostVisible(Pool.HostVisible),
        HostScope((Desc.signal | Desc.wait) & ZE_EVENT_SCOPE_FLAG_HOST),
        Pool(&Pool), Index(Desc.index) {}
  /// One that the driver uses itself, such as that behind a fence.
  explicit Event(Context &Owner, bool Timed = false)
      : Object(ObjectKind::Event), Owner(Owner), Timed(Timed) {}

  ze_event_handle_t handle() {
    return reinterpret_cast<ze_event_handle_t>(static_cast<Object *>(this));
  }

  // What the host does, in either mode.
  Error hostSignal();
  Error hostReset();
  Expected<bool> hostWait(Deadline Limit);

  /// Makes \p Stream wait for this and returns true; or, if this is clear, has
  /// \p Waiter resumed when it no longer is.
  Expected<bool> precede(backend::Stream &Stream, Engine &Waiter);

  /// \p Submit gives \p Stream the command that signals this.
  Error record(Device &Dev, backend::Stream &Stream,
               llvm::function_ref<Error()> Submit, Waiters &Woken);

  /// Signals without a marker. Waits for the host report \p Outcome.
  void signal(const Failure &Outcome, Waiters &Woken);
  void clear();

  /// Waits for a recorded event. Any other has only zeros.
  Expected<ze_kernel_timestamp_result_t> times();
  /// Whether it is signalled. If so, \p Out gets those times.
  Expected<bool> pollTimes(ze_kernel_timestamp_result_t &Out);

  // A counter-based event stands for the ordinary one of its latest signal.
  Ref<Event> latest();
  Ref<Event> takeSpare();
  void moveTo(Ref<Event> Signalled);

  Context &Owner;
  const bool Timed, CounterBased = false, HostVisible = true, HostScope = true;
  strict::EventState Lazy;
  /// In strict mode, the immediate list whose signal the host has not seen.
  Ref<Object> SignalledBy;
  /// Whether, as strict mode knows, its command writes what the host can read,
  /// and it lacks HostScope.
  std::atomic<bool> HidesWrites = false;

private:
  enum class State { Clear, Recorded, Signalled };

  /// A marker is of one device. They are kept, as threads may wait on them.
  struct DeviceMarker {
    Device *Dev = nullptr;
    std::unique_ptr<backend::Marker> Point;
  };

  Expected<DeviceMarker &> findMarker(Device &Dev);
  static Expected<bool> readTimes(DeviceMarker &From,
                                  ze_kernel_timestamp_result_t &Out);
  void wake(State New, Waiters &Woken);
  void close() override;

  EventPool *const Pool = nullptr;
  const uint32_t Index = 0;

  std::mutex Mutex;
  std::condition_variable Changed;
  State Now = State::Clear;
  Failure Failed;
  std::forward_list<DeviceMarker> Markers;
  /// That of the latest signal. Written under the mutex.
  std::atomic<DeviceMarker *> Current = nullptr;
  const backend::Stream *RecordedOn = nullptr;
  Waiters Held;
  Ref<Event> Latest, Spare;
};

} // namespace zep

#endif
