//===- L0Event.h - Events and their reuse -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0EVENT_H
#define OFFLOAD_L0EVENT_H

#include "Fifo.h"
#include "L0DeviceCore.h"

namespace offload {

class L0EventPool;

/// An event that is signalled once. It returns to its pool when its last owner
/// lets go, which must be after the device is done with it. Thread-safe.
class L0Event final : public SignalTy {
public:
  L0Event(L0EventPool &Pool, ze_event_handle_t Handle)
      : Pool(Pool), Handle(Handle) {}
  L0Event(const L0Event &) = delete;
  ~L0Event() override;

  ze_event_handle_t get() const { return Handle; }
  void *getNative() const override { return Handle; }
  Expected<bool> poll(bool Block) override;
  /// Returns the timestamps, or nothing until the event is signalled. The
  /// event's pool must have been created for timestamps.
  Expected<std::optional<ze_kernel_timestamp_result_t>> readStamp();
  /// Queries the event, so that the driver unties it from its list if it has
  /// been signalled. See L0EventRing.
  void acknowledge();
  /// Makes the event ready for another use. It must have no other owner.
  Error reset();

private:
  L0EventPool &Pool;
  const ze_event_handle_t Handle;
  std::atomic<bool> SeenSignalled = false;
};

/// Hands out host-visible events for one device. Thread-safe.
class L0EventPool {
public:
  /// Only an immediate in-order list can signal \p CounterBased events.
  explicit L0EventPool(L0DeviceCore &Device, ze_event_pool_flags_t Flags = 0,
                       bool CounterBased = false)
      : Device(Device), Context(Device.getContext()), Flags(Flags),
        CounterBased(CounterBased) {}

  Expected<std::shared_ptr<L0Event>> acquire();
  /// Takes back the handle of an L0Event that is being destroyed.
  void release(ze_event_handle_t Event);
  /// Makes a used \p Event ready for another signal.
  Error reset(ze_event_handle_t Event) const;

  L0DeviceCore &Device;
  L0Context &Context;

private:
  Expected<ze_event_handle_t> createEvent() REQUIRES(Mutex);

  const ze_event_pool_flags_t Flags;
  const bool CounterBased;
  BlockingMutex Mutex;
  /// The driver's pools come before their events, which are destroyed first.
  std::vector<L0Handle<ze_event_pool_handle_t>> Pools GUARDED_BY(Mutex);
  std::vector<L0Handle<ze_event_handle_t>> Events GUARDED_BY(Mutex);
  /// The unused events. They are reset when they are handed out again.
  std::vector<ze_event_handle_t> Returned GUARDED_BY(Mutex);
};

/// The events of one list, which it reuses without a lock or an allocation.
/// The ring is not thread-safe, but any thread may let go of an event.
///
/// In Intel's driver, an event points to the list that signals it until the
/// host has seen it signalled or has reset it, and both of those write to the
/// list. So an event leaves the ring only after the host has seen it.
class L0EventRing {
public:
  explicit L0EventRing(L0EventPool &Pool) : Pool(&Pool) {}

  Expected<std::shared_ptr<L0Event>> acquire();
  /// Empties the ring. Call this when the list is idle, before it is destroyed.
  void detach();

private:
  class Slot;
  struct AbandonSlot {
    void operator()(Slot *Own) const;
  };

  L0EventPool *Pool;
  /// The slot that was lent longest ago comes first.
  Fifo<std::unique_ptr<Slot, AbandonSlot>> Slots;
};

} // namespace offload

#endif
